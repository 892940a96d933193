"""How the models rank by ratings, beside how they rank by the recipe."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from studio.analysis.charts.chart_types import (
    ChartElement,
    Heading,
    HeatMap,
    entrant_rows,
    heat_of,
)
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.score_format import DECIMALS
from studio.core.formatting import count, when
from studio.core.runs.rating import POINTS, Rating, known_points
from studio.core.runs.run import DistinctAnswer


@dataclass(slots=True)
class _Tally:
    """One entrant's counts of answers, rating points and pairwise wins."""

    answers: Counter[str] = field(default_factory=Counter)  # "known", "rated" and "open"
    points: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    won: float = 0
    compared: int = 0
    cases: set[int] = field(default_factory=set)

    @property
    def score(self) -> float:
        """The rated answers stand for the unrated ones too. The known ones stand for themselves,
        or a model that is often exactly right would be judged by its other answers alone."""
        rated, unrated = self.answers["rated"], self.answers["open"]
        if not self.answers.total() or (unrated and not rated):
            return np.nan
        others = self.points["rated"] * (rated + unrated) / max(1, rated)
        return (self.points["known"] + others) / self.answers.total()


def _tallies(
    figures: Figures, answers: Sequence[DistinctAnswer], ratings: Sequence[Rating]
) -> list[_Tally]:
    tallies = [_Tally() for _ in figures.entrants]
    grades = {(r.case_id, r.text): POINTS[r.rating] for r in ratings if not r.other_text}
    authors: dict[tuple[str, str], set[int]] = defaultdict(set)
    for each in (each for each in answers if figures.chosen[each.case]):
        case = figures.scenario.cases[each.case]
        entrant = figures.data.entrant_of(each.model, each.prompt)
        key, tally = (case.id, each.text), tallies[entrant]
        if (points := known_points(case, each.text)) is not None:
            kind = "known"
        elif key in grades:
            kind, points = "rated", grades[key]
            tally.cases.add(each.case)
        else:
            kind, points = "open", 0
        tally.answers[kind] += each.times
        tally.points[kind] += each.times * points
        authors[key].add(entrant)
    for pair in (each for each in ratings if each.other_text):
        first, second = (authors[pair.case_id, text] for text in (pair.text, pair.other_text))
        won = {"better": 1.0, "worse": 0.0}.get(pair.rating, 0.5)
        for entrant in first ^ second:
            tallies[entrant].compared += 1
            tallies[entrant].won += won if entrant in first else 1 - won
    return tallies


def by_ratings(
    figures: Figures, answers: Sequence[DistinctAnswer], ratings: Sequence[Rating]
) -> HeatMap:
    tallies = _tallies(figures, answers, ratings)
    headings = dict(zip(figures.ranking, entrant_rows(figures), strict=True))
    order = sorted(
        figures.ranking,
        key=lambda n: (
            -np.nan_to_num(tallies[n].score, nan=-1),
            -tallies[n].won / max(1, tallies[n].compared),
        ),
    )
    scores = np.array([[tallies[n].score, figures.standings[n].score] for n in order], dtype=float)

    def text(row: int, column: int) -> str:
        tally = tallies[order[row]]
        if column < 2:
            score = scores[row, column]
            place = 1 + np.count_nonzero(scores[:, column] > score)
            return DECIMALS.short(score) + when(not np.isnan(score), f"  (#{place})")
        if column == 2:
            rated = tally.answers["rated"]
            return f"{rated:,} of {rated + tally.answers['open']:,}"
        return f"{tally.won:g} of {tally.compared:,}" if tally.compared else "–"

    def element(row: int, column: int) -> ChartElement:
        entrant, tally = order[row], tallies[order[row]]
        name = figures.entrants[entrant].name
        cases = np.isin(range(len(figures.chosen)), list(tally.cases))
        about = (
            f"{name}: {count(tally.answers['rated'], 'rated answer')}, {tally.answers['open']:,} "
            f"unrated, and {tally.answers['known']:,} that are expected, known wrong or empty."
        )
        opens = partial(figures.drill_down, "Cases with a rated answer", entrant, cases)
        return ChartElement(about, opens if tally.cases else None)

    by_model = sum(each.source == "model" for each in ratings)
    titles = ["By the ratings", "By the scoring", "Rated, with repeats"]
    if any(tally.compared for tally in tallies):
        titles.append("Preferred in pairs")
    return HeatMap(
        title="Ranking by ratings",
        about="Good counts 1, acceptable 0.8 and bad 0; an expected answer is good. Rated answers "
        "stand in for unrated ones, so this is rough until most are rated, and names no winner."
        + when(by_model, f" {by_model:,} of the ratings are model-labelled."),
        rows=[headings[n] for n in order],
        columns=list(map(Heading, titles)),
        heat=np.column_stack(
            [heat_of(scores, figures.threshold), np.full((len(order), len(titles) - 2), np.nan)]
        ),
        text=text,
        element=element,
    )
