import random
from contextlib import closing

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from studio.store.project_file import ProjectFile
from studio.ui.cases import table_model
from studio.ui.state import document
from tests.support.projects import echo_project
from tests.support.scripted_ollama import HANG, chunk, says

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def user(user, make_file):
    user.open(make_file(echo_project(models=("ollama:alpha", "ollama:beta"))))
    user.click("Cases")
    yield user
    QApplication.clipboard().clear()


def paste(user, text):
    QApplication.clipboard().setText(text)
    user.press("Ctrl+V")
    user.settle()


def rows(user):
    user.settle()
    return [(case.values.get("text"), *case.expected) for case in user.scenario.cases]


def undo_and_redo_everything_then_reopen(user, start):
    end, history = user.project, user.window.bench.document.history
    steps = history.index()
    user.press(*["Ctrl+Z"] * steps)
    assert user.project == start
    user.press(*["Ctrl+Shift+Z"] * steps)
    assert user.project == end
    path = user.window.bench.document.file.path
    user.choose("Close Project")
    with closing(ProjectFile.open(path)) as file:
        assert file.project == end


def test_paste_edit_undo_redo_and_reopen(user):
    start = user.project
    user.click_cell(2, 1)
    paste(user, '"two\r\nlines"\t007\r\n=1+1\t"say ""hi"""\r\n')
    user.click_cell(0, 2)
    user.type("uno\n")
    assert rows(user) == [
        ("one", "uno"),
        ("two", "two"),
        ("two\nlines", "007"),
        ("=1+1", 'say "hi"'),
    ]
    user.click_cell(1, 1)
    user.click_cell(2, 2, SHIFT)
    user.press("Ctrl+C")
    assert QApplication.clipboard().text() == 'two\ttwo\n"two\nlines"\t007\n'
    undo_and_redo_everything_then_reopen(user, start)


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.full) for n in (2, 3))])
def test_random_edits_on_every_page_undo_redo_and_reopen(user, seed, monkeypatch, empty_hub_cache):
    if seed % 2:
        for module in (document, table_model):  # as with a large project
            monkeypatch.setattr(module, "CASES_AT_ONCE", 1)
    chance, start = random.Random(seed), user.project

    def add_wrong_answer():
        if not user.all_named("Known-wrong answers 1"):
            user.click("More for this case")
        user.fill("Known-wrong answers 1", "no")

    def in_grid():
        user.click("Cases")
        table = user.page.table
        if not table.cases:
            user.click("Type the first case")
            user.type("x\n")
        for modifier in chance.choice(
            [[Qt.KeyboardModifier.NoModifier], [Qt.KeyboardModifier.NoModifier, SHIFT]]
        ):
            user.click_cell(
                chance.randrange(table.rowCount()), chance.randrange(table.columnCount()), modifier
            )
        chance.choice(
            [
                lambda: user.type("typed\n"),
                lambda: paste(user, chance.choice(["x", "a\nb\nc\nd"])),
                lambda: (user.press("Ctrl+T"), user.fill("Tag", "t\tg\n")),
                lambda: user.choose(chance.choice(["Sort A to Z", "Sort Z to A", "Switch off"])),
                add_wrong_answer,
                *(
                    lambda k=k: user.press(k)
                    for k in (
                        "Del",
                        "Ctrl+D",
                        "Ctrl+X",
                        "Ctrl+Shift+D",
                        "Ctrl+-",
                        "Alt+Up",
                        "Alt+Down",
                    )
                ),
            ]
        )()

    elsewhere = [
        lambda: (
            user.click("Prompts"),
            user.fill("Question", chance.choice(["{{text}}!", "{{b}}"])),
        ),
        lambda: (
            user.click("Prompts"),
            user.click(chance.choice(["Add an example", "Compare a rewording"])),
        ),
        lambda: (
            user.click("Scoring"),
            user.click(chance.choice(["Sentences", "Short answers"])),
        ),
        lambda: (
            user.click("Models"),
            user.click(chance.choice(["alpha", "gemma-3-1b-it"])),
        ),
        lambda: user.choose("Duplicate task"),
        lambda: user.press("Ctrl+Z"),
    ]
    for _ in range(45):
        chance.choice([in_grid] * 12 + elsewhere)()
        user.settle()
    assert user.window.bench.document.history.index() > 10
    undo_and_redo_everything_then_reopen(user, start)


def test_fill_down_move_sort_and_tag_with_completion(user):
    user.click_cell(0, 2)
    user.click_cell(1, 2, SHIFT)
    user.press("Ctrl+D", "Alt+Down")
    assert rows(user) == [("three", "three"), ("one", "one"), ("two", "one")]
    user.press("Ctrl+T")
    user.type("size\tsmall\n")
    user.click_cell(0, 3)
    user.type("sm\n")
    user.settle()
    assert [case.tags for case in user.scenario.cases] == [{"size": "small"}] * 3
    user.click_cell(0, 1)
    user.choose("Sort Z to A", within="Column")
    assert [text for text, _ in rows(user)] == ["two", "three", "one"]


