"""Charts that look inside multiple choice: what a model picks, and how many questions there are."""

from collections.abc import Mapping, Sequence
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from studio.analysis.charts.chart_types import (
    Bar,
    BarChart,
    ChartElement,
    Heading,
    HeatMap,
    entrant_rows,
    heat_of,
)
from studio.analysis.scores.figures import DrillDown, Figures
from studio.analysis.scores.run_data import ScenarioData
from studio.analysis.scores.score_format import DECIMALS
from studio.core.badges import Badge
from studio.core.cases.choices import LETTERS, right_positions
from studio.core.formatting import count
from studio.core.setup.project import Case
from studio.kinds.multiple_choice.question import order_is_seen, shown_order
from studio.scoring.reading_facts import SHOWN_AT
from studio.scoring.scores import Floats

_right_places: WeakKeyDictionary[ScenarioData, Floats] = WeakKeyDictionary()


def right_places(data: ScenarioData) -> Floats:
    """Each shown letter's share of the right answer: a row for a case, a column for a letter."""
    if data not in _right_places:
        cases = data.scenario.cases
        table = np.zeros((len(cases), max(len(case.choices) for case in cases)))
        for row, case in enumerate(cases):
            if right := right_positions(case):
                order = shown_order(case, data.scenario.answer.multiple_choice)
                table[row, [order.index(at) for at in right]] = 1 / len(right)
        _right_places[data] = table
    return _right_places[data]


def favoured_positions(figures: Figures) -> HeatMap | None:
    data = figures.data
    if SHOWN_AT not in data.columns.values:
        return None
    places, ranking = right_places(data).shape[1], figures.ranking
    picks = np.where(figures.chosen[data.columns.case], data.columns.values[SHOWN_AT], np.nan)
    counts = np.zeros((len(ranking) + 1, places))
    for row, entrant in enumerate(ranking):
        own = picks[data.spans[entrant]]
        counts[row] = np.bincount(own[~np.isnan(own)].astype(int), minlength=places)
    counts[-1] = right_places(data)[figures.chosen].sum(axis=0)
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    surplus = shares - shares[-1]

    def drill_down(entrant: int, column: int) -> DrillDown:
        title = f"Where {figures.entrants[entrant].name} picks {LETTERS[column]}"
        return figures.drill_down(title, entrant, data.totals(picks == column)[entrant] > 0)

    def element(row: int, column: int) -> ChartElement:
        if row == len(ranking):
            return ChartElement(
                f"{LETTERS[column]} is right in {shares[row, column]:.1%} of the cases."
            )
        name, times = figures.entrants[ranking[row]].name, int(counts[row, column])
        opens = partial(drill_down, ranking[row], column) if times else None
        return ChartElement(f"{name} picks {LETTERS[column]} {count(times, 'time')}.", opens)

    about = (
        "How often each is picked. Red is more often than it is right, which a fair guesser "
        "would not do."
    )
    if not order_is_seen(figures.scenario):
        about = "The model does not see the choices' order here, so it cannot favour a position."
    return HeatMap(
        title="Favoured positions",
        about=about,
        rows=[*entrant_rows(figures), Heading("The right answers")],
        columns=[
            Heading(f"Choice {letter}" if places < 9 else letter) for letter in LETTERS[:places]
        ],
        heat=np.where((surplus > 0.02) & order_is_seen(figures.scenario), -1.5 * surplus, np.nan),
        text=lambda row, column: f"{shares[row, column]:.0%}",
        element=element,
    )


def normalisation(figures: Figures) -> HeatMap | None:
    data, scores, ranking = figures.data, figures.scores, figures.ranking
    values = data.columns.values
    if "acc_norm" not in values or order_is_seen(figures.scenario):
        return None
    changed = data.picks_changed & figures.chosen
    tables = [scores.by_case(values[name]) for name in ("acc", "acc_norm")]
    means = np.column_stack([figures.means(table, ranking) for table in tables])

    def element(row: int, column: int) -> ChartElement:
        entrant = ranking[row]
        about = (
            f"{figures.entrants[entrant].name}: {DECIMALS.exact(means[row, 0])} as it is, "
            f"{DECIMALS.exact(means[row, 1])} for its length."
        )
        title = "Allowing for length changed the answer"
        opens = partial(figures.drill_down, title, entrant, changed[entrant])
        return ChartElement(about, opens if changed[entrant].any() else None)

    return HeatMap(
        title="Allowing for length",
        about="A long choice is less likely. Allowing for that can change the pick.",
        rows=entrant_rows(figures),
        columns=[
            Heading("Right, as it is"),
            Heading("Right, for its length"),
            Heading("Picks changed"),
        ],
        heat=np.column_stack([heat_of(means, figures.threshold), np.full(len(ranking), np.nan)]),
        text=lambda r, c: (
            f"{changed[ranking[r]].sum():,}" if c == 2 else DECIMALS.short(means[r, c])
        ),
        element=element,
    )


def group_sizes(
    tag: str, groups: Mapping[str, Sequence[Case]], most: int, *, equal: bool
) -> BarChart:
    sizes = [(name, len(cases)) for name, cases in groups.items()]
    total, largest = sum(size for _, size in sizes), max(size for _, size in sizes)

    def bar(name: str, size: int) -> Bar:
        element = ChartElement(f"{name}: {size / total:.1%} of the cases.")
        return Bar(Badge(-1), size / largest, element, text=f"{size:,}")

    counts = "Each group counts equally" if equal else "A larger group counts for more"
    return BarChart(
        title=f"Cases per {tag}",
        about=f"{counts} in the score.",
        rows=[Heading(name) for name, _ in sizes[:most]],
        bars=[[bar(name, size)] for name, size in sizes[:most]],
        more=max(0, len(sizes) - most),
    )
