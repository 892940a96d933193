"""What is worth knowing besides the verdict, in sentences."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from studio.analysis.calibration.rating_summary import RatingSummary
from studio.analysis.conclusions.against_lookup import against_lookup
from studio.analysis.conclusions.answer_agreement import (
    about_quantisations,
    quantisation_agreements,
)
from studio.analysis.conclusions.benchmark_agreement import agreement
from studio.analysis.conclusions.notable_groups import SMALLEST_GROUP, GroupScore, flips, testable
from studio.analysis.conclusions.prompt_origin import seen_cases
from studio.analysis.conclusions.smallest_model import SmallestModel
from studio.analysis.conclusions.thresholds import CLOSE_ENOUGH
from studio.analysis.scores.cost import (
    FROM_DELETED_RUN,
    Cost,
    may_be_from_deleted_run,
    timed_alike,
    timed_together,
)
from studio.analysis.scores.figures import DrillDown, Figures, HeadToHead
from studio.analysis.scores.leaderboard import Leaderboard, best_standing
from studio.analysis.statistics import paired_by_group
from studio.core.formatting import count, file_size, seconds, some_of, when
from studio.core.prompts.template import variables

MAY_BE_CLOSE = 0.15  # at worst, for a group on which a smaller model looks close enough
MOST_RATED = 3  # entrants to name, since the Rate page lists them all
NOTICEABLY = 1.2  # the ratio from which a model counts as faster or smaller


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Literal[
        "weak", "flip", "fast", "small", "alike", "reword", "rank", "seen", "lookup", "rated"
    ]
    text: str
    drill_down: Callable[[], DrillDown] | None = None
    reword: str = ""  # the id of the prompt that may be worth rewording


def findings(
    figures: Figures,
    weak: list[GroupScore],
    costs: list[Cost],
    smallest: SmallestModel | None,
    board: Leaderboard,
) -> list[Finding]:
    if figures.leader is None or figures.by_outcome:
        return []
    return [
        *_lookup(figures),
        *_seen(figures),
        *_rankings(figures, board),
        *_smallest(figures, smallest),
        *_quantisations(figures),
        *_fastest(figures, figures.leader, costs),
        *_smaller(figures, figures.leader, costs, smallest),
        *_poor_here_only(figures, board),
        *_flips(figures, figures.leader),
        *_weak(figures, weak),
    ]


def rating_findings(ratings: RatingSummary | None) -> list[Finding]:
    if not (ratings and ratings.estimates):
        return []
    shares = " ".join(f"{each.name}: {each.in_words}." for each in ratings.estimates[:MOST_RATED])
    return [Finding("rated", f"{ratings.who_rated} {shares}")]


def _lookup(figures: Figures) -> Iterator[Finding]:
    if found := against_lookup(figures):
        yield Finding("lookup", found.text)


def _seen(figures: Figures) -> Iterator[Finding]:
    for entrant, cases, text in seen_cases(figures):
        title = "Cases that helped to make the prompt"
        yield Finding("seen", text, partial(figures.drill_down, title, entrant, cases))


def _rankings(figures: Figures, board: Leaderboard) -> Iterator[Finding]:
    public = bool(figures.scenario.benchmark)
    for other in board.scenarios:
        if other and bool(other.scenario.benchmark) != public:
            text = agreement(figures, other) if public else agreement(other, figures)
            if text:
                yield Finding("rank", text)


def _by_group(found: list[GroupScore]) -> Iterator[list[GroupScore]]:
    alike: dict[str, list[GroupScore]] = {}
    for group in found:
        alike.setdefault(group.title, []).append(group)
    return iter(alike.values())


def _also(figures: Figures, others: list[GroupScore]) -> str:
    names = [figures.entrants[group.entrant].name for group in others]
    return f" So {'does' if len(names) == 1 else 'do'} {some_of(names, 2)}." if names else ""


def _weak(figures: Figures, weak: list[GroupScore]) -> Iterator[Finding]:
    for group, *others in _by_group(weak):
        entrant = figures.entrants[group.entrant]
        text = (
            f"{entrant.name} does clearly worse on “{group.title}” than elsewhere: "
            f"{figures.format.in_words(group.score)} on {count(group.cases, 'case')}, "
            f"against {figures.format.short(group.against)}."
            f"{_also(figures, others)}"
        )
        able = group.score < figures.threshold <= group.against and not figures.scenario.benchmark
        text += when(able, " A prompt with an example of this kind may help.")
        yield Finding(
            "weak", text, partial(group.drill_down, figures), when(able, entrant.id.prompt)
        )


def _flips(figures: Figures, leader: int) -> Iterator[Finding]:
    for group, *others in _by_group(flips(figures)):
        text = (
            f"The ranking flips on “{group.title}”: {figures.entrants[group.entrant].name} clearly "
            f"beats {figures.entrants[leader].name} there, "
            f"{figures.format.in_words(group.score)} against {figures.format.short(group.against)} "
            f"on {count(group.cases, 'case')}.{_also(figures, others)}"
        )
        yield Finding("flip", text, partial(group.drill_down, figures))


def _smallest(figures: Figures, smallest: SmallestModel | None) -> Iterator[Finding]:
    if smallest:
        name = figures.entrants[smallest.entrant].name
        yield Finding("small", smallest.text, partial(figures.drill_down, name, smallest.entrant))


def _quantisations(figures: Figures) -> Iterator[Finding]:
    for each in quantisation_agreements(figures):
        opens = each.drill_down if each.differing else None
        yield Finding("alike", about_quantisations(each), opens)


def _fastest(figures: Figures, leader: int, costs: list[Cost]) -> Iterator[Finding]:
    pace = costs[leader].seconds
    timed = [
        (taken, d)
        for d in map(partial(figures.shortfall, leader), figures.rivals)
        if (taken := costs[d.rival].seconds) and d.cases > 1
    ]
    # Likelihoods are worked out for many cases at once, which says nothing of a model in use.
    if not (pace and timed) or figures.scenario.method == "likelihood":
        return
    # Being as bad as a model that fails, only faster, is worth nothing.
    if (figures.standings[leader].score or 0) < figures.threshold / 2:
        return
    compared = [costs[leader], *(costs[pair.rival] for _, pair in timed)]
    if not timed_alike(compared):
        return
    faster = [(taken, pair) for taken, pair in timed if taken * NOTICEABLY <= pace]
    close = [(taken, pair) for taken, pair in faster if pair.gap <= CLOSE_ENOUGH]
    together = timed_together(compared)
    caution = when(together and may_be_from_deleted_run(figures, compared), f" {FROM_DELETED_RUN}")
    name = figures.entrants[leader].name
    if not close:
        if together:
            others = _no_faster_rival(figures, timed, faster)
            yield Finding("fast", f"{name} takes {seconds(pace)} per answer. {others}{caution}")
        return
    taken, pair = min(close, key=lambda each: each[0])
    rival, near = figures.entrants[pair.rival].name, figures.format.gap(CLOSE_ENOUGH)
    times = f"{seconds(taken)} per answer against {seconds(pace)}"
    if not timed_together((costs[leader], costs[pair.rival])):
        text = (
            f"{rival} scores within {near} of {name} and may be faster, but they were not timed "
            f"together: {seconds(taken)} per answer in {costs[pair.rival].runs_in_words}, and "
            f"{seconds(pace)} in {costs[leader].runs_in_words}."
        )
    elif together and len(timed) > 1:
        text = f"{rival} is the fastest that scores within {near} of {name}: {times}."
    else:
        text = f"{rival} scores within {near} of {name} and is faster: {times}."
    at_worst = pair.difference.interval(len(faster))[1]
    doubt = f" With this few cases it could be up to {figures.format.gap(at_worst)} behind."
    text += when(at_worst > CLOSE_ENOUGH, doubt) + caution
    yield Finding("fast", text, partial(figures.drill_down, rival, pair.rival))


def _no_faster_rival(
    figures: Figures, timed: list[tuple[float, HeadToHead]], faster: list[tuple[float, HeadToHead]]
) -> str:
    """Say why none of the leader's rivals would save time. A single one is named."""
    if len(faster) > 1:
        return f"No faster model comes within {figures.format.gap(CLOSE_ENOUGH)} of its score."
    if not faster and len(timed) > 1:
        return "No other is much faster."
    [(taken, pair)] = faster or timed
    takes = f"{figures.entrants[pair.rival].name} takes {seconds(taken)}"
    return takes + when(faster, f", but scores {figures.format.gap(pair.gap)} lower") + "."


