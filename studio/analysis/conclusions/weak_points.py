"""Where one entrant fails: the rules that it breaks, and the values and calls it gets wrong."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from studio.analysis.conclusions.verdict import Verdict
from studio.analysis.scores.call_mistakes import mistake_counts
from studio.analysis.scores.field_scores import scored_fields
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.label_counts import LabelCounts
from studio.analysis.scores.rule_wording import is_rule, rule_title
from studio.analysis.statistics import Mask
from studio.core.formatting import count, shortened, when
from studio.core.setup.recipe import WeightedMetric
from studio.kinds.registry import kind_of
from studio.scoring.reading_facts import ACCEPTED, FIELD, MISTAKE_TITLES
from studio.scoring.recipe_entries import own_stored_name


@dataclass(frozen=True, slots=True)
class WeakPoint:
    text: str
    times: int
    out_of: int

    @property
    def tally(self) -> str:
        return f"{self.times:,} of {count(self.out_of, 'answer')}"


def failures_in_words(figures: Figures, entrant: int) -> str:
    """Count the answers that fail. Those without a score are counted too, and never as passes."""
    standing, name = figures.standings[entrant], figures.entrants[entrant].name
    failed, answers = standing.scored - standing.passed, count(standing.scored, "answer")
    unscored = sum(standing.statuses.values()) - standing.scored
    return (
        f"{name} fails in {f'{failed:,}' if failed else 'none'} of {answers}"
        f"{when(unscored, f', and has no score for {unscored:,} more')}."
    )


def weakest_in_words(figures: Figures, verdict: Verdict) -> str:
    """A group that may be weakest by chance is left to the verdict's details."""
    if (weakest := verdict.weakest) is None or not verdict.weakest_is_significant:
        return ""
    return (
        f"It is weakest on “{shortened(weakest.title, 60)}”, with "
        f"{figures.format.in_words(weakest.score)} on {count(weakest.cases, 'case')}."
    )


def weak_points(figures: Figures, entrant: int) -> list[WeakPoint]:
    """The commonest first. An accepted answer counts as right."""
    found = (
        *_broken_rules(figures, entrant),
        *_wrong_fields(figures, entrant),
        *_confused_labels(figures, entrant),
        *_wrong_calls(figures, entrant),
    )
    return sorted((each for each in found if each.times), key=lambda each: -each.times)


def _counted(figures: Figures, entrant: int) -> tuple[Mask, Mask]:
    """Mark the entrant's scored answers in the slice, and those of them that were not accepted."""
    span = figures.data.spans[entrant]
    scored = np.zeros(len(figures.scores.of_answers), dtype=bool)
    scored[span] = figures.chosen[figures.data.columns.case[span]]
    scored &= ~np.isnan(figures.scores.of_answers)
    return scored, scored & ~(figures.scores.fact(ACCEPTED) > 0)


def _broken_rules(figures: Figures, entrant: int) -> Iterator[WeakPoint]:
    scored, judged = _counted(figures, entrant)
    broken, tested = Counter[WeightedMetric](), Counter[WeightedMetric]()
    for name, entry in figures.scores.recipe.entries.items():
        if entry.counts and is_rule(entry):
            values = figures.scores.values[name]
            broken[entry] = int((judged & (values < 1)).sum())
            tested[entry] = int((scored & ~np.isnan(values)).sum())
    columns = figures.data.columns
    for answer in np.flatnonzero(scored & np.isin(columns.case, list(figures.data.checked))):
        for place, entry in enumerate(figures.data.checked[columns.case[answer]].checks):
            own = columns.values.get(own_stored_name(place))
            if entry.counts and own is not None and not np.isnan(own[answer]):
                broken[entry] += bool(judged[answer] and own[answer] < 1)
                tested[entry] += 1
    for entry, times in broken.items():
        yield WeakPoint(f"Breaks the rule: {rule_title(entry)}", times, tested[entry])


def _wrong_fields(figures: Figures, entrant: int) -> Iterator[WeakPoint]:
    scored, judged = _counted(figures, entrant)
    for name in scored_fields(figures):
        values = figures.scores.fact(FIELD + name)
        wrong, known = judged & (values < 1), scored & ~np.isnan(values)
        yield WeakPoint(f"Gets “{name}” wrong", int(wrong.sum()), int(known.sum()))


def _confused_labels(figures: Figures, entrant: int) -> Iterator[WeakPoint]:
    if not kind_of(figures.scenario).labels(figures.scenario):
        return
    counts = LabelCounts(figures, entrant)
    for pair in counts.confusions:
        if pair.expected is None:
            text = f"Adds “{pair.given}” where it does not belong"
        elif pair.given is None:
            text = f"Misses “{pair.expected}”"
        else:
            text = f"Says “{pair.given}” where “{pair.expected}” is right"
        yield WeakPoint(text, counts.pairs[pair], figures.standings[entrant].scored)


def _wrong_calls(figures: Figures, entrant: int) -> Iterator[WeakPoint]:
    for name, tally in mistake_counts(figures, entrant).items():
        yield WeakPoint(MISTAKE_TITLES[name].capitalize(), tally.right, tally.out_of)
