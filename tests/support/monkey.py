"""Someone who clicks and types anywhere."""

import re
from collections import Counter

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QScrollArea,
    QSlider,
    QTabBar,
    QTextEdit,
    QWidget,
)

from studio.core.setup.project import find
from studio.ui.models.server_form import ServerForm
from tests.support.files import picture, scan, text_pdf, word
from tests.support.filling import messy_workbook, new_texts
from tests.support.mixed_project import DOCUMENT_TEXT
from tests.support.projects import AWKWARD_TEXTS
from tests.support.user import LEFT

KEYS = (
    "Tab",
    "Up",
    "Down",
    "Left",
    "Right",
    "Return",
    "Del",
    "Esc",
    "F2",
    "1",
    "3",
    "Ctrl+Z",
    "Ctrl+Y",
    "Ctrl+A",
    "Ctrl+V",
    "Ctrl+D",
    "End",
)
# These leave the app, or start another program.
LEFT_ALONE = (
    "Quit",
    "Add to My Applications",
    "Start Ollama",
    "Open ollama.com",
    "Sign In to Hugging Face…",
)
_USABLE = (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QSlider,
    QTabBar,
)


def _name(widget):
    return f"{type(widget).__name__} {widget.accessibleName()}"


def _is_address(widget):
    return widget.accessibleName() == "Address"


