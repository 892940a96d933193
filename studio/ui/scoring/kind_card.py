"""Choosing the kind of answer."""

from functools import partial

from PySide6.QtWidgets import QGridLayout

from studio.core.formatting import quoted, when
from studio.kinds.switching import KIND_DESCRIPTIONS, dropped_checks, kind_name, with_kind
from studio.scoring.entry_titles import title_of
from studio.ui.state.document import Document
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import label, tip
from studio.ui.widgets.layout import NEAR, Card

BUTTONS_IN_A_ROW = 3  # all six would not fit the smallest window


def switch_kind(document: Document, name: str) -> None:
    before = document.scenario

    def report() -> None:
        after = document.scenario
        dropped = [title_of(entry) for entry in dropped_checks(before, after)]
        pairs = zip(before.cases, after.cases, strict=True)
        aside = any(len(new.values) > len(old.values) for old, new in pairs)
        notes = when(dropped, f"{quoted(dropped)} cannot be used here; Undo goes back. ") + when(
            aside, "Expected values that have no place now are kept in unused columns in Cases."
        )
        if notes:
            document.messages.show(notes.strip(), "info")

    change = partial(with_kind, name=name)
    document.change_scenario("change kind of answer", change, size=len(before.cases), then=report)


class KindCard(Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._buttons: dict[str, Button] = {}
        for name, words in KIND_DESCRIPTIONS.items():
            self._buttons[name] = button = Button(words.title, partial(self._choose, name))
            button.setCheckable(True)
            button.setToolTip(tip(words.explanation))
        self._about = label(look="small", wrap=True)
        grid = QGridLayout()
        grid.setSpacing(4)
        for at, button in enumerate(self._buttons.values()):
            grid.addWidget(button, *divmod(at, BUTTONS_IN_A_ROW))
        self.set_parts(
            label("Kind of answer", "heading"),
            grid,
            self._about,
            spacing=NEAR,
        )

    def display(self) -> None:
        chosen = kind_name(self._document.scenario)
        for name, button in self._buttons.items():
            button.setChecked(name == chosen)
        self._about.setText(KIND_DESCRIPTIONS[chosen].explanation)

    def _choose(self, name: str) -> None:
        switch_kind(self._document, name)
        self.display()  # Clicking the selected button unchecks it, so check it again.
