"""How each model did with each prompt: repeats average into cases, cases into a score."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from studio.analysis.statistics import interval
from studio.core.answer import Status
from studio.core.project import Scenario
from studio.scoring.weigh import Floats, metric_values, weighted_score
from studio.store.runs import STATUSES, Columns


@dataclass(frozen=True, slots=True)
class Standing:
    model: int
    prompt: int
    score: float | None
    interval: tuple[float, float] | None
    cases: int  # those with a scored answer
    case_scores: Floats  # NaN for the others
    metrics: dict[str, float]  # each one's mean, taken as the score's is
    scored: int
    passed: int
    statuses: dict[Status, int]
    truncated: int

    def reaches(self, threshold: float) -> bool:
        """Nothing but empty answers never does, even at a threshold of 0."""
        return self.score is not None and self.score >= threshold and self.passed > 0


def passes(score: float | None, status: Status, threshold: float) -> bool:
    return score is not None and status in (Status.OK, Status.CUT_OFF) and score >= threshold


def case_weights(scenario: Scenario, counted: NDArray[np.bool_]) -> Floats:
    """The weights of the counted cases: equal, or such that the tag's groups are."""
    if not scenario.average_by:
        return np.ones(np.count_nonzero(counted))
    groups = np.array([case.tags.get(scenario.average_by, "") for case in scenario.cases])
    _, group, sizes = np.unique(groups[counted], return_inverse=True, return_counts=True)
    return np.asarray(1 / sizes[group])


def standings(scenario: Scenario, model_count: int, columns: Columns) -> list[Standing]:
    """Model by model, then prompt by prompt. The scenario's recipe need not be the run's."""
    recipe = scenario.recipe
    values = {
        metric: np.broadcast_to(column, columns.case.shape)
        for metric, column in metric_values(columns.values, recipe).items()
    }
    scores = np.broadcast_to(weighted_score(values, recipe), columns.case.shape)
    passing = (scores >= recipe.threshold) & (columns.status != STATUSES.index(Status.EMPTY))

    def standing(model: int, prompt: int) -> Standing:
        own = (columns.model == model) & (columns.prompt == prompt)
        scored = own & ~np.isnan(scores)
        cases = columns.case[scored]
        repeats = np.bincount(cases, minlength=len(scenario.cases))
        counted = repeats > 0
        weights = case_weights(scenario, counted)

        def by_case(column: Floats) -> Floats:
            sums = np.bincount(cases, column[scored], minlength=len(scenario.cases))
            return sums / np.where(counted, repeats, np.nan)

        def mean(column: Floats) -> float:
            return round(float(np.average(by_case(column)[counted], weights=weights)), 12)

        statuses = np.bincount(columns.status[own], minlength=len(STATUSES))
        case_scores = by_case(scores)
        return Standing(
            model,
            prompt,
            score=mean(scores) if counted.any() else None,
            interval=interval(case_scores[counted], weights),
            cases=int(counted.sum()),
            case_scores=case_scores,
            metrics={name: mean(values[name]) for name in recipe.shares if counted.any()},
            scored=len(cases),
            passed=int(passing[own].sum()),
            statuses={status: int(n) for status, n in zip(STATUSES, statuses, strict=True) if n},
            truncated=int(columns.truncated[own].sum()),
        )

    return [standing(m, p) for m in range(model_count) for p in range(len(scenario.prompts))]


def hardest_first(standings: list[Standing]) -> list[int]:
    """The positions of the cases with any score, by their mean over the models and prompts."""
    scores = np.array([standing.case_scores for standing in standings])
    answered = np.flatnonzero(~np.isnan(scores).all(axis=0))
    means = np.nanmean(scores[:, answered], axis=0)
    return [int(position) for position in answered[np.argsort(means, kind="stable")]]
