"""Charts as SVG, for reports, which run no script."""

import math
from itertools import pairwise

from auditor.core.clock import DAY, to_datetime
from auditor.core.plain import shorten, text_width
from auditor.reports.diagram import draw_diagram
from auditor.reports.drawing import GRID, element, label, picture
from auditor.reports.layout import Chart, Curve, Diagram, Heatmap
from auditor.reports.palette import CORRELATION, SERIES, UNKNOWN

# Past this many judges a cell is too small to hold its number.
LABELLED_CELLS = 16


def to_svg(chart: Chart | Diagram) -> str:
    if isinstance(chart, Diagram):
        return draw_diagram(chart)
    return _heatmap(chart) if isinstance(chart, Heatmap) else _curve(chart)


def _shade(value: float) -> str:
    stops = pairwise(CORRELATION)
    (start, low), (end, high) = next((pair for pair in stops if value <= pair[1][0]), CORRELATION[-2:])
    mix = min(1, max(0, (value - start) / (end - start)))
    channels = zip(bytes.fromhex(low[1:]), bytes.fromhex(high[1:]), strict=True)
    return "#" + bytes(round(one + (other - one) * mix) for one, other in channels).hex()


def _heatmap(chart: Heatmap) -> str:
    count = len(chart.labels)
    names = [f"{shorten(name, 26)} ({number})" for number, name in enumerate(chart.labels, 1)]
    side = min(40.0, 450 / count)
    size = min(11.0, side * 0.8)
    left = 8 + size * 0.6 * max(map(text_width, names))
    shapes = []
    for row, values in enumerate(chart.values):
        shapes.append(label(left - 6, (row + 0.5) * side + size / 3, names[row], "end", size))
        shapes.append(label(left + (row + 0.5) * side, count * side + size + 3, str(row + 1), size=size))
        for column, value in enumerate(values):
            x, y = left + column * side, row * side
            blank = value is None or row == column
            fill = "#fafbfc" if value is None or blank else _shade(value)
            shapes.append(element("rect", x=x, y=y, width=side * 0.95, height=side * 0.95, fill=fill))
            if count <= LABELLED_CELLS and row != column:
                text = "—" if value is None else f"{value:.2f}"
                ink = "#fff" if abs(value or 0) > 0.65 else "#1c2230"
                shapes.append(
                    label(x + side * 0.475, y + side / 2 + 3, text, size=min(11.0, side / 3), fill=ink)
                )
    right = left + count * side + 14
    for step, value in enumerate((1.0, 0.5, 0.0, -0.5)):
        shapes.append(element("rect", x=right, y=step * 16, width=12, height=15, fill=_shade(value)))
        shapes.append(label(right + 17, step * 16 + 11, f"φ = {value:g}", "start", 10))
    return picture(chart.title, right + 66, max(66, count * side + 20), shapes)


def _ticks(top: float) -> list[float]:
    unit = 10 ** math.floor(math.log10(top / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if top / (unit * factor) <= 6)
    return [step * number for number in range(math.ceil(top / step - 1e-9) + 1)]


def _x_ticks(chart: Curve) -> list[tuple[float, str]]:
    xs = chart.xs
    if not chart.dates:
        return [(x, f"{x:g}") for x in xs[:: math.ceil(len(xs) / 12)]]
    span = xs[-1] - xs[0]
    form = "%b %Y" if span > 365 * DAY else "%d %b" if span > 4 * DAY else "%d %b %H:%M"
    times = sorted({round(xs[0] + span * step / 4) for step in range(5)})
    return [(time, to_datetime(time).strftime(form)) for time in times]


def _curve(chart: Curve) -> str:
    width, left, top, bottom = 600, 56, 12, 200
    xs = chart.xs
    ticks = _ticks(max(value for series in chart.series for value in (*series.y, *series.high)) or 1)

    def across(x: float) -> float:
        return left + 14 + (width - left - 44) * ((x - xs[0]) / (xs[-1] - xs[0]) if len(xs) > 1 else 0.5)

    def up(y: float) -> float:
        return bottom - (bottom - top) * y / ticks[-1]

    def path(points: list[tuple[float, float]]) -> str:
        return " ".join(f"{across(x):.1f},{up(y):.1f}" for x, y in points)

    shapes = [label((left + width) / 2, bottom + 34, chart.x_label)]
    shapes.append(label(-(top + bottom) / 2, 12, chart.y_label, transform="rotate(-90)"))
    for tick in ticks:
        shapes.append(element("line", x1=left, x2=width, y1=up(tick), y2=up(tick), stroke=GRID))
        shapes.append(
            label(left - 6, up(tick) + 4, f"{tick * 100:g}%" if chart.percent else f"{tick:g}", "end")
        )
    shapes += [label(across(x), bottom + 16, text) for x, text in _x_ticks(chart)]
    for number, mark in enumerate(chart.marks):
        x = across(mark.x)
        shapes.append(element("line", x1=x, x2=x, y1=top, y2=bottom, stroke=UNKNOWN, stroke_dasharray="2 3"))
        offset, anchor = (-4, "end") if x > width / 2 else (4, "start")
        y = bottom - 6 - (bottom - top) * mark.height - 12 * (number % 4)
        shapes.append(label(x + offset, y, shorten(mark.label, 44), anchor, 10))
    legend = bottom + 42
    for number, series in chart.numbered:
        colour = UNKNOWN if series.baseline else SERIES[number % len(SERIES)]
        line = {"stroke": colour, "stroke_width": 2, "stroke_dasharray": "5 4" if series.baseline else "none"}
        points = list(zip(series.x, series.y, strict=True))
        if series.low:
            band = [
                *zip(series.x, series.high, strict=True),
                *reversed(list(zip(series.x, series.low, strict=True))),
            ]
            shapes.append(element("polygon", points=path(band), fill=colour, stroke=colour, opacity="0.16"))
        shapes.append(element("polyline", points=path(points), fill="none", **line))
        shapes += [element("circle", cx=across(x), cy=up(y), r=3, fill=colour) for x, y in points]
        if len(chart.series) > 1 and not series.continues:
            legend += 16
            shapes.append(element("line", x1=left, x2=left + 22, y1=legend - 10, y2=legend - 10, **line))
            shapes.append(label(left + 28, legend - 6, shorten(series.name, 80), "start"))
    return picture(chart.title, width, legend, shapes)
