import csv
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from studio.analysis.answers.case_order import side_by_side
from studio.analysis.scores.slicing import CONDITIONS
from studio.core.setup.project import Message
from studio.core.setup.recipe import Recipe
from studio.core.system.bundled import EXAMPLES
from studio.store.project_file import ProjectFile
from studio.ui.answers.answer_card import AnswerCard
from studio.ui.charts.view import ChartView
from studio.ui.widgets.focus import scroll_area_of
from tests.support.projects import (
    check,
    choice_project,
    echo_project,
    run,
    standings_of,
    with_scenario,
)
from tests.support.scripted_ollama import question, says

TABS = ("Overview", "Cases", "Measures", "Consistency", "Speed and memory")
FOR_TEXT = {
    name: kind
    for name, kind in CONDITIONS.items()
    if name not in ("normalised", "unreadable", "field", "mistake")
}


@pytest.fixture
def example(user):
    user.window.open_project(EXAMPLES / "api-naming" / "project.yaml")
    user.sees("smollm2:360m is clearly ahead.")
    user.settle()
    return user


def listed(user):
    user.settle()
    names = user.page.cases.model()
    return [names.index(row).data()[6:] for row in range(names.rowCount())]


def cards(user):
    user.settle()
    return [card for card in user.page.findChildren(AnswerCard) if card.isVisible()]


def test_every_chart_opens_its_answers_by_click_and_by_keys(example):
    user, opened = example, set()
    tabs = user.page.tabs
    assert tabs.tabRect(5).left() == tabs.tabRect(2).right() + 1  # no gap where Choices is hidden
    for tab in TABS:
        user.tab(tab)
        for view in [each for each in user.page.findChildren(ChartView) if each.isVisible()]:
            title = view.chart.title
            user.click_chart(title, "0.9 to 1.0" if "Spread" in title else "smollm2")
            assert user.page.review.drill_down
            assert cards(user)
            opened.add(title)
            user.click("Results")
    assert len(opened) == 11

    user.tab("Overview")
    user.pick("Tag to group by", "method")
    user.find("By method").setFocus()
    user.press("End", "Return")
    user.sees("method: POST\n7 cases")
    assert listed(user)[0] == "Cancel an order"
    user.press("Ctrl+5", "Return")  # the chart has kept the focus and the place
    assert user.page.review.drill_down.title.endswith("method: POST")
    user.click("Show all cases")
    assert len(listed(user)) == 24


def test_the_prompts_of_the_winning_model_are_compared_and_read_side_by_side(
    user, server, make_file
):
    def reply(body):
        *worded, word = question(body).split()
        misses = ("w0", "w1") if worded else ("w2",)
        return says(word if body["model"] == "alpha" and word not in misses else "no")

    server.reply = reply
    project = echo_project([f"w{n}" for n in range(20)], ("ollama:alpha", "ollama:beta"), repeats=1)
    first = project.scenarios[0].prompts[0]
    other = replace(first, name="Other", id="other", messages=(Message("user", "Say {{text}}"),))
    user.open(make_file(with_scenario(project, prompts=(first, other))))
    user.sees("2 models × 2 prompts × 20 cases")
    user.run()
    user.click("Show the details")
    user.sees("For alpha, the prompts are too close to call")
    user.click("See where the prompts differ")
    assert listed(user) == ["#w0 w0", "#w1 w1", "#w2 w2"]
    figures = user.page.review.now.figures
    assert [figures.entrants[n].model for n in side_by_side(figures, 3)] == [1, 1, 0, 0]


def test_a_new_verdict_is_scrolled_to(example):
    example.tab("Cases")
    bar = scroll_area_of(example.page.tabs).verticalScrollBar()
    example.page.setFocus()
    example.press("PgDown")
    assert bar.value() > 0
    example.pick("Task", example.project.scenarios[1].name)
    example.settle()
    assert bar.value() == 0


