"""Charts of cases, one by one and by the groups of a tag."""

from dataclasses import replace
from functools import partial

import numpy as np

from studio.analysis.answers.case_titles import case_title
from studio.analysis.charts.chart_types import (
    BarChart,
    ChartElement,
    DenseHeatMap,
    Heading,
    HeatMap,
    entrant_headings,
    entrant_rows,
    heat_of,
)
from studio.analysis.charts.scores import MOST_BARS_IN_A_GROUP, as_bars
from studio.analysis.scores.figures import Figures
from studio.analysis.scores.run_data import Positions, TagGroups
from studio.analysis.scores.score_format import RIGHT
from studio.core.formatting import count, when

MOST_BARS = 24
MOST_CASES_WITHOUT_OVERVIEW = 30


def case_heading(figures: Figures, case: int) -> Heading:
    return Heading(case_title(figures.scenario, figures.scenario.cases[case]))


def case_score(figures: Figures, entrant: int, case: int) -> str:
    """Write one case's score, as "right" or "wrong" where that is all it can be."""
    score = figures.table[entrant, case]
    if figures.format == RIGHT and score in (0, 1):
        return "right" if score else "wrong"
    if figures.scores.only_rules and score in (0, 1):
        return "passes" if score else "fails"
    return figures.format.short(score, figures.threshold)


def case_element(
    figures: Figures, title: str, cases: Positions, at: int, entrant: int
) -> ChartElement:
    case = cases[at]
    passed = int(figures.scores.passed[entrant, case])
    repeats = int(figures.scores.repeats[entrant, case])
    asked, score = figures.scenario.cases[case], figures.table[entrant, case]
    names = dict.fromkeys((asked.name, case_title(figures.scenario, asked, 200)))
    whole = figures.format == RIGHT and score in (0, 1)
    words = case_score(figures, entrant, case) if whole else figures.format.exact(score)
    about = f"{': '.join(names)}\n{figures.entrants[entrant].name}: {words}"
    about += when(repeats > figures.format.is_share, f", passed {passed} of {repeats}")
    return ChartElement(f"{about}.", partial(figures.drill_down_to, title, cases, entrant, at))


def by_case(figures: Figures, most: int) -> BarChart | HeatMap:
    cases, ranking = figures.worst_first, figures.ranking
    scores = figures.table[:, cases[:most]][ranking].T
    whole = figures.format == RIGHT or figures.scores.only_rules
    right_or_wrong = whole and not ((scores > 0) & (scores < 1)).any()
    red = f" Red is below {figures.format.short(figures.threshold)}."
    chart = HeatMap(
        title="Case by case",
        about="Worst first." + when(not right_or_wrong, red),
        rows=[case_heading(figures, case) for case in cases[:most]],
        columns=entrant_headings(figures),
        heat=heat_of(scores, figures.threshold),
        text=lambda row, column: case_score(figures, ranking[column], cases[row]),
        element=lambda r, c: case_element(figures, "Worst first", cases, r, ranking[c]),
        more=max(0, len(cases) - most),
        format=figures.format,
    )
    few = len(ranking) <= MOST_BARS_IN_A_GROUP and len(cases) * len(ranking) <= MOST_BARS
    if few and not right_or_wrong:
        return replace(as_bars(chart, scores), about="Worst first.", threshold=figures.threshold)
    return chart


def all_cases(figures: Figures) -> DenseHeatMap | None:
    cases, ranking = figures.worst_first, figures.ranking
    if len(cases) <= MOST_CASES_WITHOUT_OVERVIEW:
        return None
    return DenseHeatMap(
        title=f"All {len(cases):,} cases at a glance",
        about="A stripe for each case. Red from top to bottom is a case that every model fails.",
        rows=entrant_rows(figures),
        ends=("worst case", "best case"),
        heat=heat_of(figures.table[:, cases][ranking], figures.threshold),
        element=lambda row, column: case_element(
            figures, "Worst first", cases, column, ranking[row]
        ),
    )


def by_tag(figures: Figures, tag: TagGroups, most: int) -> HeatMap:
    ranking, sizes = figures.ranking, tag.totals(figures.chosen).astype(int)
    worst_first = np.argsort(tag.means(figures.case_means), kind="stable")
    groups = worst_first[sizes[worst_first] > 0].tolist()
    scores = tag.means(figures.table)[:, groups[:most]][ranking].T

    def element(row: int, column: int) -> ChartElement:
        group, entrant = groups[row], ranking[column]
        within = tag.group_of == group
        scored = int(np.count_nonzero(~np.isnan(figures.table[entrant, within])))
        score = figures.format.exact(scores[row, column], figures.tally(entrant, within))
        about = (
            f"{tag.title(group)}\n{figures.entrants[entrant].name}: "
            f"{score} on {count(scored, 'case')}."
        )
        return ChartElement(about, partial(figures.drill_down, tag.title(group), entrant, within))

    return HeatMap(
        title=f"By {tag.name}",
        about=f"Worst group first. Red is below {figures.format.short(figures.threshold)}.",
        rows=[
            Heading(tag.groups[group] or tag.title(group), note=count(sizes[group], "case"))
            for group in groups[:most]
        ],
        columns=entrant_headings(figures),
        heat=heat_of(scores, figures.threshold),
        text=lambda row, column: figures.format.short(scores[row, column], figures.threshold),
        element=element,
        more=max(0, len(groups) - most),
    )
