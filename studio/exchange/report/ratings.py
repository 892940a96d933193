"""What people rated, as the report shows it."""

from dataclasses import dataclass, replace

from studio.analysis.answers.case_titles import case_title
from studio.analysis.calibration.agreement import Agreement, level_in_words
from studio.analysis.calibration.rating_summary import RatedAnswer, RatingSummary
from studio.analysis.charts.chart_types import Bar, BarChart, ChartElement, Heading
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.run_data import Entrant
from studio.analysis.scores.score_format import RIGHT, percent
from studio.core.formatting import count, some_of
from studio.core.runs.rating import USER_AS_RATER

MOST_DISPUTED = 4
AUTHOR = "The author"  # the window says "You", who is not a report's reader


@dataclass(frozen=True, slots=True)
class DisputedAnswer:
    why: str
    title: str
    entrant: Entrant
    rated: RatedAnswer


@dataclass(frozen=True, slots=True)
class RatingsPart:
    summary: RatingSummary
    who_rated: str
    of_leader: str
    agreement: str
    estimates: BarChart
    disputed: list[DisputedAnswer]


def ratings_part(figures: Figures, summary: RatingSummary) -> RatingsPart:
    named = (
        replace(each, name=AUTHOR) if each.name == USER_AS_RATER else each
        for each in summary.raters
    )
    summary = replace(summary, raters=tuple(named))
    raters = some_of([each.name for each in summary.raters], 3)
    many = f"{raters} rated {count(len(summary.answers), 'answer')}."
    agreements = (
        _agreement("The raters", summary.between_raters),
        _agreement("The ratings and the score", summary.with_score),
    )
    return RatingsPart(
        summary,
        summary.who_rated if len(summary.raters) <= 4 else many,
        _of_leader(figures, summary),
        " ".join(filter(None, agreements)),
        _estimates(figures, summary),
        _disputed(figures, summary),
    )


def _agreement(who: str, found: Agreement | None) -> str:
    if found is None:
        return ""
    seen = f"{percent(found.share)} of the time"
    if found.kappa is None:
        return f"{who} agree {seen}, on answers that are too few or too alike to rule out chance."
    chance = f"chance would give {percent(found.by_chance)}"
    return f"{who} agree {level_in_words(found.kappa)} ({seen}; {chance})."


def _of_leader(figures: Figures, summary: RatingSummary) -> str:
    for each in summary.estimates:
        if each.entrant == figures.leader:
            return (
                f"People would accept about {percent(each.share)} of the answers of {each.name} "
                f"(likely {each.likely})."
            )
    grades = [r.acceptable for answer in summary.answers for r in answer.ratings]
    return (
        f"{sum(grades):,} of {count(len(grades), 'rating')} said good or acceptable. An estimate "
        "for the leader takes more ratings of answers that were drawn at random."
    )


def _estimates(figures: Figures, summary: RatingSummary) -> BarChart:
    badges = [figures.entrants[each.entrant].badge for each in summary.estimates]
    pairs = list(zip(summary.estimates, badges, strict=True))
    return BarChart(
        title="Answers that people would accept",
        about="Estimated from the ratings that were drawn at random, with likely ranges.",
        rows=[Heading(each.name, badge) for each, badge in pairs],
        bars=[
            [Bar(badge, each.share, ChartElement(each.in_words), (each.low, each.high))]
            for each, badge in pairs
        ],
        format=RIGHT,
    )


def _disputed(figures: Figures, summary: RatingSummary) -> list[DisputedAnswer]:
    """Pick answers on which people overrule the score, then those on which they are split, and
    then any others that they commented on."""
    found: list[tuple[int, DisputedAnswer]] = []
    for answer in (each for each in summary.answers if each.disputed or each.commented):
        if not answer.disputed:
            rank, why = 3, "A rater's comment"
        elif len({each.acceptable for each in answer.ratings}) > 1:
            rank, why = 2, "The raters disagree"
        elif answer.passes:
            rank, why = 0, "Passes, but rated bad"
        else:
            rank, why = 1, "Fails, but people accept it"
        title = case_title(figures.scenario, figures.scenario.cases[answer.case])
        author = figures.entrants[min(answer.entrants, key=figures.ranking.index)]
        found.append((rank, DisputedAnswer(why, title, author, answer)))
    found.sort(key=lambda each: (each[0], not each[1].rated.commented))
    return [disputed for _, disputed in found[:MOST_DISPUTED]]
