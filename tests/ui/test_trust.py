import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import yaml

from studio.backends.servers import Servers
from studio.core.control import JobControl
from studio.core.runs.rating import Rating
from studio.core.setup.recipe import Recipe
from studio.running.measurer import Measurer
from studio.scoring.recipes import PRESETS, weighted
from studio.scoring.scores import score_of
from tests.support.projects import check, echo_project, with_scenario
from tests.support.scripted_ollama import question, says

REWORDINGS = Path(__file__).parents[1] / "reference" / "rewordings.yaml"


def passes(user, texts):
    recipe, file = user.scenario.recipe, user.window.bench.document.file
    with closing(Measurer(file.measurements, Servers(), JobControl())) as grader:
        graded = grader.measure_texts(user.scenario, texts)
    return [score_of(each, recipe).passes(recipe.threshold) for each in graded]


def test_following_the_advice_stops_opposite_verbs_and_lets_rewordings_pass(
    user, default_encoder, inference_model
):
    user.click("API naming")
    user.click("Scoring")
    user.sees("9 wrong answers would pass", 120)
    assert not user.scrolls_sideways_when_smallest()
    user.click("Test the test")
    user.click("Cases of “Wrong answers that pass”")
    assert user.find("Cases found").model().rowCount() == 9
    user.click("Close")
    user.click("Mend it on the Scoring page")
    user.click("Fail opposite answers")
    user.sees("No wrong answer would pass", 120)
    user.click("Tune the scoring…")
    user.sees("Agreement with the known answers goes from 62% to 9")
    user.click("Apply")
    user.sees("An incomplete answer may still pass")

    written = yaml.safe_load(REWORDINGS.read_text())["Operation ID"]
    right = [(case, text) for case in user.scenario.cases for text in written[case.name][0]]
    wrong = [(case, text) for case in user.scenario.cases for text in case.wrong]
    passing = passes(user, [*right, *wrong])
    assert sum(passing[: len(right)]) >= 0.8 * len(right)
    assert not any(passing[len(right) :])
    user.press("Ctrl+Z")
    assert (
        replace(user.scenario.recipe, metrics=user.scenario.recipe.metrics[:-1])
        == PRESETS["identifier"].recipe
    )


def test_checks_are_set_up_by_forms_for_a_scenario_and_for_a_case(user, server, make_file):
    user.open(make_file(echo_project(("one", "so sorry", "three"))))
    user.click("Scoring")
    user.click("More")
    user.choose("Contains…", within="Add a check")
    assert not user.dialog.accept_button.isEnabled()
    user.fill("None of these", "sorry\nalas")
    user.fill("An answer to try it on", "Alas!")
    user.sees("Fails. It contains “alas”.")
    user.click("Save")
    user.sees("1 right answer would fail")
    user.fill("Answer to try", "one")
    user.sees("Pass 1.00")
    user.fill("Answer to try", "sorry")
    user.sees("fails, so 0")

    user.click("Cases")
    user.click("More for this case")
    user.choose("Length in words…", within="Add a check to this case")
    user.fill("At least", "2\t")
    user.pick("How it counts", "It counts")
    user.click("Save")
    assert user.scenario.cases[0].checks == (check("length", 1, min=2),)
    user.run()
    user.sees("scores 0.50")
    user.sees("2 broke a must-pass check")
    user.click_chart("Overall", "alpha")
    user.sees("Must pass, and fails: Does not contain “sorry” or “alas”")

    user.click("Scoring")
    user.click("Does not contain “sorry” or “alas” must pass")
    user.sees("Preview on run 1")
    assert user.page.effect.chart.chart.bars[0][0].value > 0.8


