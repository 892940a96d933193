"""A case's earlier turns, edited as a chat. Without any, it is a single link."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.core.setup.project import Message, Role
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.chat import CHAT_SPEAKERS, TURNS_AT_A_TIME, Bubble, earlier_turns_text
from studio.ui.widgets.focus import tab_after
from studio.ui.widgets.labels import label, tip
from studio.ui.widgets.layout import STRETCH, column, row
from studio.ui.widgets.text import TextField

TURNS_AT_FIRST = 6
_HINTS = {"system": "", "user": "What the user said", "assistant": "What the assistant replied"}


def _other(role: Role) -> Role:
    return "assistant" if role == "user" else "user"


class _TurnEditor(Bubble):
    def __init__(
        self,
        on_text: Callable[[str], object],
        swap: Callable[[], object],
        remove: Callable[[], object],
    ) -> None:
        field, speaker = TextField("", on_text), Button("", swap, look="link")
        speaker.setToolTip(tip("Click to change who said it."))
        close = Button("", remove, icon="close", look="icon")
        top = row(speaker, STRETCH, close)
        super().__init__(column(top, field, spacing=0, margin=(4, 0, 4, 4)))
        self.field, self._speaker, self._close = field, speaker, close

    def display(self, number: int, turn: Message) -> None:
        self.set_role(turn.role)
        self._speaker.set_text(CHAT_SPEAKERS[turn.role])
        self._speaker.setAccessibleName(f"Speaker of turn {number}: {CHAT_SPEAKERS[turn.role]}")
        self._close.set_text(f"Remove turn {number}")
        self.field.setAccessibleName(f"Turn {number}")
        self.field.setPlaceholderText(_HINTS[turn.role])
        self.field.display(turn.content)


class HistoryEditor(QWidget):
    """A blank turn stays on view to be typed in, but is not part of the case."""

    def __init__(self, on_change: Callable[[tuple[Message, ...], str], object]) -> None:
        """`on_change` also gets a key that is the same for edits which are one step of Undo."""
        super().__init__()
        self._on_change = on_change
        self._turns: list[Message] = []
        self._first = 0  # The turns before this one are folded.
        self._editors: list[_TurnEditor] = []
        self._title = label("Earlier in the conversation", "caption")
        self._unfold = Button("", self._show_earlier, look="link")
        self._list = column(spacing=4)
        self._add = Button("", self._add_turn, icon="forum-outline", look="link")
        self._add.setToolTip(tip("What was said before this case's question, as in a chat."))
        adding = row(self._add, STRETCH)
        self.setLayout(column(self._title, self._unfold, self._list, adding, spacing=4))

    @property
    def _written(self) -> tuple[Message, ...]:
        return tuple(turn for turn in self._turns if turn.content.strip())

    def display(self, history: tuple[Message, ...], *, afresh: bool) -> None:
        if afresh or history not in (self._written, tuple(self._turns)):
            folded = max(0, len(history) - TURNS_AT_FIRST)
            self._turns, self._first = list(history), folded if afresh else min(folded, self._first)
            self._first = max(self._first, len(history) - max(len(self._editors), TURNS_AT_FIRST))
            self._draw()

    def _draw(self) -> None:
        shown = self._turns[self._first :]
        while (place := len(self._editors)) < len(shown):
            commands = (partial(each, place) for each in (self._type, self._swap, self._remove))
            self._editors.append(_TurnEditor(*commands))
            self._list.addWidget(self._editors[-1])
            self.setTabOrder(tab_after(self._unfold, self._editors), self._add)
        for place, editor in enumerate(self._editors):
            editor.setVisible(place < len(shown))
            if place < len(shown):
                editor.display(self._first + place + 1, shown[place])
        self._title.setVisible(bool(self._turns))
        self._unfold.setVisible(self._first > 0)
        self._unfold.set_text(earlier_turns_text(self._first))
        self._add.set_text("Add a turn" if self._turns else "Add an earlier conversation")

    def _show_earlier(self) -> None:
        self._first = max(0, self._first - TURNS_AT_A_TIME)
        self._draw()

    def _add_turn(self) -> None:
        place = len(self._turns) - self._first
        roles: list[Role] = [_other(self._turns[-1].role)] if self._turns else ["user", "assistant"]
        self._turns += [Message(role, "") for role in roles]
        self._draw()
        self._editors[place].field.setFocus()

    def _type(self, place: int, text: str) -> None:
        at = self._first + place
        self._turns[at] = replace(self._turns[at], content=text)
        self._on_change(self._written, f"turn {at}")

    def _swap(self, place: int) -> None:
        at = self._first + place
        self._turns[at] = replace(self._turns[at], role=_other(self._turns[at].role))
        self._draw()
        self._on_change(self._written, "")

    def _remove(self, place: int) -> None:
        del self._turns[self._first + place]
        self._first = max(0, min(self._first, len(self._turns) - 1))
        self._draw()
        self._on_change(self._written, "")
