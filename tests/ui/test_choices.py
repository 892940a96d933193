import re
import shutil
from dataclasses import replace
from pathlib import Path

from studio.core.cases.choices import right_positions
from studio.ui.answers.choice_bars import ChoiceBars
from tests.support.benchmark_data import hub_datasets
from tests.support.projects import choice_project, choosing, echo_project, run, with_scenario
from tests.support.scripted_ollama import question, says


def knows(body):
    return says(re.search(r"([A-Z])[.)] right", question(body))[1])


def test_a_multiple_choice_scenario_is_typed_in_the_grid_and_run(user, server):
    server.reply = lambda body: says("**B**")
    user.click("New project")
    user.click("Multiple choice")
    user.click("Create")
    user.click("Cases")
    user.click("Type the first case")
    user.click_cell(0, 1)
    user.type("Capital of France?\tRome\tParis\t\t\tz\n")
    user.click_cell(0, 6)
    user.sees("Not a choice")
    user.type("b\n")
    user.choose("Add a column for a choice", within="Column")
    assert user.page.grid.current_column() == ("choice", "", 4)
    assert (user.scenario.cases[0].choices, user.scenario.cases[0].expected) == (
        ("Rome", "Paris"),
        ("Paris",),
    )
    user.click("Scoring")
    user.click("Shuffle the choices")
    user.click("Models")
    user.click("alpha:latest")
    user.run()
    user.sees("scores 1.00")
    user.click("Show the details")
    user.sees("Method: ask and read the answer.")
    assert question(server.chats[0]) == "Capital of France?\nA. Rome\nB. Paris"
    user.click("Answers")
    user.sees("Read as B. Paris")


def test_a_spreadsheet_with_lettered_columns_becomes_multiple_choice(user, make_file, tmp_path):
    (tmp_path / "quiz.csv").write_text(
        "Question,A,B,C,Correct\nBlood type?,B,O,A,A\n2+2?,3,4,5,b\n"
    )
    user.open(make_file(with_scenario(echo_project(), cases=())))
    user.drop(tmp_path / "quiz.csv")
    user.dialog.accept()
    user.settle()
    assert [right_positions(case) for case in user.scenario.cases] == [(0,), (1,)]
    assert list(user.scenario.recipe.shares) == ["acc"]


def test_testing_the_test_shows_a_model_that_only_likes_a_letter(user, server, make_file):
    server.reply = lambda body: says("A") if body["model"] == "alpha" else knows(body)
    project = with_scenario(
        choice_project(30, ("ollama:alpha", "ollama:beta")),
        answer=choosing(shuffle=False),
    )
    file = make_file(project)
    run(file)
    user.open(file)
    user.tab("Choices")
    positions = user.chart("Favoured positions")
    assert [positions.text(0, column) for column in range(3)] == ["100%", "0%", "0%"]

    user.click("Test the test")
    user.sees("The first choice is right in 30 of 30 cases")
    user.click("Shuffle the choices")
    user.sees("which is more than luck")
    moves = user.chart("Shuffle the choices")
    assert {row.text: moves.text(at, 3) for at, row in enumerate(moves.rows)} == {
        "alpha": "Yes, lower",
        "beta": "No change",
    }
    user.click("Reword the question format")
    user.sees("No score moved.")
    assert question(server.chats[-1]).startswith("Question: Number 29\n(A) right")
    assert user.window.bench.review.now.run.id == 1
    assert user.project == project

    user.click("Cases of “Position of the right answer”")
    user.press("Down")
    user.click("Go to this case")
    assert user.page.grid.currentIndex().row() == 1


def test_a_method_that_a_model_cannot_do_is_explained_before_the_run(user, server, make_file):
    user.open(make_file(with_scenario(choice_project(), answer=choosing("likelihood"))))
    user.click("Run")
    user.sees("no model file on this computer")
    user.click("Choose another method")
    user.click("Letter probability")
    user.run()
    user.click("Show the details")
    user.sees("Method: letter probability.")


def test_benchmarks_are_added_from_the_gallery_after_the_size_is_told(user, empty_hub_cache):
    empty_hub_cache.datasets = hub_datasets(150)
    user.click("Public benchmarks")
    user.sees("100 of 14,042 · within ±0.10")
    user.click("HellaSwag")
    user.click("Add")
    user.sees("Download 1 MB?")
    assert empty_hub_cache.fetched == []
    user.click("Download")
    user.sees("Added MMLU, ARC-Challenge and TruthfulQA.", 60)
    assert [len(scenario.cases) for scenario in user.project.scenarios] == [100] * 3


def test_a_harness_log_is_dropped_and_looked_into(user, make_file, tmp_path):
    [log] = (Path(__file__).parents[1] / "reference" / "harness").glob("samples_riddles*")
    user.open(make_file(echo_project()))
    user.drop(shutil.copy(log, tmp_path))
    user.click("Import")
    user.click("Show the details")
    user.sees("Method: whole-answer likelihood.")
    user.pick("Saved filters", "Allowing for length changed the answer")
    user.sees("picked by outcome")
    user.click("Answers")
    user.sees("Likeliest for its length")
    [bars] = [each for each in user.page.findChildren(ChoiceBars) if each.isVisible()]
    assert [choice.picked for choice in bars.choices] != [
        choice.picked_for_its_length for choice in bars.choices
    ]


def test_a_benchmark_is_set_beside_the_users_own_scenario(user, server, make_file):
    def reply(body):
        text, first = question(body), body["model"] == "alpha"
        if "right" in text:
            return knows(body) if first else says("?")
        return says("?" if first else text)

    server.reply = reply
    project = echo_project([f"w{n}" for n in range(8)], ("ollama:alpha", "ollama:beta"), 1)
    public = replace(
        choice_project(8).scenarios[0],
        name="Quiz",
        benchmark="quiz",
    )
    file = make_file(project.with_scenario(public))
    run(file)
    user.open(file)
    user.sees(
        "Quiz ranks the models differently from “Echo”: it puts alpha above beta, which does "
        "better on your cases."
    )
    assert [column.text for column in user.chart("Leaderboard").columns] == ["Echo", "Quiz"]


def test_gsm8k_is_added_only_when_it_is_ticked(user, empty_hub_cache):
    empty_hub_cache.datasets = hub_datasets(3)
    user.click("Public benchmarks")
    for name in ("MMLU", "ARC-Challenge", "HellaSwag", "TruthfulQA", "GSM8K", "Add"):
        user.click(name)
    user.sees("Download 1 MB?")
    user.click("Download")
    user.sees("Added GSM8K.", 60)
    assert [case.expected for case in user.project.scenarios[0].cases][2] == ("2000",)
