"""Plain text that wraps anywhere and is as tall as it needs to be."""

import re
from collections.abc import Callable
from math import ceil

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QTextCursor, QTextOption
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QTextEdit

from studio.ui.theme import theme
from studio.ui.widgets.fields import is_undo_shortcut

SHOWN_CHARACTERS = 20_000  # laying out more takes long enough to be felt
LONGEST_WORD = 1000
_LONG_LINE = re.compile(r"^.{5000,}", re.MULTILINE)
_PIECE = re.compile(r".{1,4000}(?: |$)|.{4000}")


def with_long_lines_broken(text: str) -> str:
    """A plain text view lays out only the lines on view, but each of those whole."""
    return _LONG_LINE.sub(lambda line: "\n".join(_PIECE.findall(line[0])), text)


def wrap_quickly(view: QTextEdit | QPlainTextEdit) -> None:
    """Wrap between words, or anywhere while the text has an enormous one.

    Qt looks for the word's end again on every line, which takes time by the square of its length.
    """

    def choose_mode() -> None:
        words = view.document().toRawText().replace("\u2029", " ").split(" ")
        enormous, modes = max(map(len, words)) > LONGEST_WORD, QTextOption.WrapMode
        view.setWordWrapMode(modes.WrapAnywhere if enormous else modes.WrapAtWordBoundaryOrAnywhere)

    view.document().documentLayout()  # A document without a layout reports no changes.
    view.document().contentsChange.connect(choose_mode)  # This comes before the laying out.
    choose_mode()


class GrowingText(QTextEdit):
    def __init__(self, least_lines: int, most_lines: int) -> None:
        super().__init__(acceptRichText=False, tabChangesFocus=True, undoRedoEnabled=False)
        self._lines = least_lines, most_lines
        self.setAcceptDrops(False)  # a dropped file is for the window to import
        wrap_quickly(self)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(1)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def text(self) -> str:
        # toPlainText would turn no-break spaces into ordinary ones.
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def sizeHint(self) -> QSize:
        least, most = map(self._height_of, self._lines)
        margins = self.contentsMargins()
        height = min(max(ceil(self.document().size().height()), least), most)
        return QSize(120, height + margins.top() + margins.bottom())

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.sizeHint().height())

    def _height_of(self, lines: int) -> int:
        return lines * self.fontMetrics().lineSpacing() + 2

    def _fit(self) -> None:
        policy = Qt.ScrollBarPolicy
        overflows = self.document().size().height() > self._height_of(self._lines[1])
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if overflows else policy.ScrollBarAlwaysOff
        )
        self.updateGeometry()


class TextBlock(GrowingText):
    """Read-only text that can be selected and copied."""

    def __init__(self, text: str = "", name: str = "", most_lines: int = 14) -> None:
        super().__init__(1, most_lines)
        self.setProperty("look", "bare")
        self.setAccessibleName(name)
        self.setReadOnly(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.display(text)

    def display(self, text: str) -> None:
        if len(text) > SHOWN_CHARACTERS:
            rest = len(text) - SHOWN_CHARACTERS
            text = f"{text[:SHOWN_CHARACTERS]}\n… and {rest:,} more characters"
        if text != self.text():
            self.setPlainText(text)

    def highlight(self, spans: list[tuple[int, int]]) -> None:
        """Highlight and underline these stretches of the text."""
        text, marks, at, units = self.text(), [], 0, 0
        for span in spans:
            cursor = self.textCursor()
            for end, mode in zip(span, QTextCursor.MoveMode, strict=True):
                units += len(text[at:end].encode("utf-16-le")) // 2  # Qt counts in UTF-16.
                at = end
                cursor.setPosition(units, mode)
            marks.append(QTextEdit.ExtraSelection())
            marks[-1].cursor = cursor
            marks[-1].format.setBackground(theme().colour("marker"))
            marks[-1].format.setFontUnderline(True)
        self.setExtraSelections(marks)


class TextField(GrowingText):
    def __init__(
        self, name: str, on_change: Callable[[str], object], hint: str = "", lines: int = 1
    ) -> None:
        super().__init__(lines, 16)
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        self._known = ""
        self._on_change = on_change
        self.textChanged.connect(self._report)

    def display(self, text: str) -> None:
        if text != self.text():
            self._on_change, report = (lambda text: None), self._on_change
            self.setPlainText(text)
            self._on_change = report
            if self.hasFocus():
                self.moveCursor(QTextCursor.MoveOperation.End)

    def event(self, event: QEvent) -> bool:
        return False if is_undo_shortcut(event) else super().event(event)

    def _report(self) -> None:
        # Qt also signals when only the highlighting has changed.
        if (text := self.text()) != self._known:
            self._known = text
            self._on_change(text)
