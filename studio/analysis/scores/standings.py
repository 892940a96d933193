"""How each model did with each prompt: repeats average into cases, cases into a score."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from studio.analysis.scores.run_data import ScenarioData
from studio.analysis.scores.score_format import Tally, has_only_rules, score_format
from studio.analysis.statistics import Mask, interval
from studio.core.runs.answer import Status
from studio.core.setup.recipe import Recipe
from studio.core.setup.tools import TOOL_CALL
from studio.scoring.reading_facts import (
    ACCEPTED,
    EMPTY_REPLY,
    LETTERS_MISSING,
    MISTAKES,
    OFF_SCHEMA,
    UNREADABLE,
)
from studio.scoring.scores import Floats, answer_passes, weighted_scores
from studio.store.columns import STATUSES

ANSWERED = np.array([not status.failed for status in STATUSES])


def mean_passes(mean: ArrayLike, threshold: float, answers_passed: ArrayLike) -> Mask:
    """Test means against the threshold. If every answer failed, even a threshold of 0 is not
    met."""
    return np.asarray((np.asarray(mean, dtype=float) >= threshold) & np.greater(answers_passed, 0))


@dataclass(frozen=True, slots=True)
class Standing:
    """One entrant's overall score, with its interval and the counts of its answers.

    Its `missing` cases count as failures, or a model could win by not answering the hard ones.
    """

    entrant: int
    score: float | None
    interval: tuple[float, float] | None
    cases: int  # those with a scored answer
    scored: int
    passed: int
    statuses: dict[Status, int]
    truncated: int
    unreadable: int
    off_schema: int
    letters_missing: int
    failed_must_pass: int
    unscored: int  # answers that did not fail, and have no score
    missing: int  # cases that should have a score, and have none
    score_without_missing: float | None
    interval_without_missing: tuple[float, float] | None

    def reaches(self, threshold: float) -> bool:
        return self.score is not None and bool(mean_passes(self.score, threshold, self.passed))


class Scores:
    """A scenario's scores under one recipe, which need not be the run's. Tables have a row for each
    entrant and a column for each case, with NaN where nothing is scored."""

    def __init__(self, data: ScenarioData, recipe: Recipe | None = None) -> None:
        self.data, self.recipe = data, recipe or data.scenario.recipe
        columns = data.columns
        self.format = score_format(data.scenario, self.recipe)
        self.only_rules = has_only_rules(data.scenario, self.recipe)
        self._of_metrics: dict[str, Floats] = {}
        self._of_facts: dict[str, Floats] = {}
        self.values, scores, self.failed_must_pass = weighted_scores(
            columns.values, self.recipe, data.checked, columns.case
        )
        self.of_answers = np.broadcast_to(scores, columns.case.shape)
        empty = columns.status == STATUSES.index(Status.EMPTY)
        self.passing = answer_passes(
            self.of_answers,
            self.recipe.threshold,
            empty=empty,
            failed_must_pass=self.failed_must_pass,
        )
        self.passed = data.totals(self.passing)
        self.repeats = data.totals(~np.isnan(self.of_answers))
        self.of_cases = self.by_case(self.of_answers)

    @property
    def awaits_ratings(self) -> bool:
        """Whether ratings are part of the score, so that answers have none until they are rated."""
        rating = self.recipe.entries.get("rating")
        return bool(rating and rating.counts)

    @cached_property
    def _scorable(self) -> Mask:
        found = np.asarray((self.repeats > 0).any(axis=0))
        found[~found] = [self.data.can_be_scored(at) for at in np.flatnonzero(~found).tolist()]
        return found

    @cached_property
    def missing(self) -> Mask:
        """Mark, by entrant and case, where a finished run should have a score and has none."""
        if not self.data.run.frozen.run.finished:
            return np.zeros(self.data.shape, dtype=bool)
        missing: Mask = (self.repeats == 0) & self._scorable
        if self.awaits_ratings:
            missing &= self.data.totals(ANSWERED[self.data.columns.status]) == 0
        return missing

    @cached_property
    def unscored_answers(self) -> int:
        """Count the answers that did not fail, and that scoring should have given a score."""
        columns = self.data.columns
        lacking = np.isnan(self.of_answers) & ANSWERED[columns.status]
        return int(self._scorable[columns.case[lacking]].sum())

    def of_metric(self, name: str) -> Floats:
        if name not in self._of_metrics:
            counted = np.where(np.isnan(self.of_answers), np.nan, self.values[name])
            self._of_metrics[name] = self.by_case(counted)
        return self._of_metrics[name]

    def fact(self, name: str) -> Floats:
        """A stored value that is no entry of the recipe, for each answer that has a score."""
        stored = self.data.columns.values
        values = stored.get(name, np.nan)
        if name == EMPTY_REPLY:
            made = sum(stored.get(each, np.nan) for each in MISTAKES)
            wrong = (stored.get(TOOL_CALL, np.nan) == 0) & (self.of_answers < 1)
            values = np.where(np.isnan(made), np.nan, wrong & (made == 0))
        return np.where(np.isnan(self.of_answers), np.nan, values)

    def of_fact(self, name: str) -> Floats:
        if name not in self._of_facts:
            self._of_facts[name] = self.by_case(self.fact(name))
        return self._of_facts[name]

    def tally(self, entrant: int, cases: Mask, fact: str = "") -> Tally | None:
        """Count the entrant's answers to these cases whose score, or else whose `fact`, is 1."""
        span, columns = self.data.spans[entrant], self.data.columns
        values = (self.fact(fact) if fact else self.of_answers)[span]
        counted = cases[columns.case[span]] & ~np.isnan(values)
        if not counted.any():
            return None
        repeated = np.bincount(columns.case[span][counted]).max() > 1
        return Tally(int((values[counted] == 1).sum()), int(counted.sum()), bool(repeated))

    def mean(self, by_case: Floats) -> float | None:
        counted = ~np.isnan(by_case)
        if not counted.any():
            return None
        return round(float(np.average(by_case[counted], weights=self.data.weights(counted))), 12)

    def standing(self, entrant: int, chosen: Mask) -> Standing:
        columns, span = self.data.columns, self.data.spans[entrant]
        counted = chosen & (self.repeats[entrant] > 0)
        own = chosen[columns.case[span]]
        statuses = np.bincount(columns.status[span][own], minlength=len(STATUSES))
        accepted, unreadable, off_schema, letters_missing = (
            own & (columns.values[flag][span] > 0) if flag in columns.values else np.zeros_like(own)
            for flag in (ACCEPTED, UNREADABLE, OFF_SCHEMA, LETTERS_MISSING)
        )
        missing = chosen & self.missing[entrant]
        overall = without_missing = self._estimate(entrant, counted)
        if missing.any() and counted.any():
            overall = self._estimate(entrant, counted | missing)
        return Standing(
            entrant,
            *overall,
            cases=int(counted.sum()),
            scored=int(self.repeats[entrant, counted].sum()),
            passed=int(self.passed[entrant, counted].sum()),
            statuses={status: int(n) for status, n in zip(STATUSES, statuses, strict=True) if n},
            truncated=int(np.count_nonzero(columns.truncated[span] & own)),
            unreadable=int((unreadable & ~accepted).sum()),
            off_schema=int(off_schema.sum()),
            letters_missing=int(letters_missing.sum()),
            failed_must_pass=int(np.count_nonzero(self.failed_must_pass[span] & own))
            if self.failed_must_pass.ndim
            else 0,
            unscored=int(statuses[ANSWERED].sum() - self.repeats[entrant, counted].sum()),
            missing=int(missing.sum()),
            score_without_missing=without_missing[0],
            interval_without_missing=without_missing[1],
        )

    def _estimate(
        self, entrant: int, counted: Mask
    ) -> tuple[float | None, tuple[float, float] | None]:
        """Return the mean of the counted cases and its interval. A case without a score is 0."""
        scores, data = np.nan_to_num(self.of_cases[entrant]), self.data
        likely = interval(scores[counted], data.weights(counted), data.units(counted))
        return self.mean(np.where(counted, scores, np.nan)), likely

    def by_case(self, by_answer: Floats) -> Floats:
        known = ~np.isnan(by_answer)
        weights = self.data.answer_weights(known)
        counts = self.data.totals(weights)
        sums = self.data.totals(np.where(known, by_answer * weights, 0))
        return np.round(sums / np.where(counts, counts, np.nan), 12)
