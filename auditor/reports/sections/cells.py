"""Estimates and models as figures and table cells."""

from collections.abc import Callable, Sequence

from auditor.core.estimates import Estimate, value_of
from auditor.core.events import NO_MODEL
from auditor.core.prose import percent
from auditor.reports.layout import Cell, Figure
from auditor.reports.palette import family_colour

Formatter = Callable[[float], str]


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


def model_cell(model: str | None, family: str | None, detail: str = "") -> Cell:
    return Cell("no model" if model == NO_MODEL else model or "unknown", detail, colour=family_colour(family))
