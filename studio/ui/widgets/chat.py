"""A case's earlier turns, drawn as the bubbles of a chat."""

from PySide6.QtWidgets import QBoxLayout, QWidget

from studio.core.formatting import count
from studio.core.setup.project import Message, Role
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import NEAR, column, framed, row
from studio.ui.widgets.text import TextBlock

CHAT_SPEAKERS = {"system": "Instructions", "user": "User", "assistant": "Assistant"}
TURNS_AT_A_TIME = 20
_INDENT = 24


def earlier_turns_text(hidden: int) -> str:
    """The words of the link that unfolds more turns."""
    return f"Show {count(min(hidden, TURNS_AT_A_TIME), 'earlier turn')}"


class Bubble(QWidget):
    """The user's stand to the right, in the accent colour, and the others to the left."""

    def __init__(self, content: QBoxLayout) -> None:
        super().__init__()
        self._frame = framed(content)
        self._row = row(self._frame)
        self.setLayout(self._row)

    def set_role(self, role: Role) -> None:
        name, left = ("chip", _INDENT) if role == "user" else ("inset", 0)
        if name != self._frame.objectName():
            self._frame.setObjectName(name)
            self._row.setContentsMargins(left, 0, _INDENT - left, 0)
            for widget in (self._frame, *self._frame.findChildren(QWidget)):
                widget.style().unpolish(widget)
                widget.style().polish(widget)


class TurnView(Bubble):
    def __init__(self, most_lines: int) -> None:
        speaker, words = label(look="caption"), TextBlock(most_lines=most_lines)
        super().__init__(column(speaker, words, spacing=0, margin=(NEAR, 4, NEAR, 4)))
        self._speaker, self._words = speaker, words

    def display(self, turn: Message) -> None:
        self.set_role(turn.role)
        self._speaker.setText(CHAT_SPEAKERS[turn.role])
        self._words.setAccessibleName(f"Earlier turn: {CHAT_SPEAKERS[turn.role]}")
        self._words.display(turn.content)
