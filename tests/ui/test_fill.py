from threading import Event

from openpyxl import load_workbook
from PySide6.QtWidgets import QTableWidget

from tests.support.files import picture, word
from tests.support.filling import guesses_hard_ones, messy_workbook, new_texts, team_project
from tests.support.improving import topic_of
from tests.support.projects import run


def test_a_workbook_is_previewed_filled_reviewed_by_keyboard_and_written(
    user, make_file, server, tmp_path
):
    server.reply = guesses_hard_ones
    texts = new_texts(17)
    run(file := make_file(team_project(60)))
    user.open(file)
    user.click("Results")
    user.click("Use this model…" if user.all_named("Use this model…") else "Use a model…")
    user.click("Fill a sheet with it")
    user.click("Choose a sheet…")
    user.give_path(messy_workbook(tmp_path / "May.xlsx", texts))
    user.sees("17 rows, 2 with an answer")
    user.click("Preview five rows")
    user.sees("All 15 rows will take about")
    user.sees("also answers 60 of your solved cases")
    assert user.find("The first rows", QTableWidget).rowCount() == 5
    user.click("Fill")
    user.sees("15 rows filled, 2 for you to check")
    user.sees("Unmarked rows were right 100% of the time")

    table = user.find("The first rows", QTableWidget)
    assert [table.item(at, 1).text() for at in range(3)] == [texts[5], texts[15], texts[2]]
    assert table.columnWidth(1) > table.columnWidth(2) + table.columnWidth(3)
    user.click("Review the marked rows")
    user.sees(texts[5])
    user.type("b\n")
    user.sees(texts[15])
    user.press("Alt+Down")
    user.sees("15 rows filled, 1 for you to check")
    user.click("Spot-check")
    user.type("\n\n\n")
    user.click("Close")
    user.sees("Spot-check: 3 of 3 unmarked rows were right")
    user.click("Add the checked rows as cases")
    user.sees("Added 4 cases")
    assert (texts[5], ("billing",)) in [(c.values["text"], c.expected) for c in user.scenario.cases]

    user.click("Save the filled sheet…")
    user.give_path(tmp_path / "May.xlsx")
    assert user.dialog is None
    user.sees("May.xlsx is your original")
    (tmp_path / "done.xlsx").touch()
    user.click("Save the filled sheet…")
    user.give_path(tmp_path / "done.xlsx")
    user.click("Replace")
    user.sees("Saved")
    rows = [row for row in load_workbook(tmp_path / "done.xlsx")["Inbox"].values if row[1]][1:]
    assert [row[2].lower() for row in rows[:10]] == list(map(topic_of, texts[:10]))
    assert [rows[at][4] for at in (0, 5, 15)] == [None, "Checked by you", "Model"]
    assert [at for at, row in enumerate(rows) if row[5]] == [15]
    user.sees("It is saved as done.xlsx")

    user.pick("Accuracy that you need", "98%")
    user.sees("The same rows are marked for 98% as for 95%")
    user.sees("Spot-check: 3 of 3")
    user.find("The first rows", QTableWidget).setFocus()
    user.press("Ctrl+Home", "Down", "Return")
    user.sees(texts[2])
    user.type("a\n")
    user.sees("done.xlsx does not have your latest changes")
    assert user.find("The first rows", QTableWidget).item(1, 2).text() == "account"
    user.pick("Accuracy that you need", "80%")
    user.sees("none left to check")
    assert "Spot-check:" not in user.text()
    user.pick("Model that fills", "No model")
    user.sees("These answers are from your earlier choices")
    user.choose("Clear the answers from the project…", within="More for the sheet")
    user.click("Clear")
    user.sees("Cleared 75 answers")
    assert len(user.window.bench.document.file.runs.all()) == 1


def test_rows_that_name_pictures_and_documents_are_previewed(user, make_file, server, tmp_path):
    server.capabilities = ["completion", "vision"]
    picture(tmp_path / "photo.png")
    word(tmp_path / "letter.docx", "My parcel is late.")
    (tmp_path / "torn.jpg").write_bytes(b"no picture")
    (tmp_path / "in.csv").write_text("text\ntorn.jpg\nphoto.png\nphoto.png\nletter.docx")
    user.open(make_file(team_project(12)))
    user.click("Fill a sheet")
    user.click("Choose a sheet…")
    user.give_path(tmp_path / "in.csv")
    user.click("Preview five rows")
    table = user.find("The first rows", QTableWidget)
    rows = [[table.item(at, n).text() for n in (0, 1)] for at in range(table.rowCount())]
    assert rows == [["3", "photo.png"], ["5", "letter.docx"]]


def test_a_missing_column_is_named_and_can_be_chosen(user, make_file, server, tmp_path):
    (tmp_path / "in.csv").write_text("\n".join(["id,Message", *(f"1,{t}" for t in new_texts(3))]))
    user.open(make_file(team_project(12)))
    user.click("Fill a sheet")
    user.click("Choose a sheet…")
    user.give_path(tmp_path / "in.csv")
    user.sees("in.csv has no column “text”")
    assert not user.find("Fill").isEnabled()
    user.pick("Column for text", "Message")
    user.pick("Model that fills", "No model")
    user.click("Fill")
    user.sees("3 rows filled")
    user.sees("nothing is promised")
    assert server.chats == []


def test_the_sheet_that_the_cases_came_from_is_the_default(user, server, tmp_path):
    user.drop(messy_workbook(tmp_path / "May.xlsx", new_texts(30), labelled=24))
    user.sees("A model can later fill in the 6 rows")
    user.click("Next: choose models")
    user.wait_until(lambda: user.window.workspace and user.dialog)
    user.dialog.reject()
    user.click("Fill a sheet")
    user.sees("30 rows, 24 with an answer")


def test_answers_for_an_earlier_sheet_do_not_appear_under_a_new_one(
    user, make_file, server, tmp_path
):
    for name, size in (("first", 3), ("second", 4)):
        (tmp_path / f"{name}.csv").write_text("\n".join(["text", *new_texts(size)]))
    released = Event()
    server.reply = lambda body: released.wait(30) and guesses_hard_ones(body)
    user.open(make_file(team_project(12)))
    user.click("Fill a sheet")
    session = user.window.bench.fill
    session.open(tmp_path / "first.csv")
    user.sees("3 rows")
    user.wait_until(lambda: session.state.task)
    session.preview()
    user.wait_until(lambda: server.chats)
    session.open(tmp_path / "second.csv")
    user.wait_until(lambda: session.state.task)
    released.set()
    user.settle()
    assert (len(session.state.task.questions), session.state.preview) == (4, None)


def test_an_off_topic_row_can_be_left_without_a_label(user, make_file, tmp_path):
    (tmp_path / "in.csv").write_text("text\nZwölf Boxkämpfer jagen Viktor", encoding="utf-8")
    user.open(make_file(team_project(12)))
    user.click("Fill a sheet")
    user.click("Choose a sheet…")
    user.give_path(tmp_path / "in.csv")
    user.pick("Model that fills", "No model")
    user.click("Fill")
    user.click("Review the marked rows")
    user.press("End", "Return")
    user.sees("1 row filled, none left to check")
    user.click("Add the checked rows as cases")
    user.sees("or have no answer")
    assert len(user.scenario.cases) == 12
    assert user.window.bench.fill.state.filled.columns.rows == [(None, "")]