def test_search_narrows_the_grid_and_commands_keep_to_what_is_shown(user):
    user.press("Ctrl+F")
    user.type("O")
    user.sees("2 found")
    user.fill("Replace with", "0")
    user.click_cell(0, 1)
    user.click("In this column only")
    user.click("Replace all")
    assert rows(user) == [("0ne", "one"), ("tw0", "two"), ("three", "three")]
    user.fill("Find", "three")
    user.sees("1 found")
    user.click_cell(0, 1)
    user.press("Ctrl+-")
    assert len(rows(user)) == 2


def test_problems_show_in_the_cell_while_the_form_is_typed_in(user):
    def cell(row, column):
        user.settle()
        return user.page.table.index(row, column).data()

    user.click_cell(1, 1)
    user.fill("text", "one")
    assert cell(1, 1) == "Duplicate: one"
    assert user.page.form.conversation.messages[0].content == "one"
    user.press("Ctrl+A", "Del")
    assert cell(1, 1) == "Empty"
    user.click("Remove Expected answers 1")
    assert cell(1, 2) == "Needs an answer"
    user.fill("Expected answers 1", "a b")
    user.fill("Expected answers 2", "c")
    assert user.scenario.cases[1].expected == ("a b", "c")
    user.click_cell(0, 0)
    user.click("1 to look at")
    assert (user.page.grid.currentIndex().row(), user.page.grid.currentIndex().column()) == (1, 1)


def test_trying_a_case_streams_and_one_click_adopts(server, user):
    server.reply = lambda body: says("uno") if body["model"] == "alpha" else [chunk("so far"), HANG]
    user.click("Try this case")
    user.sees("so far")
    user.click("Use as expected")
    user.click("Stop")
    user.sees("Stopped")
    assert rows(user)[0] == ("one", "one", "uno")
    assert user.window.bench.document.file.runs.all() == []


def test_drafts_of_a_real_model_wait_to_be_accepted(ollama, user, monkeypatch):
    monkeypatch.setattr("studio.ui.cases.drafts.Random", lambda: random.Random(1))
    user.click("Models")
    user.click("smollm2:135m")
    user.click("Cases")
    user.click("Suggest more cases…")
    user.pick("Model that drafts", "smollm2:135m")
    user.fill("Number of drafts", "2\t")
    user.click("Draft")
    user.wait_until(lambda: user.all_named("Accept draft 1"), 240)
    user.settle(240)
    assert len(user.scenario.cases) == 3
    user.fill("Expected answer of draft 1", "checked")
    user.click("Accept draft 1")
    user.click("Add 1 case")
    *_, new = user.scenario.cases
    assert (len(user.scenario.cases), new.tags, new.expected) == (
        4,
        {"source": "model-drafted"},
        ("checked",),
    )
    assert new.values["text"] not in ("", "one", "two", "three")


def test_a_spreadsheets_keys(user):
    user.click_cell(1, 1)
    user.type("a")
    user.press("Down")
    user.type("b\nc\td\ne\n")
    assert rows(user)[1:] == [("a", "two"), ("b", "three"), ("c", "d"), (None, "e")]
    user.click_cell(0, 1)
    user.press("F2")
    user.type("!\n")
    user.type("one!")
    user.sees("Duplicate")
    user.press("Esc")
    assert rows(user)[:2] == [("one!", "one"), ("a", "two")]


def test_text_that_is_being_typed_reaches_its_own_case_before_a_command(user):
    user.click_cell(0, 2)
    user.type("zzz")
    user.choose("Sort A to Z", within="Column")
    assert rows(user) == [("three", "three"), ("two", "two"), ("one", "zzz")]


def test_commands_touch_only_the_cells_and_rows_that_were_clicked(user):
    user.click_cell(0, 1)
    user.click_cell(1, 2, Qt.KeyboardModifier.ControlModifier)
    paste(user, "x")
    header = user.page.grid.verticalHeader()
    header.customContextMenuRequested.emit(QPoint(5, header.sectionViewportPosition(2) + 5))
    QApplication.activePopupWidget().close()
    user.choose("Delete cases")
    assert rows(user) == [("x", "one"), ("two", "x")]


def test_clearing_an_answer_leaves_the_next_in_its_column(user):
    user.fill("Expected answers 2", "uno")
    user.click_cell(0, 2)
    user.press("Del")
    user.type("eins\n")
    assert rows(user)[0] == ("one", "eins", "uno")
