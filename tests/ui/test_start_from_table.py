"""Start from my spreadsheet, by clicks and keys."""

import json

import pytest
from openpyxl import Workbook
from PySide6.QtWidgets import QTableView

from studio.scoring.metrics import METRICS
from tests.support.scripted_ollama import question, says

TEAMS = ("Billing", "delivery", "returns")


@pytest.fixture
def messages(tmp_path):
    book = Workbook()
    book.active.append(["Inbox, January"])
    book.active.append(["No.", "Message", "Channel", "Team"])
    for n in range(100):
        team = TEAMS[n % 3] if n < 90 else None
        book.active.append([n, f"Message {n} is for desk {n % 3}", ("mail", "chat")[n % 2], team])
    book.save(tmp_path / "Inbox.xlsx")
    return tmp_path / "Inbox.xlsx"


def names_no_metric(user):
    words = {m.technical_name for m in METRICS.values() if m.compares} | {"JSON", "temperature"}
    return not any(word in user.text() for word in words)


def test_from_the_welcome_page_to_a_verdict_and_on_to_all_cases(user, server, messages):
    def reply(body):
        right = TEAMS[int(question(body)[-1])]
        return says(json.dumps(right if "alpha" in body["model"] else "returns"))

    server.reply = reply
    user.click("Start from my spreadsheet")
    user.give_path(messages)
    user.sees("90 cases. Each answer is one of 3 labels")
    user.sees("A model can later fill in the 10 rows with no answer yet.")
    roles = [user.find(f"Use {name} as").currentText() for name in ("No.", "Message", "Team")]
    assert roles == ["Not sent", "Goes in", "Should come out"]
    assert names_no_metric(user)
    user.type("Say which team should answer.")
    user.click("Next: choose models")
    user.sees("a sample of 50 of your 90 cases")
    assert not user.dialog.accept_button.isEnabled()
    user.click("alpha:latest")
    user.click("beta:latest")
    assert names_no_metric(user)
    user.click("Run the sample")
    user.sees("alpha:latest is clearly ahead")
    assert names_no_metric(user)
    assert len(server.chats) == 100
    assert server.chats[0]["messages"][0]["content"].startswith("Say which team should answer.")
    assert list(user.scenario.cases[0].tags) == ["Channel"]

    user.click("Run them all")
    user.sees("80 new answers, 100 reused")
    assert user.find("Cases to run").text() == "All cases"
    user.choose("A sample of 20", within="Cases to run")
    user.sees("2 models × 20 cases")


def test_a_dropped_sheet_asks_once_about_dates_and_takes_corrections(user, server, tmp_path):
    rows = [
        "Bill;Due;Sum;Code",
        *(f"Bill {n}: 1.25{n};0{n}/01/2026;1.25{n};{n}7" for n in (2, 3, 4)),
    ]
    (tmp_path / "bills.csv").write_text("\n".join(rows))
    user.drop(tmp_path / "bills.csv")
    for name in ("Due", "Sum", "Code"):
        user.pick(f"Use {name} as", "Should come out")
    user.sees("Which comes first in a date such as 02/01/2026?")
    user.settle()
    assert not user.dialog.accept_button.isEnabled()
    user.pick("Which comes first in a date", "The day")
    user.pick("Decimal mark", "A comma")
    user.pick("Read Code as", "as number")
    user.sees("Due (date), Sum (number) and Code (number). Dates are read day first. The decimal")
    user.click("Next: choose models")
    user.click("Not now")
    answer = user.scenario.answer
    assert (answer.dates, answer.decimal, user.project.sample) == ("day-first", ",", 0)


