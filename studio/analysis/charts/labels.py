"""Charts of a classification task: precision and recall, and which labels get confused."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from studio.analysis.charts.chart_types import (
    Bar,
    BarChart,
    ChartElement,
    Heading,
    HeatMap,
    heat_of,
)
from studio.analysis.scores.figures import DrillDown
from studio.analysis.scores.label_counts import Confusion, LabelCounts
from studio.analysis.scores.score_format import percent
from studio.core.formatting import count, shortened, when

MOST_LABELS_IN_A_MATRIX = 12


def _name(counts: LabelCounts) -> str:
    return counts.figures.entrants[counts.entrant].name


def _answers(counts: LabelCounts, title: str, pairs: Iterable[Confusion]) -> DrillDown:
    """Open the cases behind these pairs, with the mistakes first."""
    ordered = sorted(pairs, key=lambda pair: pair.expected == pair.given)
    cases = dict.fromkeys(at for pair in ordered for at in counts.cases.get(pair, ()))
    return counts.figures.drill_down_to(title, np.array(list(cases), np.intp), counts.entrant)


def by_label(counts: LabelCounts, most: int) -> HeatMap:
    used = [label for label in counts.labels if counts.expected[label] or counts.given[label]]
    labels = sorted(used, key=lambda label: -counts.mistakes(label))[:most]
    shares = np.array([[counts.recall(x), counts.precision(x)] for x in labels]).reshape(-1, 2)
    totals = (counts.expected, counts.given)

    def text(row: int, column: int) -> str:
        right, total = counts.right[labels[row]], totals[column][labels[row]]
        if not total:
            return ("never expected", "never given")[column]
        return f"{percent(shares[row, column])} ({right:,} of {total:,})"

    def element(row: int, column: int) -> ChartElement:
        label = labels[row]
        right, times = counts.right[label], count(totals[column][label], "time")
        about = (
            f"“{label}” was expected {times}, and {_name(counts)} found {right:,} of them.",
            f"{_name(counts)} gave “{label}” {times}, and {right:,} of them were right.",
        )[column]
        title = f"{('Expected', 'Gave')[column]} “{label}”, mistakes first"

        def opens() -> DrillDown:
            return _answers(counts, title, (p for p in counts.pairs if p[column] == label))

        return ChartElement(about, opens if totals[column][label] else None)

    unused = len(counts.labels) - len(used)
    return HeatMap(
        title="Label by label",
        about=f"How often {_name(counts)} finds a label where it is expected, and how often it is "
        "right when it gives one. Most mistakes first."
        + when(unused, f" Left out: {count(unused, 'label')} neither expected nor given here."),
        rows=list(map(Heading, labels)),
        columns=[Heading("Found"), Heading("Right when given")],
        heat=heat_of(shares, counts.figures.threshold),
        text=text,
        element=element,
        more=max(0, len(used) - most),
    )


def _mistake(counts: LabelCounts, pair: Confusion) -> Heading:
    if pair.expected is None:
        return Heading(pair.given or "", note="given, but not expected")
    if pair.given is None:
        return Heading(pair.expected, note="left out" if counts.several else "given no label")
    return Heading(pair.expected, note=f"taken for “{pair.given}”")


def commonest_confusions(counts: LabelCounts, most: int) -> BarChart:
    pairs, badge = counts.confusions, counts.figures.entrants[counts.entrant].badge
    rows = [_mistake(counts, pair) for pair in pairs[:most]]

    def bar(pair: Confusion, row: Heading) -> Bar:
        title, times = f"“{row.text}” {row.note}", count(counts.pairs[pair], "time")
        element = ChartElement(f"{title}: {times}.", partial(_answers, counts, title, [pair]))
        return Bar(badge, counts.pairs[pair] / counts.pairs[pairs[0]], element, text=times)

    name = _name(counts)
    return BarChart(
        title="Commonest mix-ups",
        about=f"Each label, and what {name} made of it." if pairs else f"{name} made none.",
        rows=rows,
        bars=[[bar(pair, row)] for pair, row in zip(pairs, rows, strict=False)],
        more=max(0, len(pairs) - most),
    )


def confusion_matrix(counts: LabelCounts) -> HeatMap | None:
    """There is none where it would be too large to read, or a case can have several labels."""
    labels = counts.labels
    if counts.several or len(labels) > MOST_LABELS_IN_A_MATRIX:
        return None
    pairs = [[Confusion(label, given) for given in (*labels, None)] for label in labels]
    times = np.array([[counts.pairs[pair] for pair in row] for row in pairs])
    shares = times / np.maximum(1, times.sum(axis=1, keepdims=True))
    heat = (0.2 + 0.8 * shares) * np.where(np.eye(*times.shape), 1, -1)

    def element(row: int, column: int) -> ChartElement:
        pair, found = pairs[row][column], times[row, column]
        given = "something that is no label" if pair.given is None else f"“{pair.given}”"
        about = f"Where “{labels[row]}” is right, {_name(counts)} gave {given}"
        opens = partial(_answers, counts, f"Expected “{labels[row]}”, got {given}", [pair])
        return ChartElement(
            f"{about} {count(found, 'time')} ({shares[row, column]:.0%}).", opens if found else None
        )

    return HeatMap(
        title="Which labels get confused",
        about=f"A row is the right label, and a column what {_name(counts)} gave.",
        rows=list(map(Heading, labels)),
        columns=[Heading(shortened(name, 24)) for name in (*labels, "anything else")],
        heat=np.where(times, heat, np.nan),
        text=lambda row, column: f"{times[row, column]:,}",
        element=element,
    )
