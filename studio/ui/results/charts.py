"""The bars of each chart of results."""

from collections.abc import Sequence
from math import isnan

from studio.analysis.standings import Standing
from studio.core.wording import count
from studio.scoring.metrics import METRICS
from studio.ui.state.review import Figures, Review
from studio.ui.widgets.bar_chart import Bar, Group

# More bars than this are no longer an overview; the Answers page lists every case.
MOST_CASE_BARS = 240


def overall_groups(review: Review, figures: Figures, standings: Sequence[Standing]) -> list[Group]:
    """Best first."""
    prompts = figures.scenario.prompts
    groups = []
    for standing in sorted(standings, key=lambda s: 1 if s.score is None else -s.score):
        about = f"{figures.name(standing)}: no scored answer."
        if standing.score is not None:
            span = (
                ", likely between {:.2f} and {:.2f}".format(*standing.interval)
                if standing.interval
                else ""
            )
            about = (
                f"{figures.name(standing)}: {standing.score:.3f} on "
                f"{count(standing.cases, 'case')}{span}. "
                f"{standing.passed:,} of {count(standing.scored, 'answer')} passed."
            )
        title = figures.labels[standing.model]
        if len(prompts) > 1:
            title += f"\n{prompts[standing.prompt].name}"
        mark = review.mark(figures, standing.model, standing.prompt)
        groups.append(Group(title, (Bar(mark, standing.score, about, standing.interval),)))
    return groups


def charted_cases(figures: Figures) -> list[int]:
    return figures.hardest_first[: max(5, MOST_CASE_BARS // len(figures.standings))]


def case_groups(review: Review, figures: Figures) -> list[Group]:
    groups = []
    for position in charted_cases(figures):
        name = figures.scenario.cases[position].name
        values = [float(standing.case_scores[position]) for standing in figures.standings]
        groups.append(
            Group(name, _bars(review, figures, name, [None if isnan(v) else v for v in values]))
        )
    return groups


def metric_groups(review: Review, figures: Figures) -> list[Group]:
    groups = []
    for name, share in figures.scenario.recipe.shares.items():
        values = [standing.metrics.get(name) for standing in figures.standings]
        bars = _bars(review, figures, METRICS[name].full_title, values)
        groups.append(Group(f"{METRICS[name].title}\n{share:.0%} of the score", bars))
    return groups


def _bars(
    review: Review, figures: Figures, subject: str, values: list[float | None]
) -> tuple[Bar, ...]:
    return tuple(
        Bar(
            review.mark(figures, standing.model, standing.prompt),
            value,
            f"{subject}\n{figures.name(standing)}: "
            + ("not scored." if value is None else f"{value:.3f}."),
        )
        for standing, value in zip(figures.standings, values, strict=True)
    )