def test_a_messy_inbox_gets_rules_and_not_now_keeps_the_ticks(user, server, tmp_path):
    rows = "Ticket,Message\n100,Where is my card?\n101,I forgot my PIN\n101,I forgot my PIN\n"
    (tmp_path / "inbox.csv").write_text(rows)
    user.drop(tmp_path / "inbox.csv")
    user.sees("3 cases. No column holds right answers")
    user.sees("1 row asks the same as an earlier one, and is kept.")
    assert user.find("Preview").isRowHidden(1)
    user.click("Next: the rules")
    user.fill("Rules", "At most 25 words")
    user.click("Next: choose models")
    user.click("alpha:latest")
    user.click("Not now")
    user.sees("1 model × 3 cases")
    assert not server.chats
    user.click("Models")
    user.click("beta:latest")
    user.run()
    user.sees("A score is the share of answers that keep every rule.")


def test_a_sheet_without_answers_says_so_and_offers_the_other_way(user, tmp_path):
    (tmp_path / "texts.csv").write_text("text\nHello there\nGood day\n")
    user.drop(tmp_path / "texts.csv")
    user.sees("2 cases. No column holds right answers")
    user.click("Set it up by hand instead…")
    user.click("Create")
    user.click("Import 2 cases")
    user.sees("Imported 2 new cases")


def test_a_sheet_adds_a_scenario_to_an_open_project(user, messages):
    user.click("Support inbox")
    user.settle()
    user.choose("New task from a spreadsheet…", within="Add or change tasks")
    user.give_path(messages)
    user.sees("90 cases.")
    user.click("Add the task")
    user.sees("Added “Inbox”. A model can later fill in the 10 rows")
    user.press("Ctrl+Z")
    assert "Inbox" not in [scenario.name for scenario in user.project.scenarios]


def test_imported_columns_become_the_fields_of_a_new_project(user, tmp_path):
    (tmp_path / "t.csv").write_text("text,Sum,Due\nPay 3 by 25 May,3,25.5.2026\nPay 4,4,1.6.2026\n")
    user.click("New project")
    user.click("Extract values")
    user.click("Create")
    user.settle()
    user.drop(tmp_path / "t.csv")
    user.click("Import 2 cases")
    user.sees("Imported 2 new cases")
    fields = [(field.name, field.type) for field in user.scenario.answer.fields]
    assert fields == [("Sum", "number"), ("Due", "date")]


def test_long_texts_get_the_room_and_small_models_come_first(user, server, messages):
    server.models["alpha:latest"]["size"], server.models["beta:latest"]["size"] = 2000, 1000
    user.drop(messages)
    user.sees("90 cases")
    grid = user.find("Preview")
    assert grid.columnWidth(1) > grid.columnWidth(0)
    user.click("Next: choose models")
    alpha, beta = user.find("alpha:latest"), user.find("beta:latest")
    user.settle()
    assert beta.mapToGlobal(beta.pos()).y() < alpha.mapToGlobal(alpha.pos()).y()


def test_a_column_headed_as_a_tag_is_one_and_dates_are_not(user, tmp_path):
    days = ("3 Dec", "12/4/26")
    rows = [f"Message {n} is for desk {n % 3},{TEAMS[n % 3]},s{n},{days[n % 2]}" for n in range(9)]
    (tmp_path / "t.csv").write_text("\n".join(["Message,Desk,tag:team,Received", *rows]))
    user.drop(tmp_path / "t.csv")
    user.sees("9 cases. Each answer is one of 3 labels")
    user.click("Next: choose models")
    user.click("Not now")
    assert user.scenario.cases[0].tags == {"team": "s0"}


def test_the_chooser_starts_among_the_users_documents(user, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_documents_path", lambda: tmp_path)
    user.click("Start from my spreadsheet")
    assert user.dialog.directory().absolutePath() == tmp_path.as_posix()
    user.dialog.reject()


@pytest.mark.parametrize("example", ["Home assistant", "Invoices"])
def test_all_columns_of_an_example_are_on_view_in_a_small_window(user, example):
    user.click(example)
    user.settle()
    user.window.resize(1280, 720)
    user.click("Cases")
    user.settle()
    grid = user.find("Cases", QTableView)
    assert grid.horizontalHeader().length() <= grid.viewport().width()