def test_a_judge_alone_scores_cases_without_expected_answers(user, server, make_file):
    grade = json.dumps({"reason": "<b>Kind</b> enough.", "grade": "partly"})
    server.reply = lambda body: says(grade if "format" in body else question(body))
    project = echo_project(recipe=PRESETS["sentence"].recipe)
    user.open(
        make_file(
            with_scenario(
                project, cases=tuple(replace(c, expected=()) for c in project.scenarios[0].cases)
            )
        )
    )
    user.click("Scoring")
    user.click("Remove those measures")
    user.click("More")
    user.choose("A judge…", within="Add a check")
    user.fill("What the judge looks for", "It is kind.")
    user.click("Save")
    user.click("Run")
    user.sees("Choose a model for the judge")
    user.pick("Model that judges", "alpha")
    user.sees("judges its own answers")
    user.pick("Model that judges", "beta")
    assert "judges its own" not in user.text()
    user.run()
    user.sees("scores 0.50")
    user.click("Answers")
    user.sees("Judge: Partly. <b>Kind</b> enough.")


def test_a_cell_of_the_confusion_matrix_opens_its_answers(user, server, make_file):
    project = echo_project(
        ("Billing.", "returns", "billing", "no idea"), recipe=PRESETS["label"].recipe
    )
    labels = ("billing", "returns", "returns", "billing")
    cases = tuple(
        replace(c, expected=(e,)) for c, e in zip(project.scenarios[0].cases, labels, strict=True)
    )
    user.open(make_file(with_scenario(project, cases=cases)))
    user.run()
    user.tab("Labels")
    chart = user.chart("Which labels get confused")
    assert [[chart.text(row, column) for column in range(3)] for row in range(2)] == [
        ["2", "0", "2"],
        ["2", "2", "0"],
    ]
    user.click_chart("Which labels get confused", "“returns” is right, alpha gave “billing”")
    assert user.window.bench.review.drill_down.case_ids == (cases[2].id,)
    user.sees("Case billing")


def test_rating_by_keys_is_blind_undoable_and_leads_to_a_fit(user, server, make_file):
    endings = {"alpha": " indeed, as I said", "beta": "x"}
    server.reply = lambda body: says(question(body) + endings[body["model"]])
    words = [f"word{n}" for n in range(12)]
    recipe = Recipe(weighted({"edit": 0.9, "rouge-1": 0.1}), threshold=0.7)
    user.open(make_file(echo_project(words, ("ollama:alpha", "ollama:beta"), recipe=recipe)))
    user.run()
    user.click("Rate")
    user.click("Tune the scoring…")
    user.sees("Rate 20 more answers")
    user.click("Rate answers")

    def shown():
        user.settle()
        assert not any(secret in user.text() for secret in ("alpha", "beta", "0."))
        return user.find("Answer to rate").text()

    first = shown()
    user.press("2")
    assert shown() != first
    user.press("Ctrl+Z")
    assert shown() == first
    asked = []
    for _ in range(24):
        asked.append(shown())
        user.press("1" if "indeed" in asked[-1] else "3")
    assert len(set(asked)) == 24
    user.sees("Nothing left to rate")

    user.tab("Ranking", "Ways to rate")
    assert [row.text for row in user.chart("Ranking by ratings").rows] == ["alpha", "beta"]
    user.click("Tune the scoring…")
    user.sees("Agreement with your ratings goes from 0% to 100%")
    user.click("Apply")
    user.sees("alpha stays first unless")
    user.press("Ctrl+Z")
    assert user.scenario.recipe == recipe


def test_the_better_of_two_is_chosen_with_the_arrow_keys(user, server, make_file):
    server.reply = lambda body: says(f"{question(body)} {len(body['model'])}")
    user.open(make_file(echo_project(["one"], ("ollama:alpha", "ollama:beta"))))
    user.run()
    user.click("Rate")
    user.tab("The better of two", "Ways to rate")
    user.press("Left" if user.find("Left answer").text() == "one 4" else "Right")
    user.tab("Ranking", "Ways to rate")
    chart = user.chart("Ranking by ratings")
    assert {row.text: chart.text(at, 3) for at, row in enumerate(chart.rows)} == {
        "beta": "1 of 1",
        "alpha": "0 of 1",
    }


