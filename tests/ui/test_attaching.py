"""Pictures, documents and earlier turns, as they are put into cases and prompts."""

from base64 import b64decode
from contextlib import closing
from io import BytesIO

import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from studio.core.setup.project import Message
from studio.store.project_file import ProjectFile
from tests.support.files import picture, scan, text_pdf, word
from tests.support.projects import echo_project


@pytest.fixture
def user(user, make_file):
    user.open(make_file(echo_project(repeats=1)))
    user.click("Cases")
    yield user
    QApplication.clipboard().clear()


def file_names(user):
    user.settle()
    return [case.files["text"].name if case.files else None for case in user.scenario.cases]


def cell(user, row, column, role=Qt.ItemDataRole.DisplayRole):
    return user.page.table.index(row, column).data(role)


def thumbnail_colour(user, row):
    image = cell(user, row, 1, Qt.ItemDataRole.DecorationRole).toImage()
    return image.pixelColor(image.rect().center()).name()


def test_a_file_is_dropped_pasted_or_chosen_and_the_project_keeps_it(user, tmp_path):
    start = user.project
    user.drop(picture(tmp_path / "red.png"), at=user.cell_centre(1, 1))
    user.sees("Attached red.png.")
    user.wait_until(lambda: thumbnail_colour(user, 1) == "#ff0000")

    image = QImage(20, 20, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.blue)
    QApplication.clipboard().setImage(image)
    user.click_cell(0, 1)
    user.press("Ctrl+V")
    user.sees("Attached Pasted picture.png.")
    user.wait_until(lambda: thumbnail_colour(user, 0) == "#0000ff")

    user.click_cell(2, 1)
    user.click("Attach a file…")
    user.give_path(scan(tmp_path / "scan.pdf", "red", "blue"))
    user.sees("A scan of 2 pages, sent as pictures.")
    assert file_names(user) == ["Pasted picture.png", "red.png", "scan.pdf"]

    end, path = user.project, user.window.bench.document.file.path
    user.press(*["Ctrl+Z"] * 3)
    assert user.project == start
    user.press(*["Ctrl+Shift+Z"] * 3)
    user.choose("Close Project")
    with closing(ProjectFile.open(path)) as file:
        assert file.project == end


def test_a_file_moves_with_its_cell_and_only_typed_text_replaces_it(user, tmp_path):
    user.drop(picture(tmp_path / "red.png"), at=user.cell_centre(0, 1))
    user.click_cell(0, 1)
    user.press("Ctrl+X", "Down", "Down", "Ctrl+V")
    assert file_names(user) == [None, None, "red.png"]
    user.press("F2")
    user.sees("40 × 30 pixels")
    user.click("Close")
    user.click_cell(2, 1)
    user.type("words\n")
    assert file_names(user) == [None] * 3
    assert user.scenario.cases[2].values["text"] == "words"


def test_cells_from_a_spreadsheet_are_pasted_as_text_although_it_offers_a_picture_too(user):
    data = QMimeData()
    data.setText("uno")
    data.setImageData(QImage(5, 5, QImage.Format.Format_RGB32))
    QApplication.clipboard().setMimeData(data)
    user.click_cell(0, 1)
    user.press("Ctrl+V")
    assert file_names(user) == [None] * 3
    assert user.scenario.cases[0].values["text"] == "uno"


def test_several_files_make_a_case_each_and_those_that_fail_are_named(user, tmp_path):
    (tmp_path / "torn.jpg").write_bytes(b"no picture")
    paths = [picture(tmp_path / "10.png"), word(tmp_path / "9.docx", "Nine"), tmp_path / "torn.jpg"]
    user.drop(*paths)
    user.sees("Added 2 cases. torn.jpg")
    assert file_names(user)[3:] == ["9.docx", "10.png"]
    assert cell(user, 3, 1) == "9.docx · Nine"


