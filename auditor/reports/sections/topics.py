"""The topics of a point, which are its tabs on the page and its chapters in a report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from auditor.core.estimates import Block
from auditor.reports.layout import Figure, Section
from auditor.reports.sections import corroboration, coverage, models, panel, repair, watchdog


@dataclass(frozen=True)
class Topic:
    # The name of its block in the result document.
    id: str
    title: str
    sections: Callable[[Block], Iterable[Section]]
    headline: Callable[[Block], Iterable[Figure]]


TOPICS = [
    Topic("models", "Models", models.sections, models.headline),
    Topic("panel", "Panel", panel.sections, panel.headline),
    Topic("repair", "Repair", repair.sections, repair.headline),
    Topic("watchdog", "Watchdog", watchdog.sections, watchdog.headline),
    Topic("corroboration", "Corroboration", corroboration.sections, corroboration.headline),
    Topic("coverage", "Coverage", coverage.sections, coverage.headline),
]


def topics_of(point: Block) -> list[Topic]:
    return [topic for topic in TOPICS if topic.id in point]


def headline_figures(point: Block) -> list[tuple[Topic, Figure]]:
    return [(topic, figure) for topic in topics_of(point) for figure in topic.headline(point[topic.id])]
