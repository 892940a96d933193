"""How a multiple-choice scenario is put to the models, and which metric counts."""

from dataclasses import replace
from functools import partial
from typing import Any

from studio.core.setup.answer_format import Method
from studio.core.setup.recipe import WeightedMetric
from studio.kinds.multiple_choice.methods import (
    METHODS,
    fitting_metrics,
    leaderboard_differences,
    with_method,
    with_options,
)
from studio.scoring.metrics import METRICS
from studio.ui.state.document import Document
from studio.ui.widgets.buttons import TileButton
from studio.ui.widgets.fields import CheckBox, Dropdown, explained
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import (
    GAP,
    NEAR,
    STRETCH,
    Card,
    framed,
    heading,
    row,
    rule,
)
from studio.ui.widgets.notices import Notice

_ICONS = {
    "ask": "message-text-outline",
    "letter": "alpha-b-box-outline",
    "likelihood": "scale-balance",
}


class ChoiceMethodCard(Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._methods: dict[Method, TileButton] = {}
        for name, words in METHODS.items():
            self._methods[name] = TileButton(
                words.title, words.explanation, _ICONS[name], partial(self._choose_method, name)
            )
            self._methods[name].setCheckable(True)
            self._methods[name].setFixedHeight(3 * self.fontMetrics().height() + 2 * GAP + 4)
        self._show = CheckBox("List the choices in the question", lambda on: self._change(show=on))
        self._shuffle = CheckBox("Shuffle the choices", lambda on: self._change(shuffle=on))
        about = "Then their letters are weighed. Otherwise each choice's own words are."
        self._showing = framed(explained(self._show, about))
        about = (
            "So that a model gains nothing by favouring a letter. Every model gets the same order."
        )
        self._shuffling = framed(explained(self._shuffle, about))
        self._metric = Dropdown("What counts", self._choose_metric)
        self._about_metric = label(look="small", wrap=True)
        self._notice = Notice()
        self.set_parts(
            heading(
                "How the model's choice is found", "Scores of different methods cannot be compared."
            ),
            *self._methods.values(),
            self._notice,
            self._showing,
            self._shuffling,
            rule(),
            row(label("What counts", "strong"), STRETCH, self._metric),
            self._about_metric,
            spacing=NEAR,
        )

    def display(self) -> None:
        scenario = self._document.scenario
        options = scenario.answer.multiple_choice
        for name, tile in self._methods.items():
            tile.setChecked(name == options.method)
        self._show.setChecked(options.show)
        self._shuffle.setChecked(options.shuffle)
        self._showing.setVisible(options.method == "likelihood")
        self._shuffling.setVisible(options.shows_choices)
        shares = scenario.recipe.shares
        main = max(shares, key=shares.__getitem__, default="acc")
        self._metric.display(
            ((name, METRICS[name].full_title) for name in fitting_metrics(options.method)), main
        )
        self._about_metric.setText(METRICS[main].explanation)
        self._notice.say(leaderboard_differences(scenario), "warning")

    def _choose_method(self, method: Method) -> None:
        self._document.edit_scenario("change method", with_method(self._document.scenario, method))
        self.display()  # Clicking the selected button unchecks it, so check it again.

    def _change(self, **changes: Any) -> None:
        scenario = self._document.scenario
        self._document.edit_scenario(
            "change method",
            with_options(scenario, replace(scenario.answer.multiple_choice, **changes)),
        )

    def _choose_metric(self, name: str) -> None:
        scenario = self._document.scenario
        names = dict.fromkeys([name, *(entry.metric for entry in scenario.recipe.metrics)])
        metrics = tuple(WeightedMetric(each, float(each == name)) for each in names)
        self._document.edit_recipe("change measure", replace(scenario.recipe, metrics=metrics))
