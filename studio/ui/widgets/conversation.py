"""Messages as a model receives them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from studio.core.limits import MAX_PICTURE_SIDE
from studio.core.setup.project import SPEAKERS, Case, Message, Scenario
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.chat import TURNS_AT_A_TIME, TurnView, earlier_turns_text
from studio.ui.widgets.file_card import FileCard
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import GAP, NEAR
from studio.ui.widgets.text import TextBlock
from studio.ui.widgets.thumbnails import PictureStrip

W = TypeVar("W", bound=QWidget)

LONGEST_UNFOLDED = 300  # A document with more characters is shown as a card.
TURNS_AT_FIRST = 4


class ConversationView(QWidget):
    """Shows a prompt's messages, each beside its speaker. Long documents and all but the last of
    the earlier turns are folded, so that the question stays in sight."""

    def __init__(self, most_lines: int = 14, picture_height: int = 120) -> None:
        super().__init__()
        self._most_lines, self._picture_height = most_lines, picture_height
        self._grid = QGridLayout(self)
        self._grid.setHorizontalSpacing(GAP)
        self._grid.setVerticalSpacing(NEAR)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnStretch(1, 1)
        self._rows: list[tuple[QLabel, QWidget]] = []
        self._rows_used = 0
        self._speaker = ""  # for the next row
        self.messages: Sequence[Message] = ()
        self._case = Case("")
        self._documents: list[str] = []  # the variables whose values are folded
        self._sent_size = MAX_PICTURE_SIDE
        self._turns_shown = TURNS_AT_FIRST

    def display(self, messages: Sequence[Message], scenario: Scenario, case: Case) -> None:
        if case.id != self._case.id:
            self._turns_shown = TURNS_AT_FIRST
        self.messages, self._sent_size = messages, scenario.picture_size
        self._case = whole = scenario.with_shared_values(case)
        names = whole.files | scenario.values
        long = (name for name in names if len(whole.values[name]) > LONGEST_UNFOLDED)
        self._documents = sorted(long, key=lambda name: -len(whole.values[name]))
        self._draw()

    def _draw(self) -> None:
        self._rows_used = 0
        earlier = {id(turn) for turn in self._case.history}
        turns = [message for message in self.messages if id(message) in earlier]
        for message in self.messages:
            if id(message) not in earlier:
                self._draw_message(message)
            elif turns:
                self._draw_turns(turns)
                turns = []
        for row in self._rows[self._rows_used :]:
            for widget in row:
                widget.hide()

    def _draw_turns(self, turns: Sequence[Message]) -> None:
        self._speaker = "Earlier"
        if (hidden := len(turns) - self._turns_shown) > 0:
            link = self._next_row(Button, partial(Button, "", self._unfold, look="link"))
            link.set_text(earlier_turns_text(hidden))
        for turn in turns[-self._turns_shown :]:
            self._next_row(TurnView, partial(TurnView, min(self._most_lines, 6))).display(turn)

    def _draw_message(self, message: Message) -> None:
        self._speaker = speaker = SPEAKERS[message.role]
        case = self._case
        if pictures := message.pictures:
            names = (file.name for file in case.files.values() if file.pictures == pictures)
            strip = self._next_row(PictureStrip, partial(PictureStrip, self._picture_height))
            strip.display(next(names, "the pictures"), pictures, self._sent_size)
        for text, variable in self._pieces(message.content, self._documents):
            if variable:
                card = self._next_row(FileCard, FileCard)
                card.display(variable, text, case.files.get(variable), self._sent_size)
            elif text or not pictures:
                words = self._next_row(TextBlock, partial(TextBlock, most_lines=self._most_lines))
                words.setAccessibleName(speaker)
                words.display(text)

    def _pieces(self, text: str, documents: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Cut the text where the documents are. Each of those comes with its variable."""
        for at, variable in enumerate(documents):
            before, found, after = text.partition(self._case.values[variable])
            if found:
                if before.strip():
                    yield from self._pieces(before.rstrip(), documents[at + 1 :])
                yield found, variable
                if after.strip():
                    yield from self._pieces(after.lstrip(), documents[at + 1 :])
                return
        yield text, ""

    def _next_row(self, kind: type[W], make: Callable[[], W]) -> W:
        """Return the next row's widget. The one that is there is kept if it is of that kind."""
        at, top = self._rows_used, Qt.AlignmentFlag.AlignTop
        if at == len(self._rows):
            self._rows.append((label(look="caption"), make()))
            self._rows[at][0].setContentsMargins(0, 2, 0, 0)
            for place, part in enumerate(self._rows[at]):
                self._grid.addWidget(part, at, place, top)
        speaker, widget = self._rows[at]
        if not isinstance(widget, kind):
            self._grid.removeWidget(widget)
            widget.hide()
            widget.deleteLater()
            self._rows[at] = speaker, (widget := make())
            self._grid.addWidget(widget, at, 1, top)
        speaker.setText(self._speaker)
        speaker.show()
        widget.show()
        self._speaker, self._rows_used = "", at + 1
        return widget

    def _unfold(self) -> None:
        self._turns_shown += TURNS_AT_A_TIME
        self._draw()
