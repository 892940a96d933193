"""Where the answers go when a filled sheet is saved."""

import json
from datetime import date, datetime

import pytest
from openpyxl import Workbook, load_workbook

from tests.support.projects import receipt_project
from tests.support.scripted_ollama import says

HEADINGS = ["text", "Shop", "Date", "Total", "Paid"]


@pytest.fixture
def books(tmp_path):
    book = Workbook()
    for row in (
        HEADINGS,
        ["Lidl 02/01/2026 3 no", "Lidl", date(2026, 1, 2), 3, "no"],
        ["Aldi 31/01/2026 12.50 yes"],
        ["Aldi 31/01/2026 14 yes", "ALDI", None, 14],
        ["Sum", None, None, "=SUM(D2:D4)"],
    ):
        book.active.append(row)
    book.active["C2"].number_format, book.active["D2"].number_format = "DD/MM/YYYY", "0.00"
    book.save(tmp_path / "books.xlsx")
    return tmp_path / "books.xlsx"


@pytest.fixture
def saved(user, make_file, server, tmp_path):
    reply = {"shop": "Aldi", "date": "31/01/2026", "total": 12.5, "paid": True}
    server.reply = lambda body: says(json.dumps(reply))

    def fill_and_save(path, *, ask_all=False):
        user.open(make_file(receipt_project()))
        user.click("Fill a sheet")
        user.click("Choose a sheet…")
        user.give_path(path)
        user.sees("3 rows")
        user.settle()
        if ask_all:
            user.click("Skip the rows that have an answer")
            user.settle()
        user.click("Fill")
        user.click("Save the filled sheet…")
        user.give_path(tmp_path / "done.xlsx")
        user.sees("It is saved as done.xlsx")
        return load_workbook(tmp_path / "done.xlsx").active

    return fill_and_save


def test_answers_go_into_the_empty_cells_and_typed_ones_are_kept(user, saved, books):
    sheet = saved(books)
    user.sees("The answers are in your empty cells under “Shop”")
    header, typed, empty, partly, total = sheet.values
    day = datetime(2026, 1, 31)
    assert header == (*HEADINGS, "Filled by", "Review")
    assert typed[1:] == ("Lidl", datetime(2026, 1, 2), 3, "no", None, None)
    assert empty[1:6] == ("Aldi", day, 12.5, "yes", "Model")
    assert partly[1:6] == ("ALDI", day, 14, "yes", "Model")
    assert partly[6].endswith("What you had typed is kept, but the answer was “12.5” for total.")
    assert (sheet["C3"].number_format, sheet["D3"].number_format) == ("DD/MM/YYYY", "0.00")
    assert total[3] == "=SUM(D2:D4)"


def test_answers_go_beside_the_users_own_when_those_are_asked_too(user, saved, books):
    sheet = saved(books, ask_all=True)
    user.sees("The answers are in new columns on the right.")
    assert [sheet[at].value for at in ("F1", "F2", "B2", "B3")] == [
        "shop (model)",
        "Aldi",
        "Lidl",
        None,
    ]


def test_a_formula_that_shows_nothing_is_not_overwritten(user, saved, books):
    book = load_workbook(books)
    book.active["D3"] = '=IF(B3="","",1)'
    book.save(books)
    sheet = saved(books)
    user.sees("because your own have formulas or merged cells")
    assert [sheet[at].value for at in ("B3", "D3", "H3")] == [None, '=IF(B3="","",1)', 12.5]
