import sys

import pytest
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QWidget

from studio.core.badges import MODEL_COLOURS
from studio.ui.shell.pages import PAGES
from studio.ui.theme import DARK, LIGHT
from tests.support.projects import json_lines


def test_an_example_opens_as_a_copy_with_labelled_results(user, tmp_path):
    for _ in range(2):
        user.click("API naming")
        user.sees("smollm2:360m is clearly ahead.")
        user.sees("Recorded results")
        user.choose("Close Project")
    names = sorted(path.name for path in (tmp_path / "projects").iterdir())
    assert names == ["API naming 2.evalstudio", "API naming.evalstudio"]

    user.click("API naming 2")  # under Recent projects
    user.sees("Recorded results")
    user.choose("Export Answers…")
    user.give_path(tmp_path / "out.jsonl")
    user.sees("Exported")
    assert len(json_lines((tmp_path / "out.jsonl").read_text())) == 480


def test_a_file_that_is_no_project_is_explained(user, tmp_path):
    (tmp_path / "x.evalstudio").write_text("hello " * 100)
    user.click("Open a project")
    user.give_path(tmp_path / "x.evalstudio")
    user.sees("not an Eval Studio project")


@pytest.mark.parametrize(("appearance", "colours"), [("Dark", DARK), ("Light", LIGHT)])
def test_pages_fit_a_small_screen_in_both_themes_and_name_their_controls(user, appearance, colours):
    user.click("Support inbox")
    user.sees("Recorded results")
    user.choose(appearance)
    for entry in PAGES.values():
        user.click(entry.title)
        user.settle()
        assert user.window.workspace.minimumSizeHint().width() <= 1280
        assert user.page.grab().toImage().pixelColor(2, 2) == QColor(colours.window)
        kinds = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox)
        controls = [
            w
            for w in user.window.findChildren(QWidget)
            if isinstance(w, kinds) and w.isVisible() and w.focusPolicy() & Qt.FocusPolicy.TabFocus
        ]
        assert [w for w in controls if not w.accessibleName()] == []


def test_no_page_scrolls_sideways_in_the_smallest_window(user):
    user.click("Support inbox")
    user.sees("Recorded results")
    for entry in PAGES.values():
        user.click(entry.title)
        assert not user.scrolls_sideways_when_smallest(), entry.title


def test_a_bar_is_drawn_as_long_as_its_value(user):
    user.click("API naming")
    user.sees("Recorded results")
    user.settle()
    chart = user.find("Overall")
    image = chart.grab().toImage()

    def length(colour):
        rows = (range(image.width()) for _ in range(image.height()))
        return max(
            sum(image.pixelColor(x, y) == QColor(colour) for x in xs) for y, xs in enumerate(rows)
        )

    second, first = (bar.value for [bar] in chart.chart.bars)
    assert length(MODEL_COLOURS[0]) / length(MODEL_COLOURS[1]) == pytest.approx(
        first / second, abs=0.02
    )


def test_signals_do_not_lose_references(qapp):
    """PySide6 6.12.0 did, and aborted within a thousand of them."""

    class Emitter(QObject):
        fired = Signal()

    emitter, before = Emitter(), (sys.getrefcount(True), sys.getrefcount(None))
    for _ in range(200):
        emitter.fired.emit()
        emitter.setObjectName("x")
    assert sys.getrefcount(True) > before[0] - 100
    assert sys.getrefcount(None) > before[1] - 100


def test_the_keyboard_arrives_where_the_work_is_and_can_leave(user):
    def after(*keys):
        user.press(*keys)
        user.settle()
        return user.window.focusWidget().accessibleName()

    user.click("API naming")
    user.settle()
    user.find("Run").setFocus()
    stops = [after(f"Ctrl+{number}") for number in (1, 5, 6, 2)]
    assert stops == ["Prompt to edit", "Charts", "Cases of the run", "Cases"]
    assert after("Ctrl+Home", "Shift+Backtab") == "Suggest more cases…"
    after("Ctrl+4")
    assert "Repeats" in [after("F6") for _ in range(8)]
    after("Ctrl+1")
    user.find("Instructions").setFocus()
    assert after("Tab") == "Insert a column"


def test_a_stray_key_after_changing_page_changes_nothing(user):
    user.click("Support inbox")
    user.click("Prompts")
    user.find("Question").setFocus()
    before = user.project
    user.press("Ctrl+3", "Space", "Return")
    assert (user.project, user.dialog) == (before, None)


def test_a_window_as_tall_as_the_screen_opens_maximised(user):
    window, screen = user.window, user.window.screen().availableSize()
    window.setMinimumSize(1, 1)
    for height, maximised in ((screen.height() - 100, False), (screen.height(), True)):
        window.hide()
        window.resize(window.width(), height)
        window.show_whole()
        assert window.isMaximized() == maximised