def test_earlier_ratings_are_changed_and_forgotten(user, server, make_file):
    server.reply = lambda body: says(f"{question(body)} {len(body['model'])}")
    file = make_file(echo_project(["one"], ("ollama:alpha", "ollama:beta")))
    scenario = file.project.scenarios[0]
    file.ratings.put(scenario.id, Rating(scenario.cases[0].id, "one 4", "good", source="model"))
    file.ratings.put(scenario.id, Rating(scenario.cases[0].id, "one 5", "tie", "one 4"))
    user.open(file)
    user.run()
    user.click("Rate")
    user.tab("Ratings so far", "Ways to rate")

    def after(*keys):
        user.press(*keys)
        user.settle()
        stored = user.window.bench.document.file.ratings.of(scenario)
        return {each.text: (each.rating, each.source) for each in stored}

    assert after("1")["one 4"] == ("good", "user")  # a model's label is confirmed
    assert after("3") == {"one 4": ("bad", "user"), "one 5": ("tie", "user")}
    assert after("Down", "3") == {"one 4": ("bad", "user"), "one 5": ("worse", "user")}
    assert after("Del") == {"one 4": ("bad", "user")}
    after("Ctrl+Z")
    assert user.find("Ratings so far").currentRow() == 1
    assert [user.find(f"{side} answer").text() for side in ("Left", "Right")] == ["one 5", "one 4"]
    assert after(*["Ctrl+Z"] * 3) == {"one 4": ("good", "model"), "one 5": ("tie", "user")}


def test_undoing_a_rating_goes_back_to_its_scenario_and_question(user):
    user.click("API naming")
    user.click("Rate")
    user.settle()
    document, asked = user.window.bench.document, user.find("Answer to rate").text()
    first, second = user.project.scenarios
    user.click("Good")
    user.tab("Ratings so far", "Ways to rate")
    user.pick("Task", second.name)
    user.sees("No ratings yet")
    user.click("Undo")
    user.settle()
    assert (document.scenario.id, document.file.ratings.of(first)) == (first.id, [])
    assert user.find("Answer to rate").text() == asked


def test_the_trial_of_a_recipe_is_the_same_with_and_without_ratings_in_it(user, make_file):
    project = echo_project(recipe=Recipe(weighted({"exact": 1, "rating": 1})))
    cases = tuple(replace(case, wrong=("no",)) for case in project.scenarios[0].cases)
    user.open(make_file(with_scenario(project, cases=cases)))
    user.click("Scoring")
    user.settle()
    before = user.window.bench.tester.trial
    user.click("More")
    user.click("Remove Your rating")
    user.settle()
    assert before.wrong == 3
    assert user.window.bench.tester.trial == before


def test_arrows_on_the_tabs_rate_nothing_and_pairs_leave_no_dead_end(user, server, make_file):
    server.reply = lambda body: says(f"{question(body)} {len(body['model'])}")
    user.open(make_file(echo_project(["one"], ("ollama:alpha", "ollama:beta"))))
    user.run()
    user.click("Rate")
    user.settle()
    user.find("Ways to rate").setFocus()
    for key in ("Right", "Right", "Left"):
        user.press(key)
        user.settle()
    assert user.page.session.ratings == []
    user.press("2")
    user.tab("One at a time", "Ways to rate")
    user.click("Grade the compared ones too")
    assert user.find("Answer to rate").text() in ("one 4", "one 5")


def test_a_judge_that_cannot_be_read_gives_no_all_clear(user, server, make_file):
    project = echo_project(recipe=Recipe((check("judge", rubric="Kind"),), judge="ollama:beta"))
    cases = tuple(replace(case, wrong=("no",)) for case in project.scenarios[0].cases)
    user.open(make_file(with_scenario(project, cases=cases)))
    user.click("Scoring")
    user.click("Find out")
    for page in ("Scoring", "Test the test"):
        user.click(page)
        user.sees("3 known-wrong answers could not be scored. The judge's reply could not be read")
        assert "wrong answer would pass" not in user.text()


def test_the_form_tries_a_check_as_the_recipe_would(user, make_file):
    user.open(make_file(echo_project(recipe=PRESETS["label"].recipe)))
    user.click("Scoring")
    user.click("More")
    user.choose("Is one of a list…", within="Add a check")
    user.fill("At least one of these", "billing")
    user.fill("An answer to try it on", "Billing.")
    user.sees("Passes.")
