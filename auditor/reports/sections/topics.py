"""The topics of a point, which are its tabs on the page and its chapters in a report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from auditor.core.results.document import Point
from auditor.reports.layout import Figure, Section
from auditor.reports.sections import corroboration, coverage, models, panel, repair, watchdog


@dataclass(frozen=True)
class Topic:
    # The name of its block in the result document.
    id: Literal["models", "panel", "repair", "watchdog", "corroboration", "coverage"]
    title: str
    sections: Callable[[Any], Iterable[Section]]
    headline: Callable[[Any], Iterable[Figure]]


TOPICS = [
    Topic("models", "Models", models.sections, models.headline),
    Topic("panel", "Panel", panel.sections, panel.headline),
    Topic("repair", "Repair", repair.sections, repair.headline),
    Topic("watchdog", "Watchdog", watchdog.sections, watchdog.headline),
    Topic("corroboration", "Corroboration", corroboration.sections, corroboration.headline),
    Topic("coverage", "Coverage", coverage.sections, coverage.headline),
]


def topics_of(point: Point) -> list[Topic]:
    return [topic for topic in TOPICS if topic.id in point]


def headline_figures(point: Point) -> list[tuple[Topic, Figure]]:
    return [(topic, figure) for topic in topics_of(point) for figure in topic.headline(point[topic.id])]
