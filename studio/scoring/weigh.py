"""From stored values to scores. Works on one answer or on columns of many; unknown is NaN."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from studio.core.answer import Measurement
from studio.core.recipe import Recipe
from studio.scoring.metrics import METRICS

Floats = NDArray[np.float64]


def metric_values(stored: Mapping[str, ArrayLike], recipe: Recipe) -> dict[str, Floats]:
    low, high = recipe.bounds
    values = {}
    for entry in recipe.metrics:
        value = np.asarray(stored.get(entry.metric, np.nan), dtype=float)
        if (raw := METRICS[entry.metric].stretched_from) in stored:
            stretched = np.clip((np.asarray(stored[raw], dtype=float) - low) / (high - low), 0, 1)
            # A recording from another tool may hold only the stretched value.
            value = np.where(np.isnan(stretched), value, stretched)
        values[entry.metric] = value
    return values


def weighted_score(values: Mapping[str, Floats], recipe: Recipe) -> Floats:
    terms = [values[metric] * share for metric, share in recipe.shares.items()]
    # Rounding lets 0.45 + 0.35 reach a threshold of 0.8, and a perfect answer score exactly 1.
    return np.round(sum(terms, np.asarray(0.0 if terms else np.nan)), 12)


@dataclass(frozen=True, slots=True)
class Score:
    metrics: dict[str, float | None]
    total: float | None


def score_of(measurement: Measurement | None, recipe: Recipe) -> Score:
    if measurement is None:
        return Score({}, None)
    values = metric_values(measurement.values, recipe)
    metrics = {metric: known(value) for metric, value in values.items()}
    return Score(metrics, known(weighted_score(values, recipe)))


def known(value: Floats | float) -> float | None:
    return None if np.isnan(value) else float(value)