def test_a_file_that_cannot_be_attached_is_named_and_nothing_changes(user, tmp_path):
    start, heavy, torn = user.project, tmp_path / "heavy.jpg", tmp_path / "torn.jpg"
    with heavy.open("wb") as file:
        file.truncate(50_000_001)
    torn.write_bytes(picture(torn, size=(400, 400)).read_bytes()[:900])
    Image.new("1", (9000, 9000)).save(tmp_path / "vast.png")
    text_pdf(tmp_path / "locked.pdf", "Private", password="secret")
    causes = {
        "heavy.jpg": "50,000,000",
        "vast.png": "80,000,000",
        "torn.jpg": "damaged",
        "gone.png": "is missing",
        "locked.pdf": "is locked with a password",
    }
    for name, cause in causes.items():
        user.drop(tmp_path / name, at=user.cell_centre(0, 1))
        assert any(name in line and cause in line for line in user.text().splitlines()), user.text()
    assert user.project == start


def test_the_picture_size_decides_what_is_sent(user, server, tmp_path):
    server.capabilities = {"alpha": ["completion", "vision"]}
    user.drop(picture(tmp_path / "wide.png", size=(900, 300)), at=user.cell_centre(0, 1))
    user.click("Picture size")
    user.fill("Longest side", "300\n")
    user.run()
    [sent] = [image for body in server.chats for image in body["messages"][-1].get("images", ())]
    assert Image.open(BytesIO(b64decode(sent))).size == (300, 100)


def test_a_document_on_the_prompt_is_previewed_and_sent_with_every_case(user, server, tmp_path):
    start = user.scenario
    user.click("Prompts")
    user.click("Attach a file…")
    user.give_path(text_pdf(tmp_path / "Refund policy.pdf", "Refunds take 14 days."))
    user.sees("Fills in {{refund_policy}} for every case")
    user.sees("Refunds take 14 days.")
    user.click("Cases")
    assert [column.name for column in user.page.table.columns if column.kind == "value"] == ["text"]
    user.run()
    assert [body["messages"][0]["content"] for body in server.chats] == [
        "Refunds take 14 days."
    ] * 3
    user.click("Prompts")
    user.click("Remove Refund policy.pdf")
    assert user.scenario == start


def test_earlier_turns_are_typed_as_a_chat_and_sent_before_the_question(user, server):
    user.click_cell(0, 1)
    user.click("More for this case")
    user.click("Add an earlier conversation")
    user.type("Hello")
    user.fill("Turn 2", "How can I help?")
    user.click("Add a turn")
    user.type("Never mind")
    user.click("Speaker of turn 3: User")
    assert user.scenario.cases[0].history[2] == Message("assistant", "Never mind")
    user.click("Remove turn 3")
    assert cell(user, 0, 1) == "After 2 turns: one"
    user.run()
    sent = [[(m["role"], m["content"]) for m in body["messages"]] for body in server.chats]
    assert [("user", "Hello"), ("assistant", "How can I help?"), ("user", "one")] in sent


def test_photos_dropped_on_the_welcome_page_start_a_project(user, tmp_path):
    user.choose("Close Project")
    user.drop(picture(tmp_path / "a.png"), picture(tmp_path / "b.png", "blue"))
    user.press("Return")  # in the dialog for a new project
    user.sees("Added 2 cases.")
    assert [list(case.files) for case in user.scenario.cases] == [["picture"]] * 2


def test_the_preview_says_whether_a_document_fits_and_raises_the_context(user, server, tmp_path):
    user.click("Prompts")
    user.drop(word(tmp_path / "policy.docx", "word " * 5000))
    user.click("Attach to the prompt")
    user.sees("5,000 tokens (about 3,800 words), and the answer needs room too. alpha is set")
    user.click("Raise the context size")
    user.sees("That fits every ticked model.")
    assert user.project.models[0].settings.context == 8192
    user.click("Replace policy.docx")
    user.give_path(word(tmp_path / "longer.docx", "word " * 9000))
    user.sees("alpha can read at most 8,192.")
    user.click("Remove longer.docx")
    user.wait_until(lambda: "tokens" not in user.text())
