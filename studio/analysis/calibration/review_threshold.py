"""Choosing the confidence below which a row is marked, and measuring what that achieves.

Half of the tested cases choose the signals and the threshold. The other half give the promise.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf, prod
from typing import NamedTuple

import numpy as np

from studio.analysis.statistics import interval
from studio.core.formatting import count

FEWEST_TESTED = 40
FEWEST_UNMARKED = 10  # in either half
UNMEASURED_THRESHOLD = 0.5
# One signal is used alone only if it ranks the answers this much better than all together.
CLEARLY_BETTER = 0.03


class KnownAnswer(NamedTuple):
    """The answer to a tested case, so that we know whether it is right."""

    signals: Mapping[str, float]
    right: bool
    always_marked: bool


class Promise(NamedTuple):
    """What was measured on the cases that played no part in choosing the threshold."""

    accuracy: float  # of the unmarked ones
    low: float
    high: float
    unmarked: int  # how many cases the accuracy rests on
    judged: int


@dataclass(frozen=True, slots=True)
class ReviewRule:
    signals: tuple[str, ...]
    threshold: float
    promise: Promise | None = None
    no_promise: str = ""  # the reason why there is none
    follows_accuracy: bool = True  # asking for another accuracy could change the threshold

    @property
    def marks_all(self) -> bool:
        return self.threshold == inf

    def doubts(self, signals: Mapping[str, float]) -> bool:
        return confidence(signals, self.signals) < self.threshold


def confidence(signals: Mapping[str, float], used: Sequence[str]) -> float:
    """The floor keeps one signal at 0 from hiding what the others say."""
    return prod(0.05 + 0.95 * signals.get(name, 1) for name in used)


def cases_lacking(choosing: int, judging: int) -> int:
    """How many new cases it would take to measure a rule, given the sizes of the two halves."""
    return max(0, FEWEST_TESTED - choosing - judging, FEWEST_TESTED // 2 - judging)


def untested_rule(signals: tuple[str, ...], lacking: int) -> ReviewRule:
    why = (
        "Unmarked rows can be wrong too, and nothing is promised for them. Measuring how often "
        f"they are right takes {count(lacking, 'more solved case')}."
    )
    return ReviewRule(signals, UNMEASURED_THRESHOLD, no_promise=why, follows_accuracy=False)


def review_rule(
    choosing: Sequence[KnownAnswer], judging: Sequence[KnownAnswer], wanted: float
) -> ReviewRule:
    """`wanted` is the share of unmarked rows that should be right."""
    usable = [each for each in choosing if not each.always_marked]
    names = tuple(dict.fromkeys(name for each in (*choosing, *judging) for name in each.signals))
    if lacking := cases_lacking(len(choosing), len(judging)):
        return untested_rule(names, lacking)
    if len(usable) < FEWEST_UNMARKED:
        why = (
            "Too few tested cases got a usable answer to measure the marks, so nothing is promised."
        )
        return ReviewRule(names, UNMEASURED_THRESHOLD, no_promise=why, follows_accuracy=False)
    signals = _best_signals(usable, names)
    rule = ReviewRule(signals, _lowest_threshold(usable, signals, wanted))
    if rule.marks_all:
        why = (
            f"Even its surest answers were not right {wanted:.0%} of the time in the test. "
            "Ask for less, or improve the prompt."
        )
        return ReviewRule(signals, inf, no_promise=why)
    right = np.array(
        [e.right for e in judging if not (e.always_marked or rule.doubts(e.signals))], float
    )
    likely = interval(right, np.ones(len(right))) if len(right) >= FEWEST_UNMARKED else None
    if likely is None:
        why = "Too few tested cases were left unmarked to measure them, so nothing is promised."
        return ReviewRule(signals, rule.threshold, no_promise=why)
    return ReviewRule(
        signals, rule.threshold, Promise(float(right.mean()), *likely, len(right), len(judging))
    )


def _best_signals(tested: Sequence[KnownAnswer], names: tuple[str, ...]) -> tuple[str, ...]:
    right = np.array([each.right for each in tested], dtype=bool)
    if right.all() or not right.any():
        return names

    def area_under_curve(used: tuple[str, ...]) -> float:
        values = np.array([confidence(each.signals, used) for each in tested])
        bonus = CLEARLY_BETTER if used == names else 0
        return bonus + (1 + float(np.sign(values[right, None] - values[~right]).mean())) / 2

    return max([names, *((name,) for name in names)], key=area_under_curve)


def _lowest_threshold(
    tested: Sequence[KnownAnswer], signals: Sequence[str], wanted: float
) -> float:
    values = np.array([confidence(each.signals, signals) for each in tested])
    right = np.array([each.right for each in tested])
    for level in np.unique(values):
        kept = right[values >= level]
        # Half a wrong answer is added, since the lowest level that passes has had some luck.
        if len(kept) >= FEWEST_UNMARKED and (
            kept.all() or kept.sum() / (len(kept) + 0.5) >= wanted
        ):
            return float(level)
    return inf
