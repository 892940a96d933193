"""Building a slice from conditions, with every figure following as it changes."""

from dataclasses import replace
from functools import partial
from typing import Any

from studio.analysis.scores.figures import Figures
from studio.analysis.scores.slicing import CONDITIONS, NORMALISED
from studio.core.ids import new_id
from studio.core.setup.slices import Condition, ConditionType, Slice
from studio.ui.review.condition_row import ConditionRow, first_condition
from studio.ui.state.review import Review
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.dialogs import ask_text, taken
from studio.ui.widgets.fields import Dropdown
from studio.ui.widgets.focus import tab_after
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import GAP, STRETCH, Card, column, refill, row

MOST_CONDITIONS = 8


class SliceEditor(Card):
    def __init__(self, review: Review) -> None:
        super().__init__()
        self._document, self._review = review.document, review
        self._built_for: object = None
        self._rows: list[ConditionRow] = []
        self._list = column(spacing=4)
        self._lead = label(look="strong")
        self._all_or_any = Dropdown("Conditions to meet", lambda one: self._change(any=one))
        self._add = Button("Add a condition", icon="plus", look="link")
        menu = self._add.with_menu()
        self._kinds = {
            kind: menu.addAction(each.title, partial(self._append, kind))
            for kind, each in CONDITIONS.items()
        }
        self._save = Button("", self._ask_name, look="link")
        self._clear = Button("", self._discard, look="link")
        top = row(self._lead, self._all_or_any, self._add, STRETCH, self._save, self._clear)
        self.setLayout(column(top, self._list, spacing=4, margin=(GAP, 6, GAP, 6)))
        self.hide()

    def display(self, chosen: Slice, figures: Figures) -> None:
        conditions = chosen.conditions
        leads = {0: "Narrow every figure down to some of the cases:", 1: "Show the cases where"}
        self._lead.setText(leads.get(len(conditions), "Show the cases that meet"))
        self._all_or_any.display([(False, "all of these"), (True, "any of these")], chosen.any)
        self._all_or_any.setVisible(len(conditions) > 1)
        self._add.setEnabled(len(conditions) < MOST_CONDITIONS)
        for kind, action in self._kinds.items():
            action.setVisible(first_condition(kind, figures) is not None)
        self._save.set_text("Rename…" if chosen.name else "Save this filter…")
        self._clear.set_text("Delete this filter" if chosen.name else "Clear")
        for button in (self._save, self._clear):
            button.setVisible(bool(conditions or chosen.name))
        shape = (chosen.id, [each.kind for each in conditions])
        if shape != self._built_for:
            self._built_for = shape
            self._rows = [
                ConditionRow(c.kind, partial(self._put, at)) for at, c in enumerate(conditions)
            ]
            refill(self._list, *self._rows)
            tab_after(self._add, self._rows)
        for each, condition in zip(self._rows, conditions, strict=True):
            each.display(condition, figures)

    def _change(self, **changes: Any) -> None:
        shown = self._review.slice
        own_id = new_id() if shown.id == NORMALISED.id else shown.id  # Keep the built-in slice.
        self._review.change_slice(replace(shown, id=own_id, **changes))

    def _append(self, kind: ConditionType) -> None:
        figures = self._review.now.figures
        if figures and (condition := first_condition(kind, figures)):
            self._change(conditions=(*self._review.slice.conditions, condition))
            self._rows[-1].begin()

    def _put(self, at: int, condition: Condition | None) -> None:
        old = self._review.slice.conditions
        self._change(conditions=(*old[:at], *filter(None, [condition]), *old[at + 1 :]))

    def _ask_name(self) -> None:
        ask_text(
            self,
            "Name this filter",
            "It is kept with the task, and works on every run.",
            lambda name: self._change(name=name),
            text=self._review.slice.name or self._review.slice_description[:60],
            accept="Save",
            objection=taken([each.name for each in self._document.scenario.slices]),
        )

    def _discard(self) -> None:
        if self._review.slice.name:
            self._review.delete_slice()
        else:
            self._review.change_slice(Slice())
