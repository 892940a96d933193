"""How a scenario's answers are turned into scores."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from typing import Any

from studio.core.errors import InputError
from studio.core.formatting import unused_name
from studio.core.limits import MAX_CHECKS, require_at_most, require_between


@dataclass(frozen=True, slots=True)
class MetricOptions:
    """What a check or a judge is told. Each metric reads only some. Texts may hold variables."""

    any: tuple[str, ...] = ()
    all: tuple[str, ...] = ()
    none: tuple[str, ...] = ()
    match_case: bool = False
    whole_words: bool = False
    min: int | None = None
    max: int | None = None
    value: str = ""  # empty: the expected answer's
    tolerance: float = 0
    percent: bool = False
    anywhere: bool = False
    fields: tuple[tuple[str, str], ...] = ()  # names and values; empty: the expected answer's
    pattern: str = ""
    reverse: bool = False
    rubric: str = ""
    json_schema: str = ""

    @property
    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((each, getattr(self, each.name)) for each in fields(self))
        return {each.name: value for each, value in values if value != each.default}

    def mapped(self, change: Callable[[str], str]) -> "MetricOptions":
        """Apply `change` to every text. A text that becomes empty is dropped from its list."""
        lists: dict[str, Any] = {
            name: tuple(filter(None, map(change, getattr(self, name))))
            for name in ("any", "all", "none")
        }
        return replace(
            self,
            value=change(self.value),
            fields=tuple((change(name), change(value)) for name, value in self.fields),
            pattern=change(self.pattern),
            rubric=change(self.rubric),
            **lists,
        )


@dataclass(frozen=True, slots=True)
class WeightedMetric:
    metric: str
    weight: float = 1.0
    must_pass: bool = False  # or else the answer scores 0
    options: MetricOptions = MetricOptions()
    rule: str = ""  # the user's own words for what it checks
    passes_from: float | None = None  # if it must pass; None leaves that to the metric

    def __post_init__(self) -> None:
        require_between(f"The weight of {self.metric}", self.weight, 0, 1_000_000)
        require_between(f"The level that {self.metric} passes from", self.passes_from or 0, 0, 1)

    @property
    def counts(self) -> bool:
        return self.must_pass or self.weight > 0


def named(entries: Iterable[WeightedMetric]) -> dict[str, WeightedMetric]:
    """Key the entries by the names that exports and slices use: `contains`, `contains 2`."""
    found: dict[str, WeightedMetric] = {}
    for entry in entries:
        found[unused_name(entry.metric, found)] = entry
    return found


@dataclass(frozen=True, slots=True)
class Recipe:
    """How answers are scored: clean-up steps, weighted metrics and checks, and a pass mark."""

    metrics: tuple[WeightedMetric, ...]
    cleanup: tuple[str, ...] = ()
    threshold: float = 0.8
    encoder: str = "roberta-large"
    # The raw BERTScore values that are stretched to 0 and to 1.
    bounds: tuple[float, float] = (0.75, 0.95)
    judge: str = ""  # the spec of the model that grades by rubrics

    def __post_init__(self) -> None:
        require_between("The pass mark (threshold)", self.threshold, 0, 1)
        require_at_most("The scoring", len(self.metrics), MAX_CHECKS, "measures and checks")
        if not 0 <= self.bounds[0] < self.bounds[1] <= 1:
            raise InputError("The bounds must be a lower and a higher number between 0 and 1.")

    @property
    def entries(self) -> dict[str, WeightedMetric]:
        return named(self.metrics)

    @property
    def rules(self) -> tuple[WeightedMetric, ...]:
        """The entries that stand for a rule in the user's own words."""
        return tuple(entry for entry in self.metrics if entry.rule)

    @property
    def shares(self) -> dict[str, float]:
        """The part of the score that each entry with a weight stands for; they sum to 1."""
        total = sum(entry.weight for entry in self.metrics)
        return {name: e.weight / total for name, e in self.entries.items() if e.weight}
