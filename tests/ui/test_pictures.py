"""Cases with pictures: showing them, and asking the models that can see them."""

import pytest
from PySide6.QtCore import Qt

from studio.core.setup.attachments import Blob
from studio.ui.widgets.picture_viewer import PictureCanvas
from tests.support.files import picture
from tests.support.filling import team_project
from tests.support.projects import echo_project, run, with_photos
from tests.support.scripted_ollama import says


@pytest.fixture
def only_beta_sees(server):
    server.capabilities = {"alpha": ["completion"], "beta": ["completion", "vision"]}
    server.capabilities |= {f"{name}:latest": can for name, can in server.capabilities.items()}
    server.reply = lambda body: says('"billing"')
    return server


def test_answers_and_rate_show_the_picture_and_zoom_into_it(
    user, only_beta_sees, make_file, tmp_path
):
    run(file := make_file(with_photos(echo_project(["one"], ["ollama:beta"]), tmp_path)))
    user.open(file)

    def colour_shown():
        return user.find("Picture", PictureCanvas).grab().toImage().pixelColor(300, 200).name()

    for page in ("Answers", "Rate"):
        user.click(page)
        user.click("Open 0.png")
        canvas = user.find("Picture", PictureCanvas)
        fitted = canvas.area.width()
        user.click("Zoom in")
        assert canvas.area.width() == pytest.approx(1.5 * fitted)
        user.wait_until(lambda: colour_shown() == "#000000")
        user.click("Close")


def test_improve_and_fill_warn_of_a_model_that_cannot_see_before_asking_it(
    user, only_beta_sees, make_file, tmp_path
):
    project = with_photos(team_project(60, models=("ollama:alpha", "ollama:beta")), tmp_path)
    user.open(make_file(project))
    user.click("Improve")
    user.click("Start improving")
    user.sees("alpha cannot see pictures.")
    user.click("Cancel")

    picture(tmp_path / "new.png", "blue")
    (tmp_path / "new.csv").write_text("text,note\nnew.png,a\n")
    user.click("Fill a sheet")
    user.click("Choose a sheet…")
    user.give_path(tmp_path / "new.csv")
    user.click("Fill")
    user.sees("This needs a model that can see pictures")
    user.click("Cancel")
    assert not only_beta_sees.chats
    user.pick("Model that fills", "beta")
    user.click("Fill")
    user.sees("1 row filled")
    user.click("Review the marked rows")
    assert user.find("Open new.png")


def test_opening_reads_no_photo_and_the_grid_reads_only_those_on_view(
    user, make_file, tmp_path, monkeypatch
):
    file = make_file(with_photos(echo_project([str(n) for n in range(300)]), tmp_path))
    digests = [case.pictures[0].content.digest for case in file.project.scenarios[0].cases]
    rows_read, read = set(), Blob.read

    def noting(blob):
        rows_read.add(digests.index(blob.digest))
        return read(blob)

    def shows(row):
        image = user.page.table.index(row, 1).data(Qt.ItemDataRole.DecorationRole).toImage()
        return image.pixelColor(image.rect().center()).getRgb()[:3] == (row % 256, row // 256, 0)

    monkeypatch.setattr(Blob, "read", noting)
    user.open(file)
    assert rows_read <= {0}  # for the prompt's preview
    user.click("Cases")
    user.click_cell(299, 0)
    user.wait_until(lambda: shows(299))
    user.settle()
    assert all(row < 15 or row > 285 for row in rows_read)
