"""Buttons in the app's looks."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QMenu,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from studio.ui.theme import theme
from studio.ui.widgets.labels import ElidedLabel, IconLabel, label, literal, restyle, tip
from studio.ui.widgets.layout import GAP, STRETCH, column, row


def commit_typing() -> None:
    """End the edit of a cell or a number that is still being typed."""
    focused = QApplication.focusWidget()
    if isinstance(focused, QAbstractSpinBox):
        focused.interpretText()
    elif focused and focused.property("cell") and (grid := focused.parentWidget()):
        grid.setFocus()


class Button(QPushButton):
    """A push button. With the look "icon", its text becomes its tooltip and accessible name."""

    def __init__(
        self,
        text: str,
        on_click: Callable[[], object] | None = None,
        *,
        icon: str = "",
        look: str = "",
    ) -> None:
        super().__init__()
        self.setProperty("look", look)
        self.setAutoDefault(False)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.set_text(text)
        self.set_icon(icon)
        theme().changed.connect(self._recolour)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        commit_typing()  # A click does not move the focus, so it would not end the edit.
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Qt would press a dialog's default button, whichever has the focus.
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.isChecked():
            self.showMenu() if self.menu() else self.click()
        else:
            super().keyPressEvent(event)

    def set_text(self, text: str) -> None:
        self.setAccessibleName(text)
        if self.property("look") == "icon":
            self.setToolTip(tip(text))
        elif self.property("look") != "tile":
            self.setText(literal(text))

    def set_icon(self, name: str) -> None:
        self._icon = name
        self._recolour()

    def set_primary(self, primary: bool) -> None:
        restyle(self, "look", "primary" if primary else "")
        self._recolour()

    def with_menu(self) -> QMenu:
        menu = QMenu(self)
        self.setMenu(menu)
        self.setProperty("menu", self.property("look") != "icon")
        return menu

    def _recolour(self) -> None:
        if self._icon:
            colour = {"primary": "on_accent", "link": "accent_text"}.get(self.property("look"))
            self.setIcon(theme().icon(self._icon, colour or "muted"))
            self.setIconSize(QSize(20, 18) if self.text() else QSize(18, 18))


class TileButton(Button):
    """A large button with an icon, a title and a line about it."""

    def __init__(
        self, title: str, about: str, icon: str, on_click: Callable[[], object] | None = None
    ) -> None:
        super().__init__(title, on_click, look="tile")
        self.setAccessibleDescription(about)
        words = column(
            ElidedLabel(title, "strong"), label(about, "small", wrap=True), STRETCH, spacing=2
        )
        self._content = row(
            column(IconLabel(icon, "accent_text", 24), STRETCH), spacing=GAP, margin=GAP
        )
        self._content.addLayout(words, 1)
        self.setLayout(self._content)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        for child in self.findChildren(QWidget):
            child.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def sizeHint(self) -> QSize:
        width = max(self.minimumWidth(), 320)
        return QSize(width, self._content.totalHeightForWidth(width))
