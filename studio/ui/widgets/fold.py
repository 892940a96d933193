"""A link that folds away what most users do not need."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import row


class Fold(QFrame):
    """The link, with a note on what it hides. Its owner shows those parts while `is_open`."""

    def __init__(self, title: str, note: str, on_toggle: Callable[[], object]) -> None:
        super().__init__()
        self.is_open, self._on_toggle = False, on_toggle
        self._link = Button(title, self._toggle, icon="chevron-right", look="link")
        self.note = ElidedLabel(note, "small")
        self.setLayout(row(self._link, self.note, grow=1))

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self._link.set_icon("chevron-down" if is_open else "chevron-right")

    def _toggle(self) -> None:
        self.set_open(not self.is_open)
        self._on_toggle()
