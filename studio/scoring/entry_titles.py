"""An entry of a recipe, as the user reads it."""

import re
from collections.abc import Callable

from studio.core.formatting import count, quoted, shortened, when
from studio.core.setup.recipe import MetricOptions, Recipe, WeightedMetric
from studio.scoring import text_features
from studio.scoring.metrics import METRICS


def _contains(o: MetricOptions) -> str:
    parts = [
        when(o.any, f"contains {quoted(o.any, 'or')}"),
        when(o.all, f"contains {quoted(o.all)}"),
        when(o.none, f"does not contain {quoted(o.none, 'or')}"),
    ]
    text = ", ".join(filter(None, parts))
    return text[:1].upper() + text[1:]


def _length(o: MetricOptions, unit: str) -> str:
    if o.max is None:
        return f"At least {count(o.min or 0, unit)}"
    if o.min == o.max:
        return f"Exactly {count(o.max, unit)}"
    return f"{o.min:,} to {count(o.max, unit)}" if o.min else f"At most {count(o.max, unit)}"


def _pattern(o: MetricOptions) -> str:
    if name := text_features.NAMES.get(o.pattern):
        return f"Has {when(o.reverse, 'no ')}{name}"
    return f"{'Does not fit' if o.reverse else 'Fits'} the pattern {quoted([o.pattern])}"


def _number(o: MetricOptions) -> str:
    within = when(o.tolerance, f", give or take {o.tolerance:g}{when(o.percent, '%')}")
    return (f"The number {shortened(o.value, 30)}" if o.value else "The expected number") + within


def _valid_json(o: MetricOptions) -> str:
    if o.json_schema:
        exact = re.fullmatch(r'\{"const": (.*)\}', o.json_schema)
        what = f"the JSON {quoted([exact[1]])}" if exact else "JSON that fits the schema"
        verbs = ("Holds", "Does not hold") if o.anywhere else ("Is", "Is not")
        return f"{verbs[o.reverse]} {what}"
    if o.anywhere:
        return "Holds no JSON" if o.reverse else "Holds JSON"
    return "Not JSON" if o.reverse else "Valid JSON"


_TITLES: dict[str, Callable[[MetricOptions], str]] = {
    "contains": _contains,
    "starts-with": lambda o: (
        f"{'Does not start' if o.reverse else 'Starts'} with {quoted(o.any, 'or')}"
    ),
    "one-of": lambda o: (
        f"Is {when(o.reverse, 'not ')}{quoted(o.any, 'or')}"
        + when(o.tolerance, f", give or take {count(int(o.tolerance), 'letter')}")
    ),
    "length": lambda o: _length(o, "word"),
    "characters": lambda o: _length(o, "character"),
    "number": _number,
    "valid-json": _valid_json,
    "json-fields": lambda o: (
        f"JSON with the right {quoted([name for name, _ in o.fields]) if o.fields else 'fields'}"
    ),
    "pattern": _pattern,
    "judge": lambda o: f"Judge: {quoted([o.rubric])}",
}


def title_of(entry: WeightedMetric) -> str:
    return entry.rule or check_title(entry)


def check_title(entry: WeightedMetric) -> str:
    """What the entry measures, whatever the user calls it."""
    make = _TITLES.get(entry.metric)
    return make(entry.options) if make else METRICS[entry.metric].title


def full_title_of(entry: WeightedMetric) -> str:
    metric = METRICS[entry.metric]
    return title_of(entry) if metric.options or entry.rule else metric.full_title


def explanation_of(entry: WeightedMetric) -> str:
    if entry.rule and entry.metric != "judge":
        return f"Exact check: {check_title(entry)}."
    if entry.rule and entry.rule == entry.options.rubric:
        return "The judge reads each answer and decides."
    if entry.metric == "judge":
        return f"The judge looks for this: {shortened(entry.options.rubric, 600)}"
    return METRICS[entry.metric].explanation


def title_in(recipe: Recipe, name: str) -> str:
    """Return the title of the entry with this name, even if the recipe no longer has it."""
    if entry := recipe.entries.get(name):
        return title_of(entry)
    return METRICS[name].title if name in METRICS else name


def part_in_words(entry: WeightedMetric, share: float) -> str:
    parts = (when(share, f"{share:.0%} of the score"), when(entry.must_pass, "must pass"))
    return ", ".join(filter(None, parts))
