"""Setting up one check, or a judge's rubric."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu, QWidget

from studio.core.errors import InputError
from studio.core.formatting import quoted
from studio.core.prompts.template import placeholder
from studio.core.setup.project import Case
from studio.core.setup.recipe import Recipe, WeightedMetric
from studio.scoring.metrics import METRICS
from studio.scoring.recipe_entries import check_inputs
from studio.scoring.recipes import checked_entries
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.fields import CheckBox, Dropdown, LineField, NumberField
from studio.ui.widgets.labels import label, literal, tip
from studio.ui.widgets.layout import STRETCH, Part, column, row, rule
from studio.ui.widgets.text import TextField

_TITLES = {
    "any": "At least one of these",
    "all": "All of these",
    "none": "None of these",
    "match_case": "Capital letters must match",
    "whole_words": "Whole words only: “no” is not found in “know”",
    "min": "At least",
    "max": "At most",
    "value": "The right number",
    "tolerance": "It may be off by",
    "percent": "That is in percent",
    "anywhere": "Other text may stand around it",
    "fields": "Fields",
    "pattern": "Pattern (a regular expression)",
    "reverse": "The opposite: the answer must not",
    "rubric": "What the judge looks for",
    "json_schema": "A JSON schema that it must fit",
}
_HINTS = {
    "value": "Leave empty to take it from each case's expected answer",
    "fields": "One a line, as in: team = billing\n"
    "A name alone, or nothing at all, compares with the expected answer",
    "rubric": "It is polite, and promises nothing that the customer did not ask for.",
    "json_schema": "Leave empty to accept any JSON",
}
PATTERNS = {
    r"\b\d{4}-\d{2}-\d{2}\b": "A date such as 2030-01-31",
    r"\b\d{1,2}:\d{2}\b": "A time such as 14:30",
    r"[\w.+-]+@[\w-]+\.\w+": "An e-mail address",
    r"https?://\S+": "A web address",
    r"\d": "Any digit",
    r"^\p{Ll}+(\p{Lu}[\p{Ll}\d]*)*$": "Nothing but a name such as getUser",
    r"(?m)^\s*([-*•]|\d+[.)])\s": "A list with bullets or numbers",
}
_COUNTING = {
    (True, False): "It must pass, or the answer scores 0",
    (False, True): "It counts towards the score",
    (True, True): "It must pass, and counts towards the score",
}


def fill_menu(menu: QMenu, names: Sequence[str], choose: Callable[[str], object]) -> None:
    menu.setToolTipsVisible(True)
    for name in names:
        metric = METRICS[name]
        title = f"{metric.title}…" if metric.options else metric.full_title
        menu.addAction(literal(title), partial(choose, name)).setToolTip(tip(metric.explanation))


def new_entry(name: str, weight: float) -> WeightedMetric:
    """A new check starts as must-pass, and any other metric starts with a weight."""
    gate = METRICS[name].category in ("check", "inference")
    return WeightedMetric(name, 0 if gate else weight, gate)


class MetricDialog(Dialog):
    """Edits one check or rubric. `others` are the remaining entries; `case` is for trying it."""

    def __init__(
        self,
        parent: QWidget,
        entry: WeightedMetric,
        others: tuple[WeightedMetric, ...],
        recipe: Recipe,
        case: Case,
        save: Callable[[WeightedMetric], object],
        *,
        own: bool = False,
    ) -> None:
        metric = METRICS[entry.metric]
        super().__init__(parent, metric.title, 560)
        self._entry, self._others, self._case, self._own = entry, others, case, own
        self._recipe = recipe
        self._weight = entry.weight or (1 if own else 0.25)
        self._fields: list[QWidget] = []
        self._fault = label(look="small", wrap=True)
        self._sample = LineField("An answer to try it on", lambda _: self._draw(), "Type an answer")
        self._outcome = label(look="strong", wrap=True)
        counting = Dropdown("How it counts", self._set_counting)
        counting.display(
            _COUNTING.items(), (entry.must_pass, entry.weight > 0 or not entry.must_pass)
        )
        self._weight_field = NumberField("Weight", 0.01, 100, 0.25, self._set_weight)
        self._weight_field.display(self._weight)
        self._weight_field.setToolTip(
            tip("How much it counts. The parts of a score usually add up to 1.")
        )

        parts = [self._field(name) for name in metric.options]
        if case.values and set(metric.options) & {"any", "rubric", "value", "fields"}:
            variable = placeholder(next(iter(case.values)))
            parts.append(label(f"{variable} stands for each case's own value.", "small", wrap=True))
        parts.append(row(counting, self._weight_field, grow=0))
        if metric.check:
            trying = f"Try it, as an answer to {quoted([case.name])}" if case.name else "Try it"
            parts += [
                rule(),
                column(label(trying, "caption"), self._sample, self._outcome, spacing=4),
            ]
        self.accepted.connect(lambda: save(self._entry))
        about = f"For your rule “{entry.rule}”." if entry.rule else metric.explanation
        self.present([*parts, STRETCH, self._fault], "Save", about=about)
        self._draw()
        [*self._fields, counting][0].setFocus()

    def _field(self, name: str) -> Part:
        value = getattr(self._entry.options, name)
        title, store = _TITLES[name], partial(self._set, name)
        if name == "tolerance" and self._entry.metric == "one-of":
            title = "Letters that may differ"
        field: QWidget
        if isinstance(value, bool):
            field = tick = CheckBox(title, store)
            tick.setChecked(value)
            part: Part = tick
        elif name in ("min", "max", "tolerance"):
            whole = name != "tolerance"
            if whole:  # 0 stands for no limit
                field = number = NumberField(title, 0, 10**6, 1, lambda n: store(n or None))
            else:
                field = number = NumberField(
                    title, 0, 10**6, 0.1 if self._entry.metric == "number" else 1, store
                )
            number.setSpecialValueText("any" if whole else "")
            number.display(value or 0)
            part = row(label(title), STRETCH, number)
        else:
            field = self._text_field(name, value)
            ready = (
                [self._patterns(field)]
                if name == "pattern" and isinstance(field, LineField)
                else []
            )
            part = column(*ready, label(title, "caption"), field, spacing=4)
        self._fields.append(field)
        return part

    def _text_field(self, name: str, value: Any) -> QWidget:
        title, hint, store = _TITLES[name], _HINTS.get(name, "One a line"), partial(self._set, name)
        field: LineField | TextField
        if name in ("value", "pattern"):
            field = LineField(title, store, _HINTS.get(name, ""))
        elif name in ("rubric", "json_schema"):
            field = TextField(title, store, hint, lines=4)
        elif name == "fields":
            field = TextField(title, lambda text: store(_pairs(text)), hint, lines=3)
            value = "\n".join(" = ".join(filter(None, pair)) for pair in value)
        else:
            field = TextField(title, lambda text: store(_lines(text)), hint, lines=2)
            value = "\n".join(value)
        field.display(value)
        return field

    def _patterns(self, field: LineField) -> Dropdown:
        choice = Dropdown("Ready-made pattern", field.setText)
        choice.setPlaceholderText("Choose a ready-made pattern, or write your own below")
        choice.display(PATTERNS.items(), self._entry.options.pattern)
        field.textChanged.connect(choice.select)
        return choice

    def _set(self, name: str, value: Any) -> None:
        self._entry = replace(self._entry, options=replace(self._entry.options, **{name: value}))
        self._draw()

    def _set_counting(self, how: tuple[bool, bool]) -> None:
        self._entry = replace(self._entry, must_pass=how[0], weight=self._weight * how[1])
        self._draw()

    def _set_weight(self, weight: float) -> None:
        self._weight, self._entry = weight, replace(self._entry, weight=weight)

    def _draw(self) -> None:
        self._weight_field.setVisible(self._own and self._entry.weight > 0)
        fault = outcome = ""
        try:
            checked_entries((*self._others, self._entry))
        except InputError as error:
            fault = str(error)
        check, text = METRICS[self._entry.metric].check, self._sample.text().strip()
        if check and text and not fault:
            answer, options, expected = check_inputs(self._entry, self._recipe, self._case, text)
            value, reason = (
                check(answer, options, expected) if answer else (0.0, "The answer is empty.")
            )
            result = "No score" if value is None else "Passes" if value == 1 else "Fails"
            outcome = f"{result}. {reason}"
        self._fault.setText(fault)
        self._outcome.setText(outcome)
        self.accept_button.setEnabled(not fault)


def _lines(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))


def _pairs(text: str) -> tuple[tuple[str, str], ...]:
    parts = (line.partition("=") for line in _lines(text))
    return tuple({name.strip(): value.strip() for name, _, value in parts}.items())
