"""Each entrant's share of acceptable answers, estimated from ratings that were drawn at random."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from math import comb
from typing import NamedTuple

import numpy as np

from studio.analysis.calibration.prediction_powered import prediction_powered
from studio.analysis.calibration.rating_sample import SampledAnswer, distinct_cases
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.score_format import percent
from studio.analysis.scores.standings import ANSWERED, Scores
from studio.analysis.statistics import ALPHA, FEWEST_CASES, NEGLIGIBLE, paired
from studio.core.formatting import count, when

LEAST_UNPROVED_GAP = 0.04  # A smaller lead in the ratings that could be luck is not mentioned.

# An answer, the share of its raters who accept it, and its score.
RandomRating = tuple[SampledAnswer, float, float | None]


@dataclass(frozen=True, slots=True)
class AcceptableShare:
    entrant: int
    name: str
    share: float
    low: float
    high: float
    score: float  # its mean score on the cases that `share` is about, which leave out copies
    by_case: dict[int, float]  # the mean rating of each rated case, by its position

    @property
    def cases(self) -> int:
        return len(self.by_case)

    @property
    def likely(self) -> str:
        return f"{percent(self.low)} to {percent(self.high)}"

    @property
    def in_words(self) -> str:
        return (
            f"about {percent(self.share)} acceptable (likely {self.likely}, from "
            f"{count(self.cases, 'rated case')})"
        )


def acceptable_shares(
    figures: Figures, scores: Scores, ratings: Sequence[RandomRating]
) -> tuple[AcceptableShare, ...]:
    """Return the estimates, best first. The `scores` must not depend on the ratings."""
    if not ratings:
        return ()
    data, found = figures.data, []
    counted, is_answer = figures.chosen & distinct_cases(data), ANSWERED[data.columns.status]
    answered = data.totals(is_answer)
    # An answer without a score is predicted to be bad, and its rating corrects that like any other.
    predicted = scores.by_case(np.where(is_answer, np.nan_to_num(scores.of_answers), np.nan))
    for row, entrant in enumerate(data.entrants):
        by_case: dict[int, list[tuple[float, float]]] = defaultdict(list)
        for answer, rating, score in ratings:
            if answer.entrant == row and counted[answer.case]:
                by_case[answer.case].append((rating, score or 0.0))
        if len(by_case) < FEWEST_CASES:
            continue
        rated, scored = np.array([np.mean(each, axis=0) for each in by_case.values()]).T
        has_answer = answered[row, counted] > 0
        estimate = prediction_powered(rated, scored, predicted[row, counted][has_answer])
        # A case that got no answer cannot be drawn, and nobody would accept it.
        share, low, high = (float(each * has_answer.mean()) for each in estimate)
        means = dict(zip(by_case, rated.tolist(), strict=True))
        mean_score = float(np.nan_to_num(predicted[row, counted]).mean())
        found.append(AcceptableShare(row, entrant.name, share, low, high, mean_score, means))
    return tuple(sorted(found, key=lambda each: -each.share))


class RankingDifference(NamedTuple):
    text: str
    significant: bool


def ranking_difference(estimates: Sequence[AcceptableShare]) -> RankingDifference | None:
    """Name the highest pair that the ratings and the score put in different orders, if any. A
    significant difference goes before one that could be luck."""
    by_score, found = sorted(estimates, key=lambda each: -each.score), []
    for overtaken, ahead in permutations(by_score, 2):
        score_gap = overtaken.score - ahead.score
        if ahead.share - overtaken.share < NEGLIGIBLE or score_gap <= -NEGLIGIBLE:
            continue
        significant = _is_clearly_ahead(ahead, overtaken, comb(len(estimates), 2))
        # Where the scores are level, only a clear lead in the ratings is news.
        visible = ahead.share - overtaken.share >= LEAST_UNPROVED_GAP
        if significant or (visible and score_gap >= NEGLIGIBLE):
            text = (
                f"Unlike the score, people's ratings put {ahead.name} ahead of {overtaken.name} "
                f"({percent(ahead.share)} acceptable against {percent(overtaken.share)})"
                f"{when(not significant, ', though that could be luck')}."
            )
            found.append(RankingDifference(text, significant))
    return max(found, key=lambda each: each.significant, default=None)


def _is_clearly_ahead(one: AcceptableShare, other: AcceptableShare, comparisons: int) -> bool:
    """Test the ratings of the cases that both have, with Bonferroni's correction."""
    shared = one.by_case.keys() & other.by_case.keys()
    gaps = np.array([one.by_case[case] - other.by_case[case] for case in shared])
    difference = paired(gaps, np.ones(len(gaps)))
    return difference.gap > 0 and difference.p_value <= ALPHA / comparisons
