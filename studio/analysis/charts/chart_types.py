"""Charts as data, free of Qt. A cell's text is computed only when it is asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studio.analysis.scores.figures import DrillDown, Figures
from studio.analysis.scores.score_format import DECIMALS, ScoreFormat
from studio.core.badges import Badge
from studio.core.formatting import when
from studio.scoring.scores import Floats

# Red and blue-green stay apart under colour blindness.
_COLD, _WARM = np.array([16, 152, 150]), np.array([226, 84, 58])


@dataclass(frozen=True, slots=True)
class ChartElement:
    """The tooltip of a bar, cell or point, and the cases that a click on it opens."""

    about: str
    drill_down: Callable[[], DrillDown] | None = None


@dataclass(frozen=True, slots=True)
class Heading:
    """The label of a row, a column or a legend entry."""

    text: str
    badge: Badge | None = None
    note: str = ""


@dataclass(frozen=True, slots=True)
class Bar:
    badge: Badge
    value: float | None  # None draws no bar and a dash, since unknown is not 0
    element: ChartElement
    interval: tuple[float, float] | None = None
    text: str = ""  # instead of the value


@dataclass(frozen=True, slots=True, kw_only=True)
class Chart:
    title: str
    about: str
    conclusion: str = ""  # shown above the caption, in larger type
    legend: Sequence[Heading] = ()
    more: int = 0  # rows that were left out
    threshold: float | None = None
    format: ScoreFormat = DECIMALS  # of the values, intervals, axis and pass mark


@dataclass(frozen=True, slots=True, kw_only=True)
class BarChart(Chart):
    rows: Sequence[Heading]
    bars: Sequence[Sequence[Bar]]


@dataclass(frozen=True, slots=True, kw_only=True)
class HeatMap(Chart):
    rows: Sequence[Heading]
    columns: Sequence[Heading]
    heat: Floats  # from -1, bad, to 1, good; NaN has no colour
    text: Callable[[int, int], str]
    element: Callable[[int, int], ChartElement]


@dataclass(frozen=True, slots=True, kw_only=True)
class DenseHeatMap(Chart):
    """A heat map with too many columns to label, each drawn as a thin stripe."""

    rows: Sequence[Heading]
    ends: tuple[str, str]
    heat: Floats
    element: Callable[[int, int], ChartElement]


@dataclass(frozen=True, slots=True, kw_only=True)
class Histograms(Chart):
    rows: Sequence[Heading]
    shares: Floats  # a column for each bin of scores from 0 to 1
    element: Callable[[int, int], ChartElement]


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    element: ChartElement
    interval: tuple[float, float] | None = None
    ringed: bool = False


@dataclass(frozen=True, kw_only=True)
class ScatterPlot(Chart):
    series: Sequence[Sequence[Point]]  # one for each entry of the legend, joined by a line
    x_title: str
    x_range: tuple[float, float]
    x_ticks: Sequence[tuple[float, str]]

    @property
    def y_ticks(self) -> list[float]:
        low, high = (round(end * 10) for end in self.y_range)
        return [tenth / 10 for tenth in range(high, low - 1, -1 if high - low < 7 else -2)]

    def fractions(self, x: float, y: float) -> tuple[float, float]:
        """How far across and how far up the plot a point lies."""
        (first, last), (low, high) = self.x_range, self.y_range
        return (x - first) / (last - first), (y - low) / (high - low)

    @cached_property
    def y_range(self) -> tuple[float, float]:
        """Whole tenths around all that is drawn."""
        points = [point for each in self.series for point in each]
        ys = [y for p in points for y in (p.y, *(p.interval or ()))] + [self.threshold or 1]
        low, high = np.floor(min(ys) * 10 - 0.2) / 10, np.ceil(max(ys) * 10 + 0.2) / 10
        return max(0.0, float(low)), min(1.0, float(high))


def free_place(x: float, y: float, taken: Sequence[tuple[float, float]], size: float) -> float:
    """Return the nearest x at which a dot hides none of the dots that are `taken`."""
    near = [across for across, up in taken if abs(up - y) < size * 0.8]
    tries = (x + step * size / 4 * side for step in count() for side in (1, -1))
    return next(at for at in tries if all(abs(at - other) >= size * 0.9 for other in near))


def heat_of(scores: Floats, threshold: float) -> Floats:
    """Passing and failing differ in hue however near the pass mark they are."""
    above = 0.2 + 0.8 * (scores - threshold) / max(1 - threshold, 0.2)
    below = -0.2 - 0.8 * (threshold - scores) / max(threshold, 0.2)
    return np.where(scores >= threshold, above, below)


def heat_colours(heat: Floats, background: str, unknown: str) -> NDArray[np.uint8]:
    """Return an RGB colour for each value, pale enough to write on."""
    plain, neutral = (np.array(list(bytes.fromhex(each[1:]))) for each in (background, unknown))
    known: Any = np.nan_to_num(heat)[..., None]
    strength = np.where(known < 0, 0.72, 0.5) * np.minimum(1, np.abs(known))
    mixed = plain + (np.where(known < 0, _WARM, _COLD) - plain) * strength
    return np.where(np.isnan(heat)[..., None], neutral, mixed).astype(np.uint8)


def blank(title: str, about: str) -> BarChart:
    """Return a chart that has a title and a caption but no data."""
    return BarChart(title=title, about=about, rows=[], bars=[])


def entrant_headings(figures: Figures) -> list[Heading]:
    """Return a heading for each entrant, with the best first."""
    return [Heading(figures.entrants[n].name, figures.entrants[n].badge) for n in figures.ranking]


def entrant_rows(figures: Figures) -> list[Heading]:
    """Like `entrant_headings`, but with the prompt's name on a line of its own."""
    prompts = figures.scenario.prompts
    return [
        Heading(
            figures.run.labels[e.model], e.badge, when(len(prompts) > 1, prompts[e.prompt].name)
        )
        for e in (figures.entrants[n] for n in figures.ranking)
    ]
