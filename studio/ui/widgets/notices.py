"""Messages in place: a notice across a page, and what an empty page is for."""

from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from studio.core.errors import StudioError
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import Action, show_error
from studio.ui.widgets.labels import IconLabel, Tone, label, restyle
from studio.ui.widgets.layout import GAP, NEAR, STRETCH, Part, column, row

_ICONS = {
    "info": ("information-outline", "accent_text"),
    "good": ("check-circle-outline", "good"),
    "warning": ("alert-outline", "warning"),
    "bad": ("alert-circle-outline", "bad"),
}


class ActionButton(Button):
    def __init__(self, look: str) -> None:
        super().__init__("", lambda: self._action and self._action[1](), look=look)
        self._action: Action | None = None

    def offer(self, action: Action | None) -> None:
        self._action = action
        self.set_text(action[0] if action else "")
        self.setVisible(action is not None)


class Notice(QFrame):
    """A coloured message bar with up to two links. It is hidden while it has no text."""

    def __init__(self, *, closable: bool = False, stacked: bool = False) -> None:
        """`stacked` puts the links below the text, for a narrow place."""
        super().__init__()
        self.setObjectName("notice")
        self._icon_label = IconLabel()
        self.words = label(wrap=True)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.words.setMinimumHeight(26)
        self._buttons = [ActionButton("link"), ActionButton("link")]
        parts: list[Part] = [self.words, *self._buttons]
        if stacked:
            parts = [column(self.words, row(*self._buttons, STRETCH), spacing=0)]
        layout = row(self._icon_label, *parts, margin=(GAP, 6, NEAR, 6), grow=1)
        if closable:
            layout.addWidget(Button("Dismiss", self.hide, icon="close", look="icon"))
        self.setLayout(layout)
        self.hide()

    def say(self, text: str, tone: Tone = "info", *actions: Action | None) -> None:
        """An empty text hides the notice."""
        restyle(self, "kind", tone)
        self._icon_label.set_icon(*_ICONS[tone])
        self.words.setText(text)
        for button, action in zip_longest(self._buttons, actions):
            button.offer(action)
        self.setVisible(bool(text))

    def say_error(self, error: StudioError, remedy: Action | None = None) -> None:
        details = ("Details", lambda: show_error(self, error, unfolded=True))
        self.say(str(error), "bad", remedy, details if error.details else None)


class EmptyState(QWidget):
    def __init__(self, icon: str) -> None:
        super().__init__()
        self.title = label(look="title")
        self._words = label(look="muted", wrap=True)
        self._words.setFixedWidth(440)
        self._words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._button = ActionButton("primary")
        self.buttons = row(self._button)
        self.icon = IconLabel(icon, "faint", 48)
        parts = (self.icon, self.title, self._words, self.buttons)
        centred = [row(STRETCH, part, STRETCH) for part in parts]
        self.setLayout(column(STRETCH, *centred, STRETCH, 40, spacing=GAP))

    def say(self, title: str, text: str, action: Action | None = None) -> None:
        self.title.setText(title)
        self._words.setText(text)
        self._button.offer(action)
