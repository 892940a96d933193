"""Horizontal bars from 0 to 1, in named groups, each with its value beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from studio.ui.theme import theme
from studio.ui.widgets.labels import one_line, tip
from studio.ui.widgets.marks import Mark


@dataclass(frozen=True, slots=True)
class Bar:
    mark: Mark
    value: float | None  # None draws no bar and a dash, since unknown is not 0
    about: str
    interval: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True)
class Group:
    title: str  # of one line or two
    bars: tuple[Bar, ...]


class BarChart(pg.PlotWidget):  # type: ignore[misc]
    """Its height follows from its bars, and the vertical unit is the pixel."""

    bar_clicked = Signal(int, object)  # its group's position, and its Mark

    def __init__(self, name: str, thickness: int = 11, *, clickable: bool = False) -> None:
        super().__init__(background=None, enableMenu=False)
        self.groups: tuple[Group, ...] = ()
        self.threshold: float | None = None
        self._thickness = thickness
        self._rows: list[tuple[float, int, Bar]] = []  # each bar's middle, and its group
        self._middles: list[float] = []
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(240)
        self.setStyleSheet("QGraphicsView { background: transparent; border: none }")
        if clickable:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        plot = self.getPlotItem()
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.invertY()
        plot.showAxes((True, True, True, False), showValues=(True, True, True, False))
        for side in ("left", "top", "right"):
            axis = plot.getAxis(side)
            axis.setStyle(
                tickLength=0,
                tickAlpha=0,
                hideOverlappingLabels=False,
                tickTextOffset=4 if side == "top" else 8,
            )
            axis.setPen(pg.mkPen(0, 0, 0, 0))
        theme().changed.connect(self._draw)

    def display(self, groups: Sequence[Group], threshold: float | None = None) -> None:
        if (tuple(groups), threshold) != (self.groups, self.threshold):
            self.groups, self.threshold = tuple(groups), threshold if groups else None
            self._draw()

    def _draw(self) -> None:
        plot, colours, line = self.getPlotItem(), theme().colours, self.fontMetrics().height()
        plot.clear()
        height = self._lay_out(line)
        top = 0 if self.threshold is None else line + 4
        plot.getAxis("top").setHeight(top)
        self.setFixedHeight(round(height) + top + 2)
        plot.setRange(xRange=(0, 1.004), yRange=(0, max(height, 1)), padding=0)

        known = [(y, bar) for y, _, bar in self._rows if bar.value is not None]
        shape = {"x0": 0, "height": self._thickness, "pen": pg.mkPen(None)}
        if self._rows:
            middles = [y for y, _, _ in self._rows]
            plot.addItem(pg.BarGraphItem(y=middles, width=1, brush=colours.window, **shape))
        if known:
            plot.addItem(
                pg.BarGraphItem(
                    y=[y for y, _ in known],
                    width=[bar.value for _, bar in known],
                    brushes=[bar.mark.colour for _, bar in known],
                    **shape,
                )
            )
        for y, bar in known:
            if bar.interval:
                (low, high), cap = bar.interval, self._thickness / 4
                xs, ys = (
                    [low, low, low, high, high, high],
                    [y - cap, y + cap, y, y, y - cap, y + cap],
                )
                plot.addItem(pg.PlotCurveItem(xs, ys, pen=pg.mkPen(colours.text, width=1)))
        if self.threshold is not None:
            pen = pg.mkPen(colours.muted, width=1, style=Qt.PenStyle.DashLine)
            plot.addItem(pg.InfiniteLine(self.threshold, pen=pen))
        self._label_axes()
        self.setAccessibleDescription(" ".join(bar.about for _, _, bar in self._rows[:60]))

    def _lay_out(self, line: int) -> float:
        self._rows, self._middles = [], []
        pitch, y = max(self._thickness + 4, line - 1), 0.0
        for position, group in enumerate(self.groups):
            bars = len(group.bars) * pitch
            height = max(bars, (group.title.count("\n") + 1) * line) + 10
            first = y + (height - bars + pitch) / 2
            self._rows += [(first + n * pitch, position, bar) for n, bar in enumerate(group.bars)]
            self._middles.append(y + height / 2)
            y += height
        return y

    def _label_axes(self) -> None:
        plot, colours, metrics = self.getPlotItem(), theme().colours, self.fontMetrics()
        titles = [[one_line(part) for part in group.title.split("\n")] for group in self.groups]
        widest = max((metrics.horizontalAdvance(p) for parts in titles for p in parts), default=0)
        room = min(widest + 2, int(self.width() * 0.46))
        fitted = [
            "\n".join(metrics.elidedText(part, Qt.TextElideMode.ElideRight, room) for part in parts)
            for parts in titles
        ]
        values = [
            (y, f"{'  –   ' if bar.value is None else f'{bar.value:.2f}'}  {bar.mark.text}")
            for y, _, bar in self._rows
        ]
        marks = [] if self.threshold is None else [(self.threshold, f"pass {self.threshold:.2f}")]
        value_room = max((metrics.horizontalAdvance(text) for _, text in values), default=0)
        for side, ticks, colour, width in (
            ("left", list(zip(self._middles, fitted, strict=True)), colours.text, room + 12),
            ("right", values, colours.text, value_room + 12),
            ("top", marks, colours.muted, None),
        ):
            axis = plot.getAxis(side)
            axis.setTicks([ticks])
            axis.setTextPen(colour)
            axis.setTickFont(self.font())
            if width:
                axis.setWidth(width)

    def _row_at(self, point: QPoint) -> tuple[float, int, Bar] | None:
        y = self.getPlotItem().vb.mapSceneToView(self.mapToScene(point)).y()
        return min(self._rows, key=lambda each: abs(each[0] - y), default=None) if y >= 0 else None

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (found := self._row_at(event.pos())):
            QToolTip.showText(event.globalPos(), tip(found[2].about), self)
            return True
        return bool(super().viewportEvent(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        found = self._row_at(event.position().toPoint())
        if found and event.button() == Qt.MouseButton.LeftButton:
            self.bar_clicked.emit(found[1], found[2].mark)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:  # pyqtgraph calls this itself, before the chart is built
            self._label_axes()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # it scrolls the page