class Monkey:
    """Only `address` is ever given as a server's, and only files in `folder` are named.

    Clicks that are spread evenly would seldom get through a job of several steps. So it mostly
    stays on one page, prefers what it has not used there, and at times waits for the work.
    """

    def __init__(self, user, chance, address, folder, wait):
        """`wait` lets the work that is under way go on for a while."""
        self._user, self._chance, self._address, self._folder = user, chance, address, folder
        self._wait = wait
        self.done = []
        self.turn_to("")
        (documents := folder / "documents").mkdir()
        (documents / "torn.jpg").write_bytes(b"no picture")
        self._files = [
            picture(documents / "photo.png"),
            scan(documents / "scan.pdf", "red", "blue"),
            word(documents / "policy.docx", f"{DOCUMENT_TEXT} {{{{days}}}} days."),
            text_pdf(documents / "letter.pdf", "My parcel is late."),
            documents / "torn.jpg",
        ]
        texts = "".join(f"{text},four,a\n" for text in new_texts(6))
        (folder / "cases.csv").write_text(f"text,expected,tag:kind\n{texts}five,,b\n")
        names = "".join(f"documents/{path.name}\n" for path in self._files)
        (folder / "files.csv").write_text(f"text\n{names}")
        workbook = messy_workbook(folder / "May.xlsx", new_texts(12))
        self._sheets = [folder / "cases.csv", folder / "files.csv", workbook]

    def turn_to(self, page, scenario_id="", parts=()):
        """If a page is named, keep to it and to the scenario, and prefer parts of these classes."""
        self._page, self._scenario_id, self._parts = page, scenario_id, parts
        self._uses = Counter()

    def act(self):
        user, chance = self._user, self._chance
        dialog, workspace = user.dialog, user.window.workspace
        keeps_to_page = bool(self._page and workspace and not dialog and chance.random() < 0.85)
        if popup := QApplication.activePopupWidget():
            popup.close()
        elif isinstance(dialog, QFileDialog):
            self._answer(dialog)
        elif dialog and chance.random() < 0.12:
            dialog.reject()
        elif isinstance(dialog, ServerForm):
            self._use_one([each for each in self._widgets(dialog) if not _is_address(each)])
        elif keeps_to_page:
            self._stay_on_page(workspace)
        elif not dialog and chance.random() < 0.08:
            self._trigger(user.window.menuBar().findChildren(QAction))
        elif workspace and workspace.bench.job.busy and chance.random() < 0.02:
            self._wait()
        elif not dialog and chance.random() < 0.02:
            self._drop()
        elif chance.random() < 0.15:
            self._press(chance.choice(KEYS))
        else:
            self._use_one(self._widgets(dialog or user.window))
        # Without waiting, during which background work may close the form or cover it.
        for form in user.window.findChildren(ServerForm):
            [field] = filter(_is_address, form.findChildren(QLineEdit))
            if field.isVisible():
                field.setText(self._address)

    def _stay_on_page(self, workspace):
        bench, luck = workspace.bench, self._chance.random()
        if find(bench.document.project.scenarios, self._scenario_id):
            bench.document.show_scenario(self._scenario_id)
        if bench.document.page != self._page:
            self._use(workspace.sidebar.buttons[self._page])
        elif bench.job.busy and luck < (0.6 if bench.job.paused else 0.15):
            self._use_one(self._widgets(workspace.run_bar))
        elif bench.job.busy and luck < 0.6:
            self._wait()
        elif bench.document.history.canUndo() and luck > 0.9:
            workspace.page.setFocus()  # A text field would take the keys for itself.
            self._press("Ctrl+Z")
        elif self._page == "cases" and luck < 0.08:
            self._drop()
        else:
            parts = [part for kind in self._parts for part in workspace.page.findChildren(kind)]
            preferred = [each for part in parts for each in self._widgets(part)]
            self._use_one(preferred if preferred and luck < 0.6 else self._widgets(workspace.page))

    def _press(self, key):
        self.done.append(key)
        self._user.press(key)

    def _drop(self):
        chance = self._chance
        self.done.append("drop")
        at = QPoint(chance.randrange(200, 1000), chance.randrange(100, 400))
        self._user.let_go(*chance.sample(self._files, chance.choice([1, 1, 2])), at=at)

    def _use_one(self, widgets):
        def weight(widget):
            main_button = widget.property("look") == "primary"
            return (4 if main_button else 1) / (1 + self._uses[_name(widget)])

        if widgets:
            self._use(*self._chance.choices(widgets, list(map(weight, widgets))))

    def _widgets(self, root):
        found = (
            each for each in root.findChildren(QWidget) if each.isVisible() and each.isEnabled()
        )
        return [
            each
            for each in found
            if isinstance(each, _USABLE)
            and not isinstance(each, QScrollArea)
            and each.accessibleName() not in LEFT_ALONE
            if not isinstance(each.parent(), QAbstractSpinBox)
        ]

    def _trigger(self, actions):
        usable = [
            a
            for a in actions
            if a.isEnabled()
            and a.text()
            and not a.menu()
            and a.text().replace("&", "") not in LEFT_ALONE
        ]
        if usable:
            action = self._chance.choice(usable)
            self.done.append(action.text())
            action.trigger()

    def _answer(self, dialog):
        chance, kinds = self._chance, "".join(dialog.nameFilters())
        if chance.random() < 0.1:
            dialog.reject()
        elif dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            self._user.give_path(self._folder / f"saved {len(self.done)}")
        elif dialog.fileMode() == QFileDialog.FileMode.Directory:
            self._user.give_path(self._folder / "documents")
        elif re.search("csv|gguf", kinds):
            self._user.give_path(chance.choice(self._sheets))
        elif "png" in kinds:
            self._user.give_path(chance.choice(self._files))
        else:
            dialog.reject()
        self.done.append("file dialog")

    def _use(self, widget):
        chance = self._chance
        self.done.append(_name(widget))
        self._uses[_name(widget)] += 1
        if isinstance(widget, QAbstractButton) and isinstance(
            menu := getattr(widget, "menu", lambda: None)(), QMenu
        ):
            menu.aboutToShow.emit()
            self._trigger(menu.actions())
        elif isinstance(widget, QComboBox | QAbstractSpinBox | QSlider):
            for _ in range(chance.randint(1, 3)):
                QTest.keyClick(widget, chance.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))
        elif isinstance(widget, QLineEdit | QTextEdit) and not widget.isReadOnly():
            widget.setFocus()
            if chance.random() < 0.3:
                widget.selectAll()
            QApplication.clipboard().setText(
                chance.choice([*AWKWARD_TEXTS, "{{text}}", "billing", "5", "set_timer(minutes=5)"])
            )
            QTest.keyClick(widget, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
        elif isinstance(widget, QAbstractButton):
            QTest.mouseClick(widget, LEFT, pos=QPoint(7, widget.height() // 2))
        else:
            target = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
            at = QPoint(
                chance.randrange(max(1, target.width())),
                chance.randrange(max(1, min(200, target.height()))),
            )
            chance.choice([QTest.mouseClick, QTest.mouseClick, QTest.mouseDClick])(
                target, LEFT, pos=at
            )