def test_a_slice_is_built_by_clicks_applies_everywhere_and_is_kept(example):
    user = example
    user.click("Filter")
    user.choose("Tag", within="Add a condition")
    user.sees("8 of 24 cases: method is GET")
    user.choose("POST", within="Groups")
    user.sees("On 15 cases")
    assert len(user.chart("Overall").bars) == 2
    user.click("Save this filter…")
    user.type("Reads and writes\n")
    user.choose("One model or prompt beats another", within="Add a condition")
    user.sees("cannot name a winner")
    user.click("Answers")
    assert sorted(listed(user)) == ["Add a comment", "Cancel an order", "Lock an account"]

    user.pick("Saved filters", "All cases")
    assert len(listed(user)) == 24
    user.pick("Saved filters", "Reads and writes")
    user.click("Delete this filter")
    assert len(listed(user)) == 24
    user.press("Ctrl+Z")
    user.settle()
    stored = ProjectFile.open(user.window.bench.document.file.path)
    stored.close()
    assert [len(each.conditions) for each in stored.project.scenarios[0].slices] == [2]


@pytest.mark.parametrize("kind", FOR_TEXT.values(), ids=FOR_TEXT)
def test_every_chart_draws_under_every_kind_of_condition(example, kind):
    example.click("Filter")
    example.choose(kind.title, within="Add a condition")
    example.sees("of 24 cases: ")
    if example.page.review.now.figures.case_count:
        for tab in TABS:
            example.tab(tab)
            assert not example.window.grab().isNull()
    else:
        example.sees("No case fits this filter.")


