"""What the Fill page works out and explains for someone who has never used it."""

import csv
from dataclasses import replace

import pytest

from studio.core.cases.copies import copy_key
from studio.core.setup.project import Prompt
from studio.ui.widgets.text import TextBlock
from tests.support.filling import guesses_hard_ones, new_texts, team_project
from tests.support.projects import run, with_scenario
from tests.support.scripted_ollama import HANG, chunk


@pytest.fixture
def choose_sheet(user, server, tmp_path):
    server.reply = guesses_hard_ones

    def choose(file, texts, headings=("text",)):
        with (tmp_path / "in.csv").open("w", newline="") as sheet:
            csv.writer(sheet).writerows([headings, *([text] * len(headings) for text in texts)])
        user.open(file)
        user.click("Fill a sheet")
        user.click("Choose a sheet…")
        user.give_path(tmp_path / "in.csv")
        user.settle()

    return choose


@pytest.mark.parametrize(
    ("headings", "chosen"),
    [(("Text length", "Customer text"), "Customer text"), (("Old text", "New text"), "")],
)
def test_a_similar_heading_is_taken_if_it_is_the_only_one(
    user, make_file, choose_sheet, headings, chosen
):
    choose_sheet(make_file(team_project(12)), new_texts(3), headings)
    assert user.find("Column for text").currentText() == chosen


def test_the_page_says_why_more_is_asked_than_the_rows(user, make_file, server, choose_sheet):
    choose_sheet(make_file(team_project(45)), new_texts(3))
    server.reply = lambda body: [chunk('{"reasoning": "It is late'), HANG]
    user.click("Fill")
    user.sees("Filling 3 rows…")
    user.sees("also answers 45 of your solved cases")
    user.sees("reasoning: It is late")
    user.click("Stop")
    user.sees("A model answers for every row")


@pytest.mark.parametrize(("cases", "asked"), [(48, 7), (52, 59)])
def test_solved_cases_are_asked_only_if_they_are_enough_to_measure_with(
    user, make_file, server, choose_sheet, cases, asked
):
    [scenario] = (project := team_project(cases)).scenarios
    seen = tuple(copy_key(case, ["text"]) for case in scenario.cases[:32])
    project = with_scenario(project, prompts=(replace(scenario.prompts[0], made_from=seen),))
    choose_sheet(make_file(project), new_texts(7))
    user.click("Fill")
    user.sees("7 rows filled")
    assert len(server.chats) == asked
    assert ("takes 4 more solved cases" in user.text()) == (cases == 48)
    assert bool(user.all_named("Accuracy that you need")) == (cases == 52)
    assert user.find("Review the marked rows").property("look") == "primary"


def test_an_improved_prompt_that_no_run_has_tested_is_offered(user, make_file, choose_sheet):
    run(file := make_file(team_project(12)))
    choose_sheet(file, new_texts(3))
    [plain] = user.scenario.prompts
    better = Prompt("Better", plain.messages, nearest_examples=2, made_from=("a case",))
    user.window.bench.document.edit_scenario("add", replace(user.scenario, prompts=(plain, better)))
    user.sees("You also have the prompt “Better”")
    user.click("Use it")
    user.settle()
    assert user.find("Prompt that fills").currentText() == "Better"
    assert "You also have" not in user.text()


def test_a_long_text_is_reviewed_whole_beside_its_answer(user, make_file, choose_sheet):
    choose_sheet(make_file(team_project(12)), ["\n".join(f"Item {n}" for n in range(22))])
    user.click("Fill")
    user.click("Review the marked rows")
    text, answer = user.find("The row", TextBlock), user.find("Team")
    user.wait_until(lambda: text.visibleRegion().boundingRect().height() == text.height() > 300)
    assert answer.mapTo(user.dialog, answer.rect().topLeft()).x() > text.width()