def _smaller(
    figures: Figures, leader: int, costs: list[Cost], smallest: SmallestModel | None
) -> Iterator[Finding]:
    """Find a model that is smaller than any which does for all cases, and does for some groups."""
    large = costs[leader].size or 0
    limit = (smallest and costs[smallest.entrant].size) or large
    sizes = {
        n: size for n in figures.ranking if (size := costs[n].size) and size * NOTICEABLY <= limit
    }
    rows, tags = sorted(sizes, key=lambda n: sizes[n]), list(figures.data.tags.values())
    if not rows:
        return
    table = figures.missing_as_zero[rows]
    behind = figures.table[leader] - table
    gaps = [paired_by_group(figures.data.without_copies(behind, tag), tag.totals) for tag in tags]
    tested = [testable(tag, g.cases, SMALLEST_GROUP) for tag, g in zip(tags, gaps, strict=True)]
    comparisons = max(1, sum(int(each.sum()) for each in tested))
    enough = [
        ok
        & (gap.gap <= CLOSE_ENOUGH)
        & (gap.interval(comparisons)[1] <= MAY_BE_CLOSE)
        & (tag.means(table) >= figures.threshold)
        for tag, gap, ok in zip(tags, gaps, tested, strict=True)
    ]
    for at, row in enumerate(rows):
        titles, at_worst, cases = [], 0.0, np.zeros_like(figures.chosen)
        for tag, gap, fine in zip(tags, gaps, enough, strict=True):
            if fine[at].any():
                titles += [f"“{tag.title(group)}”" for group in np.flatnonzero(fine[at]).tolist()]
                at_worst = max(at_worst, gap.interval(comparisons)[1][at, fine[at]].max())
                cases |= fine[at, tag.group_of]
        if titles:
            name, sure = figures.entrants[row].name, at_worst <= CLOSE_ENOUGH
            near, behind = map(figures.format.gap, (CLOSE_ENOUGH, at_worst))
            yield Finding(
                "small",
                f"The smaller {name} ({file_size(sizes[row])} against {file_size(large)}) "
                f"{'would' if sure else 'may'} do for {some_of(titles, 4)}: it passes there, "
                f"within {near} of the leader."
                + when(not sure, f" On these cases it could be up to {behind} behind."),
                partial(figures.drill_down, f"Where {name} may do", row, cases),
            )
            return


def _poor_here_only(figures: Figures, board: Leaderboard) -> Iterator[Finding]:
    """Scenarios are similar if their prompts have a variable in common."""
    own = set(variables(figures.scenario.prompts))
    for other in board.scenarios:
        if other is None or other is figures:
            continue
        public = other.scenario.benchmark or figures.scenario.benchmark
        if public or not own & set(variables(other.scenario.prompts)):
            continue
        poor = [
            here
            for model in range(len(figures.run.labels))
            if best_standing(other, model).reaches(other.threshold)
            and (here := best_standing(figures, model)).interval
            and here.interval[1] < figures.threshold
        ]
        if poor:
            entrants = [figures.entrants[standing.entrant] for standing in poor]
            names = [figures.run.labels[entrant.model] for entrant in entrants]
            verbs = ("passes", "fails") if len(names) == 1 else ("pass", "fail")
            yield Finding(
                "reword",
                f"{some_of(names, 2)} {verbs[0]} “{other.scenario.name}” but clearly {verbs[1]} "
                "this similar task. The prompt may be the cause: try rewording it.",
                partial(figures.drill_down, entrants[0].name, poor[0].entrant),
                entrants[0].id.prompt,
            )
            return
