"""The recipe's metrics, each with a slider for its weight."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from studio.core.recipe import Recipe, WeightedMetric
from studio.scoring.metrics import METRICS
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.fields import Slider
from studio.ui.widgets.labels import Elided, label, tip
from studio.ui.widgets.layout import GAP, STRETCH, column, refill, row, tab_after

Change = Callable[
    [str, Recipe, str], None
]  # what the step is called, the recipe, what it merges by


class Weights(QWidget):
    def __init__(self, change: Change) -> None:
        super().__init__()
        self._change = change
        self._recipe = Recipe(())
        self._rows: dict[str, _Row] = {}
        self._list = column(spacing=GAP)
        self._add_button = add = Button("Add a metric", icon="plus")
        self._menu = add.with_menu()
        self._menu.setToolTipsVisible(True)
        self._menu.aboutToShow.connect(self._list_unused)
        self.setLayout(column(self._list, row(add, STRETCH), spacing=GAP))

    def display(self, recipe: Recipe) -> None:
        self._recipe = recipe
        weights = self._slider_weights()
        if list(weights) != list(self._rows):
            self._rows = {
                name: _Row(name, partial(self._weigh, name), partial(self._remove, name))
                for name in weights
            }
            refill(self._list, *self._rows.values())
            tab_after(self._add_button, self._rows.values())
        for name, each in self._rows.items():
            each.slider.display(weights[name])
            each.share.setText(f"{recipe.shares.get(name, 0):.0%}")

    def _slider_weights(self) -> dict[str, float]:
        """Project text may hold weights above 1; only their proportions matter."""
        scale = max([1.0, *(entry.weight for entry in self._recipe.metrics)])
        return {entry.metric: entry.weight / scale for entry in self._recipe.metrics}

    def _store(self, text: str, weights: dict[str, float], merge: str = "") -> None:
        metrics = tuple(WeightedMetric(name, weight) for name, weight in weights.items())
        self._change(text, replace(self._recipe, metrics=metrics), merge)

    def _weigh(self, name: str, weight: float) -> None:
        self._store("change weight", self._slider_weights() | {name: weight}, name)

    def _remove(self, name: str) -> None:
        self._store("remove metric", {n: w for n, w in self._slider_weights().items() if n != name})

    def _add(self, name: str) -> None:
        self._store("add metric", self._slider_weights() | {name: 0.25})

    def _list_unused(self) -> None:
        self._menu.clear()
        for name, metric in METRICS.items():
            if name not in self._rows and metric.kind != "choice":
                action = self._menu.addAction(metric.full_title, partial(self._add, name))
                action.setToolTip(tip(metric.explanation))


class _Row(QWidget):
    def __init__(
        self, name: str, weigh: Callable[[float], None], remove: Callable[[], None]
    ) -> None:
        super().__init__()
        metric = METRICS[name]
        self.slider = Slider(f"Weight of {metric.title}", weigh)
        self.slider.setFixedWidth(150)
        self.share = label(look="strong")
        self.share.setFixedWidth(self.fontMetrics().horizontalAdvance("100%") + 8)
        self.share.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        title = row(label(metric.title, "strong"), Elided(metric.technical_name, "small"), grow=1)
        words = column(title, label(metric.explanation, "small", wrap=True), spacing=1)
        drop = Button(f"Remove {metric.title}", remove, icon="close", look="icon")
        self.setLayout(row(words, 4, self.slider, self.share, drop, grow=0))
