"""Someone who clicks and types anywhere."""

import re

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

from studio.ui.models.server_form import ServerForm
from tests.support.files import picture, scan, word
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
    "Hugging Face Token…",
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


class Monkey:
    """Only `address` is ever given as a server's, and only files in `folder` are named."""

    def __init__(self, user, chance, address, folder):
        self._user, self._chance, self._address, self._folder = user, chance, address, folder
        self.done = []
        (folder / "torn.jpg").write_bytes(b"no picture")
        self._files = [
            picture(folder / "photo.png"),
            scan(folder / "scan.pdf", "red", "blue"),
            word(folder / "policy.docx", "Refunds take {{days}} days."),
            folder / "torn.jpg",
        ]

    def act(self):
        user, chance = self._user, self._chance
        dialog = user.dialog
        if popup := QApplication.activePopupWidget():
            popup.close()
        elif isinstance(dialog, QFileDialog):
            self._answer(dialog)
        elif dialog and chance.random() < 0.12:
            dialog.reject()
        elif isinstance(dialog, ServerForm):
            self._use(
                chance.choice(
                    [each for each in self._widgets(dialog) if each.accessibleName() != "Address"]
                )
            )
        elif not dialog and chance.random() < 0.08:
            self._trigger(user.window.menuBar().findChildren(QAction))
        elif not dialog and chance.random() < 0.02:
            self.done.append("drop")
            at = QPoint(chance.randrange(200, 1000), chance.randrange(100, 400))
            user.let_go(*chance.sample(self._files, chance.choice([1, 1, 2])), at=at)
        elif chance.random() < 0.15:
            self.done.append(key := chance.choice(KEYS))
            user.press(key)
        elif widgets := self._widgets(dialog or user.window):
            self._use(chance.choice(widgets))
        # Without waiting, during which background work may close the form or cover it.
        for form in user.window.findChildren(ServerForm):
            for field in form.findChildren(QLineEdit):
                if field.isVisible() and field.accessibleName() == "Address":
                    field.setText(self._address)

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
        saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
        if saving and self._chance.random() < 0.5:
            self._user.give_path(self._folder / f"saved {len(self.done)}")
        elif not saving and re.search("csv|gguf", "".join(dialog.nameFilters())):
            self._user.give_path(self._folder / "cases.csv")
        elif not saving and "png" in "".join(dialog.nameFilters()):
            self._user.give_path(self._chance.choice(self._files))
        else:
            dialog.reject()
        self.done.append("file dialog")

    def _use(self, widget):
        chance = self._chance
        self.done.append(f"{type(widget).__name__} {widget.accessibleName()}")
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
