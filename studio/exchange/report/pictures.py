"""The drawn parts of a report, as SVG images inside the page. Words stay outside them where they
can, so that they wrap, and can be searched and read aloud."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape

from studio.analysis.charts.chart_types import Bar, ScatterPlot, free_place

BAR_SIZE = (260, 16)
PLOT_SIZE = (640, 260)
# The PDF writer turns a picture into pixels at the size that it states.
_SHARPNESS = 3
_INK, _MUTED, _FAINT = "#1a1f29", "#596273", "#e9ebf0"


def _image(size: tuple[int, int], parts: Iterable[str]) -> str:
    width, height = size
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width * _SHARPNESS}" height="{height * _SHARPNESS}" '
        f'font-family="sans-serif" font-size="11">{"".join(parts)}</svg>'
    )
    return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()


def _path(steps: str, colour: str, *, dashed: bool = False) -> str:
    dashes = ' stroke-dasharray="3 2"' if dashed else ""
    return f'<path d="{steps}" fill="none" stroke="{colour}"{dashes}/>'


def _text(x: float, y: float, text: str, anchor: str = "middle", colour: str = _MUTED) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{escape(text)}</text>'


def bar_picture(bar: Bar, threshold: float | None, width: int) -> str:
    height = BAR_SIZE[1]
    parts = [
        f'<rect y="2" width="{share * width:.1f}" height="{height - 4}" fill="{colour}"/>'
        for share, colour in ((1, _FAINT), (bar.value or 0, bar.badge.colour))
    ]
    if bar.interval:
        low, high = (0.5 + end * (width - 1) for end in bar.interval)
        parts.append(_path(f"M{low:.1f} 5v6m0 -3H{high:.1f}m0 -3v6", _INK))
    if threshold is not None:
        parts.append(_path(f"M{0.5 + threshold * (width - 1):.1f} 0v{height}", _MUTED, dashed=True))
    return _image((width, height), parts)


def points_picture(chart: ScatterPlot) -> str:
    left, top, right, bottom = 40, 14, PLOT_SIZE[0] - 20, PLOT_SIZE[1] - 40

    def across(x: float) -> float:
        return round(left + chart.fractions(x, 0)[0] * (right - left), 1)

    def down(y: float) -> float:
        return round(bottom - chart.fractions(0, y)[1] * (bottom - top), 1)

    parts = [_text((left + right) / 2, bottom + 34, chart.x_title)]
    for y in chart.y_ticks:
        parts += [
            _path(f"M{left} {down(y)}H{right}", _FAINT),
            _text(left - 6, down(y) + 4, chart.format.tick(y), "end"),
        ]
    parts += [_text(across(x), bottom + 16, text) for x, text in chart.x_ticks]
    if chart.threshold is not None:
        parts.append(_path(f"M{left} {down(chart.threshold)}H{right}", _MUTED, dashed=True))
        mark = f"pass {chart.format.short(chart.threshold)}"
        parts.append(_text(left + 4, down(chart.threshold) - 4, mark, "start"))
    spacing = 25 if any(point.ringed for each in chart.series for point in each) else 18
    marks, taken = [], list[tuple[float, float]]()
    for heading, series in zip(chart.legend, chart.series, strict=True):
        assert heading.badge
        for point in series:
            x, y, badge = across(point.x), down(point.y), heading.badge
            if point.interval:
                parts.append(
                    _path(f"M{x} {down(point.interval[0])}V{down(point.interval[1])}", badge.colour)
                )
            true_x, x = x, free_place(x, y, taken, spacing)
            taken.append((x, y))
            parts.append(_path(f"M{true_x} {y}H{x}", badge.colour))
            marks.append(f'<circle cx="{x}" cy="{y}" r="9" fill="{badge.colour}" stroke="#fff"/>')
            if point.ringed:
                marks.append(f'<circle cx="{x}" cy="{y}" r="12" fill="none" stroke="{_INK}"/>')
            marks.append(_text(x, y + 4, badge.text, colour=badge.ink))
    return _image(PLOT_SIZE, parts + marks)
