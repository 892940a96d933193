"""Drawing lettered points, and lines through them."""

from typing import cast

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from studio.analysis.charts.chart_types import ChartElement, ScatterPlot, free_place
from studio.core.badges import Badge
from studio.ui.charts.canvas import CENTRE, RIGHT, SPACE, Canvas
from studio.ui.charts.hit_areas import HitAreas, ListedHitAreas

DOT, RING = 20, 28


def draw_points(canvas: Canvas, chart: ScatterPlot) -> HitAreas:
    if not chart.series:
        return ListedHitAreas()
    canvas.legend(chart.legend)
    unit, line, colours = chart.format, canvas.line, canvas.colours
    left = canvas.measure(unit.tick(1)) + SPACE
    tall = (220 if chart.x_title else 130) + 5 * len(chart.series)
    box = QRectF(left, canvas.height + RING / 2, canvas.width - left - DOT, tall)

    def place(x: float, y: float) -> QPointF:
        across, up = chart.fractions(x, y)
        return QPointF(box.left() + across * box.width(), box.bottom() - up * box.height())

    for y in chart.y_ticks:
        level = place(0, y).y()
        canvas.stroke([box.left(), box.right()], [level] * 2, colours.border)
        canvas.label(QRectF(0, level - line / 2, left - 6, line), unit.tick(y), RIGHT, small=True)
    for x, text in chart.x_ticks:
        canvas.label(
            QRectF(place(x, 0).x() - 40, box.bottom() + RING / 2, 80, line),
            text,
            CENTRE,
            small=True,
        )
    canvas.height = box.bottom() + RING / 2 + line
    if chart.x_title:
        canvas.label(
            QRectF(left, canvas.height, box.width(), line), chart.x_title, CENTRE, small=True
        )
        canvas.height += line
    if chart.threshold is not None:
        level = place(0, chart.threshold).y()
        canvas.pass_line([box.left(), box.right()], [level] * 2)
        canvas.label(
            QRectF(left + 4, level - line, 90, line),
            f"pass {unit.short(chart.threshold)}",
            small=True,
        )

    dots: list[tuple[QRectF, Badge, ChartElement]] = []
    rings: list[QPointF] = []
    spacing = RING if any(point.ringed for each in chart.series for point in each) else DOT
    for heading, series in zip(chart.legend, chart.series, strict=True):
        badge, places = cast(Badge, heading.badge), [place(point.x, point.y) for point in series]
        canvas.stroke([p.x() for p in places], [p.y() for p in places], badge.colour, width=2)
        for point, at in zip(series, places, strict=True):
            if point.interval:
                canvas.stroke(
                    [at.x()] * 2, [place(0, end).y() for end in point.interval], badge.colour
                )
            # Only a line's last point has a letter. It is shifted sideways if it would overlap.
            size, x = DOT if point is series[-1] else DOT / 2, at.x()
            if size == DOT:
                lettered = [area.center().toTuple() for area, _, _ in dots if area.width() == DOT]
                x = free_place(x, at.y(), lettered, spacing)
                canvas.stroke([at.x(), x], [at.y()] * 2, badge.colour, width=2)
            rings += [QPointF(x, at.y())] * point.ringed
            dots.append((QRectF(x - size / 2, at.y() - size / 2, size, size), badge, point.element))
    canvas.add(
        pg.ScatterPlotItem(
            pos=[each.toTuple() for each in rings],
            size=RING - 1,
            brush=None,
            pen=pg.mkPen(colours.text, width=1.5),
            pxMode=False,
            antialias=True,
        )
    )
    canvas.add(
        pg.ScatterPlotItem(
            pos=[area.center().toTuple() for area, _, _ in dots],
            size=[area.width() for area, _, _ in dots],
            brush=[badge.colour for _, badge, _ in dots],
            pen=colours.surface,
            pxMode=False,
            antialias=True,
        )
    )
    for area, badge, _ in dots:
        if area.width() == DOT:
            canvas.label(
                area.adjusted(-4, 0, 4, 0), badge.text, CENTRE, small=True, colour=badge.ink
            )
    return ListedHitAreas([(area.adjusted(-3, -3, 3, 3), element) for area, _, element in dots])
