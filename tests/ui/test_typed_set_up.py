"""Setting up labels, numbers and fields in the window."""

import json
import threading
from dataclasses import replace

from studio.core.setup.answer_format import AnswerField
from studio.kinds.typed.fields import Fields
from studio.ui.state import settled_scenario
from tests.support.projects import check, echo_project, receipt_project, with_scenario
from tests.support.scripted_ollama import says

TEAMS = ("billing", "delivery", "billing", "delivery")


def cells(user, row):
    user.settle()
    table = user.page.table
    return [table.index(row, at).data() for at in range(2, table.columnCount())]


def test_a_text_scenario_becomes_labels_in_one_step_and_its_list_is_edited(user, make_file):
    file = make_file(echo_project(TEAMS))
    user.open(file)
    user.click("Make them labels")
    user.sees("only in the right form. Each answer is one of 2 labels")
    user.press("Ctrl+Z")
    assert user.project == file.project
    user.click("Scoring")
    user.click("A label")
    user.sees("2 labels, found in the cases")
    assert user.find("Labels and their cases").item(0, 1).text() == "2"
    assert "Right label" not in user.text()
    user.click("Edit the list…")
    user.fill("Labels, one a line", "billing\nreturns")
    user.click("Use these")
    user.sees("In 2 cases, an expected value is not in the list.")
    user.fill("Reply to try", "Not billing, but Returns.")
    user.sees("Read as returns\nExpected: billing")
    user.click("More")
    user.sees("Right label")
    assert not user.scrolls_sideways_when_smallest()

    user.click("Go to Cases")
    assert cells(user, 1) == ["Not a label: delivery"]
    assert not user.all_named("Known-wrong answers 1")
    user.click_cell(1, 2)
    user.type("re\n")
    assert user.scenario.cases[1].expected == ("returns",)


def test_near_enough_decides_a_tried_reply(user, make_file):
    user.open(make_file(echo_project(("42", "7"))))
    user.click("Scoring")
    user.click("A number")
    user.fill("Reply to try", "about 41.9")
    user.sees("Wrong")
    user.fill("Near enough", "0.125")
    user.sees("Right")
    user.pick("Unit of near enough", "percent")
    assert user.scenario.recipe.metrics == (check("number", tolerance=0.125, percent=True),)
    user.fill("Near enough", "-")
    user.sees("Type a number of 0 or more.")
    assert not user.all_named("Decimal mark")


def test_run_leads_to_the_open_order_of_dates(user, make_file):
    user.open(make_file(receipt_project(("01/02/2026", "02/03/2026", "03/04/2026"))))
    user.settle()
    user.click("Run")
    user.sees("The cases leave it open: “01/02/2026”")
    assert user.find("Day or month first").hasFocus()
    user.pick("Day or month first", "Month first")
    assert user.scenario.answer.dates == "month-first"
    assert "leave it open" not in user.text()


def test_fields_are_edited_and_the_cases_follow(user, make_file):
    user.open(make_file(receipt_project()))
    user.click("Scoring")
    user.sees("The cases have day first")
    user.choose("Rename field…", within="More for shop")
    user.type("Total")
    user.sees("already in use")
    user.fill("Rename field", "store\n")
    user.choose("Move down", within="More for store")
    user.choose("Remove field", within="More for paid")
    user.click("Add a field…")
    user.type("card\n")
    user.pick("Type of card", "One of")
    user.sees("List the values that “card” can have.")
    user.fill("Values of card", "Visa; Amex")
    user.click("card may be empty")
    assert user.scenario.answer.fields[3] == AnswerField("card", "one-of", ("Visa", "Amex"), True)
    assert not user.scrolls_sideways_when_smallest()
    user.click("Cases")
    assert cells(user, 0) == ["31/01/2026", "Aldi", "€ 12.50", ""]

    user.click("Scoring")
    assert "JSON" not in user.text()
    user.click("More")
    user.click("Paste a JSON schema…")
    user.fill("JSON schema", '{"properties": {"Total": {"type": "number", "minimum": 0}}}')
    user.sees("“Total” uses “minimum”")
    user.fill("JSON schema", '{"properties": {"Total": {"type": "number"}}}')
    user.click("Use these fields")
    assert user.scenario.answer.fields == (AnswerField("Total", "number"),)
    assert user.scenario.cases[1].fields == {"Total": "3"}
    assert user.scenario.cases[1].values["store (expected)"] == "Boots"


