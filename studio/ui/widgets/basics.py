"""Labels, buttons and layouts in the app's look. Text given to these is never read as markup."""

import html
from collections.abc import Callable, Iterable
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from studio.ui.theme import theme

TIGHT, NEAR, GAP, ROOM, MARGIN = 4, 8, 12, 16, 20
STRETCH = None
Part = QWidget | QLayout | int | None  # a number is a space of that size; None takes what is left
Tone = Literal["neutral", "info", "good", "warning", "bad"]


def tip(text: str) -> str:
    """Tooltips guess whether they hold HTML, so always give them that, escaped."""
    return f'<p style="white-space: pre-wrap">{html.escape(text[:1500])}</p>' if text else ""


def literal(text: str) -> str:
    """For buttons, tabs and menus, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def one_line(text: str, limit: int = 300) -> str:
    return " ".join(text[:limit].split()) + ("…" if len(text) > limit else "")


def restyle(widget: QWidget, name: str, value: object) -> None:
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def commit_typing() -> None:
    """End the edit of a cell or a number that is still being typed."""
    focused = QApplication.focusWidget()
    if isinstance(focused, QAbstractSpinBox):
        focused.interpretText()
    elif focused and focused.property("cell") and (grid := focused.parentWidget()):
        grid.setFocus()


def label(text: str = "", look: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setText(text)
    widget.setProperty("look", look)
    if wrap:
        widget.setMinimumWidth(40)  # or one long word would widen the window
    return widget


def badge(text: str, tone: Tone, explanation: str = "") -> QLabel:
    widget = label(text)
    widget.setProperty("tone", tone)
    widget.setToolTip(tip(explanation))
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return widget


class Elided(QLabel):
    """One line that ends in … when there is no room for it."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(one_line(text))
        self.setToolTip(tip(text) if len(text) > 24 else "")

    def minimumSizeHint(self) -> QSize:
        return QSize(16, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, area.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(area, int(self.alignment()), shown)


class Glyph(QWidget):
    """An icon on its own."""

    def __init__(self, name: str = "", colour: str = "muted", size: int = 18) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.name, self._colour = name, colour

    def set_icon(self, name: str, colour: str) -> None:
        self.name, self._colour = name, colour
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.name:
            with QPainter(self) as painter:
                theme().icon(self.name, self._colour).paint(painter, self.rect())


class Button(QPushButton):
    """With the look "icon", the text is its tooltip and its name for screen readers."""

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
        commit_typing()  # a click does not take the focus, which would have done that
        super().mousePressEvent(event)

    def set_text(self, text: str) -> None:
        self.setAccessibleName(text)
        if self.property("look") == "icon":
            self.setToolTip(tip(text))
        elif self.property("look") != "tile":
            self.setText(literal(text))

    def set_icon(self, name: str) -> None:
        self._icon = name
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


class Tile(Button):
    """A large button with an icon, a title and a line about it."""

    def __init__(
        self, title: str, about: str, icon: str, on_click: Callable[[], object] | None = None
    ) -> None:
        super().__init__(title, on_click, look="tile")
        self.setAccessibleDescription(about)
        words = column(
            Elided(title, "strong"), label(about, "small", wrap=True), STRETCH, spacing=2
        )
        self._content = row(
            column(Glyph(icon, "accent_text", 24), STRETCH), spacing=GAP, margin=GAP
        )
        self._content.addLayout(words, 1)
        self.setLayout(self._content)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        for child in self.findChildren(QWidget):
            child.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def sizeHint(self) -> QSize:
        width = max(self.minimumWidth(), 320)
        return QSize(width, self._content.totalHeightForWidth(width))


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    add(layout, *parts)
    return layout


def add(layout: QBoxLayout, *parts: Part) -> None:
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: Part, spacing: int = NEAR, margin: int = 0, grow: int | None = None) -> QBoxLayout:
    """`grow` is the position of the part that takes the spare room."""
    layout = _filled(QHBoxLayout(), parts, spacing, margin)
    if grow is not None:
        layout.setStretch(grow, 1)
    return layout


def column(
    *parts: Part, spacing: int = NEAR, margin: int = 0, grow: int | None = None
) -> QBoxLayout:
    layout = _filled(QVBoxLayout(), parts, spacing, margin)
    if grow is not None:
        layout.setStretch(grow, 1)
    return layout


def refill(layout: QBoxLayout, *parts: Part) -> None:
    _empty(layout)
    add(layout, *parts)


def tab_after(anchor: QWidget, groups: Iterable[QWidget]) -> None:
    """Qt puts widgets that are added later at the very end of the Tab order."""
    for group in groups:
        widgets = group.findChildren(QWidget)
        for widget in sorted(widgets, key=lambda each: isinstance(each, QPushButton)):
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
                QWidget.setTabOrder(anchor, widget)
                anchor = widget


def _empty(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            _empty(inner)
            inner.deleteLater()


def framed(layout: QLayout, name: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def card(*parts: Part, spacing: int = GAP, grow: int | None = None) -> QFrame:
    return framed(column(*parts, spacing=spacing, margin=ROOM, grow=grow), "card")


def heading(title: str, explanation: str) -> QBoxLayout:
    return column(label(title, "heading"), label(explanation, "small", wrap=True), spacing=2)


def rule() -> QFrame:
    line = QFrame()
    line.setObjectName("rule")
    line.setFixedHeight(1)
    return line


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(framed(layout, "scrolled"))
    area.viewport().setAutoFillBackground(False)
    return area
