"""A prompt's options for learning from the solved cases, and the others that Improve can set."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from studio.core.limits import MAX_SHOTS
from studio.core.setup.project import Prompt, Scenario
from studio.kinds.registry import kind_of
from studio.operations.improve.ideas import USUAL_EXAMPLES
from studio.ui.widgets.fields import CheckBox, NumberField, explained
from studio.ui.widgets.labels import label
from studio.ui.widgets.layout import STRETCH, column, framed, row


class ExampleOptions(QWidget):
    def __init__(self, store: Callable[[str, Prompt], object]) -> None:
        """`store` takes the name of the edit, and the changed prompt."""
        super().__init__()
        self._store, self._prompt = store, Prompt("", ())
        self._nearest = CheckBox(
            "Show it the most similar solved cases",
            lambda on: self._set_number(USUAL_EXAMPLES if on else 0),
        )
        self._number = NumberField("Number of similar cases", 1, MAX_SHOTS, 1, self._set_number)
        self._labels = CheckBox("Offer only their labels", self._set_labels)
        self._greedy = CheckBox(
            "Always answer without variety",
            lambda on: store("change variety", replace(self._prompt, greedy=on)),
        )
        about = "They go before each question, with their answers. No case is its own example."
        parts = (label("How many"), self._number, 8, self._labels, STRETCH)
        self._details = framed(row(*parts, margin=(24, 0, 0, 0)))
        self._greedy_part = framed(explained(self._greedy, "Whatever the models' settings are."))
        self._nearest_part = framed(explained(self._nearest, about))
        self.setLayout(column(self._nearest_part, self._details, self._greedy_part))

    def display(self, scenario: Scenario, prompt: Prompt) -> None:
        stays = prompt.id == self._prompt.id and not self._greedy_part.isHidden()
        self._prompt = prompt
        self._nearest_part.setVisible(kind_of(scenario).takes_examples)
        self._nearest.setChecked(bool(prompt.nearest_examples))
        self._details.setVisible(prompt.uses_solved_cases and kind_of(scenario).takes_examples)
        self._number.display(prompt.nearest_examples or prompt.nearest_labels)
        self._labels.setChecked(bool(prompt.nearest_labels))
        self._labels.setVisible(kind_of(scenario).offers_labels)
        self._greedy.setChecked(prompt.greedy)
        self._greedy_part.setVisible(prompt.greedy or stays)

    def _set_number(self, number: int) -> None:
        examples = number if self._nearest.isChecked() else 0
        labels = number if self._prompt.nearest_labels else 0
        changed = replace(self._prompt, nearest_examples=examples, nearest_labels=labels)
        self._store("change nearest examples", changed)

    def _set_labels(self, on: bool) -> None:
        number = self._prompt.nearest_examples if on else 0
        self._store("change the labels on offer", replace(self._prompt, nearest_labels=number))
