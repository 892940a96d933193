"""The recipe's entries, each with a slider for its weight."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from studio.core.formatting import count
from studio.core.prompts.rules import with_recipe
from studio.core.setup.project import Case, Scenario
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.kinds.registry import kind_of
from studio.scoring.entry_titles import explanation_of, title_of
from studio.scoring.metrics import METRICS
from studio.scoring.recipes import is_extra
from studio.ui.scoring.metric_dialog import MetricDialog, fill_menu, new_entry
from studio.ui.scoring.rules import edit_rules
from studio.ui.state.document import Document
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import CheckBox, Slider
from studio.ui.widgets.focus import tab_before
from studio.ui.widgets.labels import ElidedLabel, label, tip
from studio.ui.widgets.layout import GAP, STRETCH, add, column, refill, row


class WeightsEditor(QWidget):
    def __init__(self, document: Document, fit: Button) -> None:
        super().__init__()
        self._document = document
        self._entries: list[WeightedMetric] = []
        self._recipe, self._case = Recipe(()), Case("")
        self._rows: list[_MetricRow] = []
        self._own = label(look="note", wrap=True)
        self._list = column(spacing=GAP)
        self._metric = metric = Button("Add a measure", icon="plus")
        check = Button("Add a check", icon="plus")
        self._menu = metric.with_menu()
        self._menu.aboutToShow.connect(self._list_unused)
        checks = check.with_menu()
        checks.addAction("Rules in plain words…", partial(edit_rules, self, document))
        checks.addSeparator()
        fill_menu(checks, [n for n, m in METRICS.items() if m.options], self._add)
        self.setLayout(column(self._list, self._own, row(metric, check, STRETCH, fit), spacing=GAP))

    def display(self, scenario: Scenario) -> None:
        self._recipe = recipe = scenario.recipe
        self._case = next(iter(scenario.cases), Case(""))
        checked = sum(bool(case.checks) for case in scenario.cases)
        self._own.setText(f"{count(checked, 'case')} with checks of their own: see the Cases page.")
        self._own.setVisible(checked > 0)
        # Project text may hold weights above 1; only their proportions matter.
        scale = max([1.0, *(entry.weight for entry in recipe.metrics)])
        self._entries = [replace(entry, weight=entry.weight / scale) for entry in recipe.metrics]
        subjects = [(entry.metric, entry.options, entry.rule) for entry in self._entries]
        if subjects != [each.subject for each in self._rows]:
            self._rows = [
                _MetricRow(
                    entry,
                    partial(self._update, at),
                    partial(self._edit, at),
                    partial(self._remove, at),
                )
                for at, entry in enumerate(self._entries)
            ]
            refill(self._list, *self._rows)
            tab_before(self._metric, self._rows)
        for each, name, entry in zip(self._rows, recipe.entries, self._entries, strict=True):
            each.display(entry, recipe.shares.get(name, 0))

    def _store(self, text: str, at: int, entries: list[WeightedMetric], merge: str = "") -> None:
        """Save the recipe, with the entry at `at` replaced by `entries`."""
        metrics = (*self._entries[:at], *entries, *self._entries[at + 1 :])
        scenario = with_recipe(self._document.scenario, replace(self._recipe, metrics=metrics))
        self._document.edit_scenario(text, scenario, merge=merge)

    def _update(self, at: int, weight: float, must_pass: bool) -> None:
        entry = replace(self._entries[at], weight=weight, must_pass=must_pass)
        moved = must_pass == self._entries[at].must_pass
        self._store("change weight" if moved else "change must-pass", at, [entry], f"{at}{moved}")

    def _remove(self, at: int) -> None:
        self._store("remove measure", at, [])

    def _add(self, name: str) -> None:
        entry = new_entry(name, 0.25 if self._recipe.shares else 1)
        if METRICS[name].options:
            self._edit(len(self._entries), entry)
        else:
            self._store("add measure", len(self._entries), [entry])

    def _edit(self, at: int, new: WeightedMetric | None = None) -> None:
        def save(entry: WeightedMetric) -> None:
            self._store("add check" if new else "change check", at, [entry])

        others = (*self._entries[:at], *self._entries[at + 1 :])
        MetricDialog(self, new or self._entries[at], others, self._recipe, self._case, save)

    def _list_unused(self) -> None:
        self._menu.clear()
        scenario = self._document.scenario
        kind = kind_of(scenario)
        unused = [name for name in kind.metrics(scenario) if not METRICS[name].options]
        if "expected" not in kind.answer_columns:  # there is no text to compare with
            unused = [
                n for n in unused if kind.measures(WeightedMetric(n)) or not METRICS[n].compares
            ]
        fill_menu(
            self._menu, [name for name in unused if name not in self._recipe.entries], self._add
        )


class _MetricRow(QWidget):
    def __init__(
        self,
        entry: WeightedMetric,
        update: Callable[[float, bool], None],
        edit: Callable[[], None],
        remove: Callable[[], None],
    ) -> None:
        super().__init__()
        self.subject, self._entry = (entry.metric, entry.options, entry.rule), entry
        metric, title = METRICS[entry.metric], title_of(entry)
        self._slider = Slider(
            f"Weight of {title}", lambda weight: update(weight, self._entry.must_pass)
        )
        self._slider.setFixedWidth(130)
        self._share = label(look="strong")
        self._share.setFixedWidth(self.fontMetrics().horizontalAdvance("100%") + 8)
        self._share.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._gate = CheckBox("Must pass", lambda on: update(self._entry.weight, on))
        self._gate.setAccessibleName(f"{title} must pass")
        self._gate.setToolTip(tip("An answer that fails this scores 0, whatever else it does."))
        top = row(name := ElidedLabel(title, "strong"))
        if metric.options:
            change = Button("Edit", edit, look="link")
            change.setAccessibleName(f"Edit {title}")
            add(top, change, STRETCH)
        else:
            name.setToolTip(tip(metric.full_title))
            add(top, STRETCH)
        words = column(top, label(explanation_of(entry), "small", wrap=True), spacing=1)
        controls = column(STRETCH, row(self._slider, self._share), self._gate, STRETCH, spacing=2)
        drop = Button(f"Remove {title}", remove, icon="close", look="icon")
        self.setLayout(row(words, 4, controls, drop, grow=0))

    def display(self, entry: WeightedMetric, share: float) -> None:
        self._entry = entry
        self._slider.display(entry.weight)
        self._share.setText(f"{share:.0%}")
        self._gate.setChecked(entry.must_pass)
        self._gate.setVisible(is_extra(entry) or entry.must_pass)
