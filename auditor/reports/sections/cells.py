"""Estimates and models as figures and table cells."""

from collections.abc import Callable, Iterable, Sequence

from auditor.core.clock import parse_time
from auditor.core.estimates import Estimate, value_of
from auditor.core.events import NO_MODEL
from auditor.core.prose import listed, percent
from auditor.core.results.drift import Switch
from auditor.reports.layout import Cell, Figure, Mark
from auditor.reports.palette import family_colour

Formatter = Callable[[float], str]
MOST_MARKS = 6


def decimals(places: int) -> Formatter:
    return lambda value: f"{value:.{places}f}".replace("-", "−")


def interval(estimate: Estimate, show: Formatter = percent) -> str:
    return f"{show(estimate['low'])} to {show(estimate['high'])}"


def sentence(reason: str) -> str:
    return f"{reason[:1].upper()}{reason[1:].rstrip('.')}."


def estimate_figure(
    label: str, estimate: Estimate, show: Formatter = percent, help: str = "", query: str = ""
) -> Figure:
    if estimate["value"] is None:
        return Figure(label, "Cannot tell", estimate["reason"], help)
    return Figure(
        label, show(estimate["value"]), f"{interval(estimate, show)} · n = {estimate['n']:,}", help, query
    )


def estimate_cell(estimate: Estimate, show: Formatter = percent, query: str = "") -> Cell:
    if estimate["value"] is None:
        return Cell("—", estimate["reason"])
    return Cell(show(estimate["value"]), f"{interval(estimate, show)} · n = {estimate['n']:,}", query)


def band(estimates: Sequence[Estimate]) -> tuple[list[float], list[float], list[float]]:
    """The values and limits of a curve whose every point is known."""
    return (
        [value_of(one) for one in estimates],
        [one["low"] for one in estimates],
        [one["high"] for one in estimates],
    )


def switch_label(switch: Switch) -> str:
    return f"{switch['component']}: {switch['of']} {listed(switch['after'], most=2)}"


def switch_marks(switches: Iterable[Switch], height: float = 0) -> list[Mark]:
    found = {(parse_time(one["time"]), switch_label(one)) for one in switches}
    return [Mark(*one, height) for one in sorted(found)[-MOST_MARKS:]]


def model_cell(model: str | None, family: str | None, detail: str = "") -> Cell:
    return Cell("no model" if model == NO_MODEL else model or "unknown", detail, colour=family_colour(family))