def test_a_chart_is_copied_and_saved(example, tmp_path):
    menu = "Copy or save “Overall”"
    example.choose("Copy as a picture", within=menu)
    assert QApplication.clipboard().image().width() > 800
    QApplication.clipboard().clear()
    for kind in ("PNG", "SVG"):
        example.choose(f"Save as {kind}…", within=menu)
        example.give_path(tmp_path / "chart")
    image = QImage(tmp_path / "chart.png")
    assert "#e69f00" in {
        image.pixelColor(image.width() // 2, y).name() for y in range(image.height())
    }
    assert "smollm2:360m" in "".join(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())


def test_a_poor_scenario_leads_to_rewording_its_prompt(example):
    example.pick("Task", "Operation description")
    example.sees("passes “Operation ID” but clearly fails this similar task")
    example.click("Duplicate the prompt to reword it")
    example.sees("No difference yet")
    assert len(example.scenario.prompts) == 2


def test_an_answer_explains_its_score(example):
    user = example
    user.click("Answers")
    card = cards(user)[1]
    assert card.text.text() == "getUser"
    assert [mark.cursor.selectedText() for mark in card.text.extraSelections()] == ["User"]
    user.all_named("Why this score")[1].click()
    for text in ("1.00 ×", "= 0.45", "Cleaned up: “get User”", "Compared with: “get Users”"):
        user.sees(text)
    user.pick("Mark words against", "the answer of smollm2:360m")
    assert [m.cursor.selectedText() for m in cards(user)[-1].text.extraSelections()] == [
        "getUserUser"
    ]
    user.click("Prompt sent, timing and status")
    for text in (
        "You name API operations",
        "GET /users",
        "variety (temperature) 0.7",
        "First word",
    ):
        user.sees(text)


def test_an_open_explanation_stays_open_as_answers_arrive(user, server, make_file):
    server.reply = lambda body: says(f"answer {body['options']['seed']}")
    file = make_file(echo_project(("one",), repeats=1))
    run(file)
    user.open(file)
    user.click("Answers")
    user.click("Why this score")
    user.sees("Compared with: “one”")
    document = user.window.bench.document
    document.edit("more repeats", replace(document.project, repeats=3))
    user.run()
    user.click("Answers")
    assert len(cards(user)) == 3
    assert user.text().count("Compared with: “one”") == 1
    user.click("Why this score")
    assert "Compared with" not in user.text()


@pytest.mark.parametrize(
    ("models", "offered"),
    [
        (("ollama:alpha",), []),
        (
            ("ollama:alpha", "ollama:beta"),
            ["the answer of alpha", "the answer of beta", "(mark nothing)"],
        ),
    ],
)
def test_words_are_marked_only_against_what_there_is(user, server, make_file, models, offered):
    project = echo_project(("one",), models, recipe=Recipe((check("contains", any=("one",)),)))
    open_ended = replace(project.scenarios[0].cases[0], expected=())
    file = make_file(with_scenario(project, cases=(open_ended,)))
    run(file)
    user.open(file)
    user.click("Answers")
    assert cards(user)
    boxes = user.all_named("Mark words against")
    assert [box.itemText(at) for box in boxes for at in range(box.count())] == offered
    assert all(box.currentText() == "(mark nothing)" for box in boxes)


def test_multiple_choice_answers_are_narrowed_to_one_prompt(user, server, make_file):
    project = choice_project()
    [plain] = project.scenarios[0].prompts
    other = replace(plain, name="Other", id="other", messages=(Message("user", "Pick: {{text}}"),))
    file = make_file(with_scenario(project, prompts=(plain, other)))
    run(file)
    user.open(file)
    user.click("Answers")
    assert len(cards(user)) == 2
    user.pick("Prompt on view", "Other")
    assert len(cards(user)) == 1


def test_accepting_an_answer_rescores_and_a_note_follows_it(user, server, make_file):
    server.reply = lambda body: says("uno")
    file = make_file(echo_project())
    run(file)
    user.open(file)
    user.click("Answers")
    user.click("Add a note")
    user.type("Spanish is fine")
    user.click("Save note")
    user.sees("Note: Spanish is fine")
    user.click("Accept this answer as correct")
    user.sees("Pass 1.00")
    user.sees("Note: Spanish is fine")
    assert user.scenario.cases[0].expected == ("one", "uno")
    assert len(server.chats) == 6
    user.press("Ctrl+Z")
    user.sees("have changed since this run")


def test_answers_accepted_in_a_row_make_one_run(user, server, make_file):
    server.reply = lambda body: says(f"{question(body)}!")
    run(file := make_file(echo_project(repeats=1)))
    user.open(file)
    user.click("Answers")
    file = user.window.bench.document.file
    runs = file.runs

    def accept(new_run):
        user.click("Accept this answer as correct")
        user.sees(f"Scored again as run {new_run}")
        user.sees("Pass 1.00")
        user.press("Alt+Down")

    accept(2)
    accept(3)
    assert [(each.id, each.parent) for each in runs.all()] == [(3, 1), (1, None)]
    runs.annotate(3, name="Two accepted")
    accept(4)
    assert [(each.id, each.parent) for each in runs.all()] == [(4, 3), (3, 1), (1, None)]
    assert [standings_of(file, n)[0].passed for n in (1, 3, 4)] == [0, 2, 3]


def test_only_failed_answers_are_asked_again(user, server, make_file):
    server.reply = lambda body: (500, "out of memory") if question(body) == "one" else says("two")
    file = make_file(echo_project())
    run(file)
    server.reply = lambda body: says("one")
    user.open(file)
    document = user.window.bench.document
    document.edit("more repeats", replace(document.project, repeats=9))
    user.click("Answers")
    user.click("Ask again for the failed answers")
    user.sees("2 new answers, 4 reused")


def test_runs_are_named_compared_restored_and_deleted(user, server, make_file):
    project = echo_project([f"word{n}" for n in range(8)])
    wordy = replace(project.scenarios[0].prompts[0], messages=(Message("user", "Say {{text}}"),))
    file = make_file(with_scenario(project, prompts=(wordy,)))
    run(file)
    run(file, project)
    user.open(file)
    user.click("History")
    user.sees("A real improvement.")
    user.sees("“Plain” was reworded")
    assert [point.y for point in user.chart("Trend").series[0]] == [0, 1]
    user.fill("Name of the run", "Terse")
    user.sees("from “Run 1” to “Terse”")
    user.click_chart("Cases that changed", "0.000")
    user.sees("Say word0")

    user.click("History")
    user.click("Restore its set-up")
    assert user.scenario.prompts == (wordy,)
    user.click("Delete this run…")
    user.click("Delete")
    user.sees("Deleted run 1")
    user.settle()
    assert [each.name for each in user.page.review.now.runs] == ["Terse"]


def test_a_probe_is_not_called_a_rescoring(user, server, make_file):
    file = make_file(choice_project())
    run(file)
    user.open(file)
    user.window.bench.runs.probe("shuffle")
    user.wait_until(lambda: len(user.window.bench.review.now.runs) == 2)
    user.wait_until(lambda: not user.window.bench.job.busy)
    user.click("History")
    user.window.bench.review.show_run(2)
    user.sees("run 1 asked another way")


def test_a_report_has_the_commentary_and_can_be_of_a_slice(example, tmp_path):
    user = example
    user.click("Filter")
    user.choose("Tag", within="Add a condition")
    user.settle()
    user.choose("Report, as a PDF or a web page…", within="Export")
    user.type("We take the larger one.")
    user.click("Only this task, where method is GET")
    user.click("Save as PDF…")
    user.give_path(tmp_path / "report")
    user.sees("Exported to")
    text = " ".join(PdfReader(tmp_path / "report.pdf").pages[0].extract_text().split())
    assert "We take the larger one." in text
    assert "only the cases where method is GET" in text
    user.click("History")
    user.sees("We take the larger one.")


def test_the_answers_of_a_slice_are_exported(example, tmp_path):
    example.click("Filter")
    example.choose("Tag", within="Add a condition")
    example.sees("8 of 24 cases")
    example.choose("Only the answers to the 8 cases on view…", within="Export")
    example.give_path(tmp_path / "slice.csv")
    example.sees("Exported to")
    with (tmp_path / "slice.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert Counter(row["tag:method"] for row in rows) == {"GET": 8 * 2 * 5}


def test_the_answers_that_a_chart_opened_are_exported(example, tmp_path):
    example.pick("Tag to group by", "method")
    example.find("By method").setFocus()
    example.press("End", "Return")
    example.sees("method: POST\n7 cases")
    example.choose("Only the answers to the 7 cases on view…", within="Export")
    example.give_path(tmp_path / "opened.csv")
    example.sees("Exported to")
    with (tmp_path / "opened.csv").open(encoding="utf-8-sig", newline="") as file:
        assert Counter(row["tag:method"] for row in csv.DictReader(file)) == {"POST": 7 * 2 * 5}


def test_opened_cases_that_have_left_the_slice_are_still_offered_for_export(example):
    example.pick("Tag to group by", "method")
    example.find("By method").setFocus()
    example.press("End", "Return")
    review = example.page.review
    opened = review.drill_down
    example.click("Filter")
    example.choose("Tag", within="Add a condition")
    example.sees("8 of 24 cases")
    review.open(opened)  # as after a re-scoring, which keeps them listed
    example.page.draw()
    example.sees("method: POST\n7 cases")
    assert len(review.cases_on_view) == 7


def test_the_winner_is_copied_and_saved_as_prompty(example, tmp_path):
    example.click("Use this model…")
    example.click("Copy")
    assert (
        QApplication.clipboard()
        .text()
        .startswith("Model: smollm2:360m\nSettings: variety (temperature) 0.7")
    )
    example.click("Use this model…")
    example.click("Save as a prompt file…")
    example.give_path(tmp_path / "best")
    example.sees("Exported to")
    assert "id: smollm2:360m" in (tmp_path / "best.prompty").read_text()


def test_the_winner_becomes_a_model_in_a_real_ollama(user, ollama, make_file):
    from studio.backends.ollama.safe_import import ollama as package

    turns = (("system", "Be brief."), ("user", "Hi"), ("assistant", "Hello"), ("user", "{{text}}"))
    project = echo_project(("one",), ("ollama:smollm2:135m",), 1)
    prompt = replace(
        project.scenarios[0].prompts[0], messages=tuple(Message(*each) for each in turns)
    )
    model = replace(project.models[0], settings=replace(project.settings, max_tokens=7))
    file = make_file(with_scenario(project.with_model(model), prompts=(prompt,)))
    run(file)
    assert file.runs.get(1).sizes[0] > 10**8
    user.open(file)
    with package.Client(ollama.address, trust_env=False) as client:
        for outcome in ("Ollama now has the model echo.", "already has a model called echo"):
            user.click("Use a model…")
            user.click("Save as an Ollama model…")
            user.click("Save")
            user.sees(outcome)
        saved = client.show("echo").modelfile
        client.delete("echo")
    for line in ("SYSTEM Be brief.", "MESSAGE assistant Hello", "PARAMETER num_predict 7"):
        assert line in saved


def test_the_cases_behind_a_click_belong_to_that_run_alone(user, server, make_file):
    file = make_file(echo_project())
    run(file)
    user.open(file)
    user.click_chart("Overall", "alpha")
    user.find("Show all cases")
    user.run()
    user.click("Answers")
    assert not user.all_named("Show all cases")