def test_field_columns_are_marked_sorted_added_renamed_and_deleted(user, make_file):
    user.open(make_file(receipt_project()))
    user.click("Cases")
    for column, order in ((3, "BAC"), (4, "CBA")):
        user.click_cell(0, column)
        user.choose("Sort A to Z", within="Column")
        assert "".join(case.name[0] for case in user.scenario.cases) == order
    user.click_cell(0, 3)
    user.type("soon\t\ty\n")
    assert cells(user, 0) == ["Coop", "Not a date: soon", "(4.00)", "yes"]
    user.click("Add case")
    user.type("new\n")
    assert cells(user, 3)[0] == "Needs a value"
    user.find("2 to look at")
    user.choose("Add a column for a field…", within="Column")
    user.type("tax\n")
    user.choose("Rename column…", within="Column")
    user.type("vat\n")
    user.click_cell(0, 2)
    user.choose("Delete column", within="Column")
    assert [each.name for each in user.scenario.answer.fields] == ["date", "total", "paid", "vat"]
    assert cells(user, 1) == ["02/03/2025", "3", "no", ""]


def test_a_reading_is_adopted_unaccepted_and_drafted(server, user, make_file):
    held = json.dumps({"shop": "Aldi", "date": "never", "total": 9.5, "paid": True})
    server.reply = lambda body: says(held if "format" in body else "A new receipt")
    project = receipt_project()
    first = replace(project.scenarios[0].cases[0], accepted=("shop: Lidl",))
    user.open(make_file(with_scenario(project, cases=(first,))))
    user.click("Cases")
    user.click("Remove accepted answer 1")
    user.click("Try this case")
    user.sees("Read as shop: Aldi; date: never (not a date); total: 9.5")
    user.click("Use as expected")
    assert user.scenario.cases == (
        replace(first, accepted=(), fields=first.fields | {"total": "9.5"}),
    )

    user.settle()
    user.click("Suggest more cases…")
    user.fill("Number of drafts", "1\t")
    user.click("Draft")
    user.click("Accept draft 1")
    user.click("Add 1 case")
    assert user.scenario.cases[1].fields == {"shop": "Aldi", "total": "9.5", "paid": "yes"}


def test_held_and_free_are_compared_and_a_prompt_is_switched_off(server, user, make_file):
    user.open(make_file(receipt_project()))
    user.click("More options")
    user.click("Let it give its reasons first")
    user.sees("in the right form, after its reasons")
    user.click("Try it both ways")
    user.sees("Only the other prompt allows only the right form.")
    assert not user.find("Allow only the right form").isChecked()
    user.tab("Plain", bar="Prompt to edit")
    user.click("Use in runs")
    user.tab("Plain (off)", bar="Prompt to edit")
    user.run()
    assert ["format" in chat for chat in server.chats] == [False] * 3


def test_many_cases_are_settled_away_from_the_window(user, make_file, monkeypatch):
    settle, read_at_once = Fields.settle, []

    def watched(kind, answer, cases):
        if threading.current_thread() is threading.main_thread():
            read_at_once.append(len(cases))
        return settle(kind, answer, cases)

    monkeypatch.setattr(Fields, "settle", watched)
    monkeypatch.setattr(settled_scenario, "CASES_SETTLED_AT_ONCE", 1)
    user.open(make_file(receipt_project(("01/02/2026", "02/03/2026", "30/04/2026"))))
    user.sees("Dates are read day first.")
    user.click("Cases")
    user.wait_until(lambda: cells(user, 0)[1] == "01/02/2026")
    user.click_cell(2, 3)
    user.type("04/04/2026\n")
    user.wait_until(lambda: cells(user, 0)[1] == "Day or month first?: 01/02/2026")
    assert max(read_at_once) == 1
