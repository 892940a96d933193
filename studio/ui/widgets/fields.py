"""Inputs that report only what the user changed, and leave Undo to the project's history."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QCompleter,
    QDoubleSpinBox,
    QLineEdit,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from studio.ui.widgets.labels import label, literal, one_line
from studio.ui.widgets.layout import GAP, column, framed, row

LONGEST_LINE = 2**30


def ignore(value: object) -> None:
    """The `on_change` of a field that is read only when its form is submitted."""


def is_undo_shortcut(event: QEvent) -> bool:
    """Whether an input is about to claim Undo or Redo for its own text."""
    keys = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
    is_claim = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
    return is_claim and any(event.matches(key) for key in keys)  # type: ignore[attr-defined]


class NumberField(QDoubleSpinBox):
    def __init__(
        self, name: str, low: float, high: float, step: float, on_change: Callable[[Any], object]
    ) -> None:
        whole = isinstance(step, int)
        super().__init__(decimals=0 if whole else 2, minimum=low, maximum=high, singleStep=step)
        self.setAccessibleName(name)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 7) + 40)
        self.valueChanged.connect(lambda value: on_change(round(value, None if whole else 2)))

    def display(self, value: float) -> None:
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    def event(self, event: QEvent) -> bool:
        return False if is_undo_shortcut(event) else super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the page must not change a setting on the way


class Slider(QSlider):
    """A slider from 0 to 1, in hundredths."""

    def __init__(self, name: str, on_change: Callable[[float], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, 100)
        self.setAccessibleName(name)
        self.valueChanged.connect(lambda value: on_change(value / 100))

    def display(self, value: float) -> None:
        with QSignalBlocker(self):
            self.setValue(round(value * 100))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Dropdown(QComboBox):
    def __init__(
        self, name: str, on_change: Callable[[Any], object] = ignore, *, max_width: int = 0
    ) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the theme
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(80)
        if max_width:
            self.setMaximumWidth(max_width)
        self._options: list[tuple[Any, str]] = []
        self.currentIndexChanged.connect(lambda: on_change(self.value()))

    def value(self) -> Any:
        """The value of the chosen option, or None if none is chosen."""
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def display(self, options: Iterable[tuple[Any, str]], chosen: object) -> None:
        options = list(options)
        with QSignalBlocker(self):
            if options != self._options:
                self._options = options
                self.clear()
                self.addItems([one_line(text, 70) for _, text in options])
        self.select(chosen)

    def select(self, chosen: object) -> None:
        at = next((n for n, (value, _) in enumerate(self._options) if value == chosen), -1)
        with QSignalBlocker(self):
            self.setCurrentIndex(at)

    def sizeHint(self) -> QSize:
        """Qt measures the text's ink, which can be narrower than the room that eliding asks for."""
        return super().sizeHint() + QSize(4, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Elide long text. Qt would clip it, so “temperature 0.7” could read as “temperature 0”."""
        option, control = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(
            control, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            option.currentText or self.placeholderText(), Qt.TextElideMode.ElideMiddle, room.width()
        )
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class LineField(QLineEdit):
    def __init__(self, name: str, on_change: Callable[[str], object], hint: str = "") -> None:
        # Qt's own limit would silently cut a longer text to 32,767 characters.
        super().__init__(placeholderText=hint, maxLength=LONGEST_LINE)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # a dropped file is for the window to attach or import
        # textEdited would miss the text that a completer adds.
        self.textChanged.connect(on_change)

    def display(self, text: str) -> None:
        if text != self.text():
            with QSignalBlocker(self):
                self.setText(text)
            self.setCursorPosition(0)

    def event(self, event: QEvent) -> bool:
        return False if is_undo_shortcut(event) else super().event(event)


class CheckBox(QCheckBox):
    def __init__(self, text: str, on_change: Callable[[bool], object] = ignore) -> None:
        super().__init__(literal(text))
        self.setAccessibleName(text)
        self.clicked.connect(lambda: on_change(self.isChecked()))


def complete_from(line: QLineEdit, texts: list[str]) -> None:
    """Finish what is typed in place, as a spreadsheet does."""
    completer = QCompleter(texts, line, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
    completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
    line.setCompleter(completer)


def setting(title: str, explanation: str, field: QWidget) -> QBoxLayout:
    """A field with its name and its one-sentence explanation."""
    field.setAccessibleDescription(explanation)
    words = column(label(title, "strong"), label(explanation, "small", wrap=True), spacing=1)
    return row(words, field, spacing=GAP, grow=0)


def captioned(caption: str, field: QWidget) -> QWidget:
    """A field below its name."""
    return framed(column(label(caption, "caption"), field, spacing=3))


def explained(tick: CheckBox, explanation: str) -> QBoxLayout:
    """A tick box with a line about it, in line with its words."""
    about = label(explanation, "small", wrap=True)
    about.setIndent(24)
    return column(tick, about, spacing=1)
