"""The review pages for labels, numbers and fields, by clicks and keys."""

import json
from dataclasses import replace

from PySide6.QtWidgets import QApplication

from studio.core.setup.answer_format import AnswerFormat
from studio.core.setup.model import Model
from tests.support.projects import choice_project, run
from tests.support.scripted_ollama import says
from tests.support.typed_projects import inbox, receipts, typed_project

ACCEPT = "Accept this answer as correct"


def show(user, file, page="Results"):
    run(file)
    user.open(file)
    user.click(page)
    user.settle()


def tabs(user):
    bar = user.find("Charts")
    return [bar.tabText(at) for at in range(bar.count()) if bar.isTabVisible(at)]


def test_from_the_field_map_to_a_wrong_field_and_accepting_it(user, server, make_file):
    show(user, make_file(receipts(server)))
    assert tabs(user) == ["Overview", "Cases", "Compare", "Speed and memory"]
    user.click_chart("Field by field", "total\nalpha")
    user.sees("2 of 3 right")
    assert user.find("total is wrong").name == "close"
    assert [user.find(f"{side} total").text() for side in ("Expected", "Given")] == [
        "1,250.50",
        "7",
    ]
    user.sees("company: Shop 8\ndate: 03/01/2026")
    assert "{" not in user.text()
    assert "JSON" not in user.text()
    user.click("Show the whole prompt")
    user.sees("Reply with a JSON object")
    user.click("The raw reply")
    user.sees('"total": 7}')
    user.click(ACCEPT)
    user.sees("Scored again as run 2")
    user.sees("Accepted")
    user.sees("3 of 3 right")
    user.click("History")
    user.settle()
    assert user.page.runs.item(0).text().startswith("Run 2\nBest 97%")
    user.click("Rate")
    user.click("Go to Answers")
    user.click("Filter")
    user.choose("A field is wrong", within="Add a condition")
    user.pick("Field", "total")
    user.wait_until(lambda: user.window.bench.review.now.figures.case_count == 1)


def test_a_mix_up_opens_its_answers(user, server, make_file):
    show(user, make_file(inbox(server, repeats=2)))
    assert tabs(user) == [
        "Overview",
        "Cases",
        "Labels",
        "Consistency",
        "Compare",
        "Speed and memory",
    ]
    user.tab("Labels")
    user.pick("Model to look at", "beta")
    user.click_chart("Commonest mix-ups", "“delivery” taken for “billing”: 12 times")
    user.sees("6 cases")
    user.sees("Wrong")
    assert user.find("Answer").text() == "billing"


def test_reasons_show_as_text_and_a_free_reply_has_its_reading(user, server, make_file):
    rows = [("4", {"reasoning": "Two and two.\nThat is four.", "answer": 4}, b"I make it 5.0")]
    show(user, make_file(typed_project(server, AnswerFormat("number"), rows)), "Answers")
    assert user.find("Reasons").text() == "Two and two.\nThat is four."
    user.sees("Read as 5")
    assert len(user.all_named(ACCEPT)) == 1


def test_a_wrong_choice_can_be_accepted(user, server, make_file):
    server.reply = lambda body: says("false")
    show(user, make_file(choice_project(1)), "Answers")
    user.click(ACCEPT)
    user.sees("Pass 1.00")
    user.sees("Accepted")


def test_use_this_model_gives_the_added_instructions_and_the_schema(user, server, make_file):
    show(user, make_file(inbox(server)))
    user.click("Use this model…")
    user.sees("a programmer must send that form")
    user.click("Copy the schema")
    assert json.loads(QApplication.clipboard().text()) == server.chats[0]["format"]
    user.click("Copy")
    assert server.chats[0]["messages"][0]["content"] in QApplication.clipboard().text()


def test_a_chart_that_grows_taller_as_it_narrows_is_not_clipped(user, server, make_file):
    server.models = {f"{name}:a-long-name": {"digest": name} for name in ("alpha", "beta")}
    models = tuple(Model(f"ollama:{name}") for name in server.models)
    show(user, make_file(replace(receipts(server, 2), models=models)))
    view = user.find("Field by field")
    view.setFixedWidth(700)
    height = view.height()
    view.setFixedWidth(250)  # too narrow for the models' names, which move to a legend
    assert view.height() > height
    user.wait_until(lambda: view.viewport().height() == view.height())
    assert view.mapFromScene(0, 0).y() == 0
