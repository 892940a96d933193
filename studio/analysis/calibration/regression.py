"""Non-negative weights and a threshold that sort answers as their labels do.

A logistic regression that expects one label in ten to be wrong, and that leans towards the
recipe as it is, so that a few labels move it only a little. docs/trials.md has the figures.
"""

from typing import NamedTuple

import numpy as np

from studio.analysis.statistics import Mask
from studio.scoring.scores import Floats

LABEL_NOISE = 0.1
_STEEPNESS = 30  # log-odds per unit of score
_PULL_ON_WEIGHTS, _PULL_ON_THRESHOLD = 0.04, 0.01


class DecisionRule(NamedTuple):
    weights: Floats  # they sum to 1
    threshold: float


class TrainingSet(NamedTuple):
    """Metric values and labels, with one row for each answer or pair of answers."""

    values: Floats  # a column for each metric; a pair has the first answer's minus the second's
    right: Mask  # it should pass; of a pair, the first should score higher
    paired: Mask
    settled: Floats  # 0 or 1 where a must-pass check decides whatever the weights, else NaN

    def only(self, rows: Mask) -> "TrainingSet":
        return TrainingSet(
            self.values[rows], self.right[rows], self.paired[rows], self.settled[rows]
        )

    def outcomes(self, rule: DecisionRule) -> Mask:
        scores = np.round(self.values @ rule.weights, 9)
        by_score = np.where(self.paired, scores > 0, scores >= rule.threshold)
        return np.where(np.isnan(self.settled), by_score, self.settled > 0)


def fitted(labelled: TrainingSet, start: DecisionRule) -> DecisionRule:
    """Fit a rule, rounded to hundredths because that is what the window shows."""
    open_rows = labelled.only(np.isnan(labelled.settled))
    single = open_rows.only(~open_rows.paired)
    mixed = single.right.any() and not single.right.all()
    rule = _regressed(open_rows, start) if mixed or open_rows.paired.any() else start
    hundredths = np.round(rule.weights * 100)
    weights = hundredths / hundredths.sum()
    if mixed:
        return DecisionRule(weights, float(np.clip(round(rule.threshold, 2), 0.01, 1)))
    if not single.right.any():
        return DecisionRule(weights, start.threshold)
    # Nothing shows how low is too low, so go no lower than nearly all right answers need.
    low = np.quantile(single.values @ weights, 0.05, method="lower")
    return DecisionRule(
        weights, float(np.clip(np.floor(low * 100 - 3) / 100, 0.01, max(0.01, start.threshold)))
    )


def _regressed(rows: TrainingSet, start: DecisionRule) -> DecisionRule:
    from scipy.optimize import minimize
    from scipy.special import expit

    single, sign = ~rows.paired, np.where(rows.right, 1, -1)
    centre = rows.values[single].sum(axis=0) / max(1, single.sum())
    design = np.column_stack([rows.values - np.outer(single, centre), single]) * sign[:, None]
    prior = _STEEPNESS * np.append(start.weights, start.weights @ centre - start.threshold)
    pull = np.append(np.full(len(centre), _PULL_ON_WEIGHTS), _PULL_ON_THRESHOLD)

    def loss(slopes: Floats) -> tuple[float, Floats]:
        sure = expit(design @ slopes)
        likelihood, away = LABEL_NOISE + (1 - 2 * LABEL_NOISE) * sure, slopes - prior
        slope = design.T @ ((1 - 2 * LABEL_NOISE) * sure * (1 - sure) / likelihood)
        return pull @ away**2 / 2 - np.log(likelihood).sum(), pull * away - slope

    # From a gentle slope, where every label still has a say.
    first = np.append(0.3 * prior[:-1], 0)
    bounds = [(0, None)] * len(centre) + [(None, None)]
    *slopes, offset = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds).x
    if (total := sum(slopes)) < 1e-6:
        return start
    weights = np.array(slopes) / total
    return DecisionRule(weights, float(weights @ centre - offset / total))
