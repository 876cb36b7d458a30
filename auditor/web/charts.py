"""Charts as plotly figures. The browser adds the theme's ink and grid colours."""

from html import escape
from typing import Any

from auditor.core.clock import to_rfc3339
from auditor.core.plain import printable, shorten
from auditor.reports.layout import Chart, Curve, Heatmap, Series, items_with
from auditor.reports.palette import CORRELATION, SERIES, UNKNOWN
from auditor.reports.svg import LABELLED_CELLS

Json = dict[str, Any]


def _text(name: str, most: int = 80) -> str:
    """Plotly reads tags in any text, and `%{…}` in some."""
    return escape(shorten(printable(name), most), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def plotly_figure(chart: Chart) -> Json:
    """`customdata` holds the query of what lies behind each mark."""
    return _heatmap(chart) if isinstance(chart, Heatmap) else _curve(chart)


def _heatmap(chart: Heatmap) -> Json:
    places = list(range(len(chart.labels)))

    def grid(cell: Any) -> list[list[Any]]:
        return [[None if row == column else cell(row, column) for column in places] for row in places]

    def hover(row: int, column: int) -> str:
        phi = chart.values[row][column]
        figure = "too few errors to tell" if phi is None else f"φ = {phi:.2f}"
        pair = f"{_text(chart.labels[row])}<br>{_text(chart.labels[column])}"
        return f"{pair}<br><b>{figure}</b>, both wrong on {chart.counts[row][column]:,}"

    def number(row: int, column: int) -> str:
        return "—" if chart.values[row][column] is None else f"{chart.values[row][column]:.2f}"

    trace = {
        "type": "heatmap",
        "z": grid(lambda row, column: chart.values[row][column]),
        "hovertext": grid(hover),
        "hoverinfo": "text",
        "hoverongaps": False,
        "customdata": grid(
            lambda row, column: items_with(
                "wrong", chart.labels[row], chart.labels[column], truth=chart.truth
            )
        ),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[(stop + 1) / 2, colour] for stop, colour in CORRELATION],
        "colorbar": {"title": {"text": "φ"}, "thickness": 10, "outlinewidth": 0, "len": 0.9},
        "xgap": 2 if len(places) <= 30 else 0,
        "ygap": 2 if len(places) <= 30 else 0,
    }
    if len(places) <= LABELLED_CELLS:
        texts = [[cell or "" for cell in row] for row in grid(number)]
        trace |= {"text": texts, "texttemplate": "%{text}", "textfont": {"weight": 600}}
    # Places, not names, are the coordinates: names that look like numbers or dates would move.
    axis = {"tickvals": places, "showgrid": False, "zeroline": False, "automargin": True, "fixedrange": True}
    axis |= {"ticktext": [_text(name, 26) for name in chart.labels], "ticks": ""}
    height = min(1100, 130 + max(14 * len(places), min(46 * len(places), 480)))
    return {
        "data": [trace],
        "layout": {"xaxis": axis, "yaxis": axis | {"autorange": "reversed"}, "height": height},
    }


def _x(chart: Curve, x: float) -> float | str:
    return to_rfc3339(round(x)) if chart.dates else x


def _marks(chart: Curve) -> Json:
    shapes, annotations, middle = [], [], (chart.xs[0] + chart.xs[-1]) / 2
    for number, mark in enumerate(chart.marks):
        x, line = _x(chart, mark.x), {"color": UNKNOWN, "width": 1.5, "dash": "dot"}
        shapes.append({"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line})
        place = {
            "x": x,
            "yref": "paper",
            "y": mark.height,
            "yshift": 4 + 16 * (number % 4),
            "yanchor": "bottom",
        }
        side = "right" if mark.x > middle else "left"
        annotations.append(place | {"text": _text(mark.label, 44), "showarrow": False, "xanchor": side})
    return {"shapes": shapes, "annotations": annotations} if shapes else {}


def _series(chart: Curve, series: Series, colour: str) -> list[Json]:
    form = ".1%" if chart.percent else ".2f"
    xs = [_x(chart, x) for x in series.x]
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "name": _text(series.name, 60),
        "showlegend": not series.continues,
        "x": xs,
        "y": list(series.y),
        "line": {"color": colour, "width": 2.5, "dash": "dash" if series.baseline else "solid"},
        "customdata": [chart.query] * len(series.x),
        "hovertemplate": f"{_text(series.name)}: <b>%{{y:{form}}}</b>",
    }
    if not series.low:
        return [line | {"hovertemplate": f"{line['hovertemplate']}<extra></extra>"}]
    limits = [f"{low:{form}} to {high:{form}}" for low, high in zip(series.low, series.high, strict=True)]
    band = {
        "type": "scatter",
        "mode": "lines",
        "x": [*xs, *reversed(xs)],
        "y": [*series.high, *reversed(series.low)],
        "fill": "toself",
        "fillcolor": colour,
        "opacity": 0.16,
        "line": {"width": 0 if len(series.x) > 1 else 8, "color": colour},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    return [
        band,
        line | {"text": limits, "hovertemplate": f"{line['hovertemplate']} (%{{text}})<extra></extra>"},
    ]


def _curve(chart: Curve) -> Json:
    data = [
        trace
        for number, series in chart.numbered
        for trace in _series(chart, series, UNKNOWN if series.baseline else SERIES[number % len(SERIES)])
    ]
    xs = chart.xs
    axis = {"automargin": True, "fixedrange": True, "zeroline": False}
    ticks: Json = {"type": "date"} if chart.dates else {"tickvals": xs[:: len(xs) // 12 + 1]}
    layout = {
        "height": 280 if len(chart.series) == 1 else 320,
        "showlegend": len(chart.series) > 1,
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        "xaxis": axis | {"title": {"text": chart.x_label}, "showgrid": False} | ticks,
        "yaxis": axis
        | {
            "title": {"text": chart.y_label},
            "rangemode": "tozero",
            "tickformat": ".1~%" if chart.percent else "",
        },
    }
    return {"data": data, "layout": layout | _marks(chart)}
