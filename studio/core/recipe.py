"""How a scenario's answers are turned into scores."""

from dataclasses import dataclass

from studio.core.errors import InputError
from studio.core.limits import require_between


@dataclass(frozen=True, slots=True)
class WeightedMetric:
    metric: str
    weight: float = 1.0

    def __post_init__(self) -> None:
        require_between(f"The weight of {self.metric}", self.weight, 0, 1_000_000)


@dataclass(frozen=True, slots=True)
class Recipe:
    metrics: tuple[WeightedMetric, ...]
    cleanup: tuple[str, ...] = ()
    threshold: float = 0.8
    encoder: str = "roberta-large"
    # The raw BERTScore values that are stretched to 0 and to 1.
    bounds: tuple[float, float] = (0.75, 0.95)

    def __post_init__(self) -> None:
        require_between("The threshold", self.threshold, 0, 1)
        if not 0 <= self.bounds[0] < self.bounds[1] <= 1:
            raise InputError("The bounds must be a lower and a higher number between 0 and 1.")

    @property
    def shares(self) -> dict[str, float]:
        """The part of the score that each metric with a weight stands for; they sum to 1."""
        total = sum(entry.weight for entry in self.metrics)
        return {entry.metric: entry.weight / total for entry in self.metrics if entry.weight}
