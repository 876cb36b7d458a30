"""The topics of a point, which are its tabs on the page and its chapters in a report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from auditor.core.results.document import Blocks, Point
from auditor.reports.layout import Figure, Section
from auditor.reports.sections import corroboration, cost, coverage, models, panel, repair, watchdog
from auditor.reports.sections.panel import drift, trials


@dataclass(frozen=True)
class Topic:
    # The name of its block in the result document.
    id: Literal["models", "panel", "repair", "watchdog", "corroboration", "cost", "coverage"]
    title: str
    # Each is for a point that has the block.
    sections: Callable[[Blocks], Iterable[Section]]
    headline: Callable[[Blocks], Iterable[Figure]]


TOPICS = [
    Topic(
        "models",
        "Models",
        lambda point: models.sections(point["models"]),
        lambda point: models.headline(point["models"]),
    ),
    Topic(
        "panel",
        "Panel",
        lambda point: panel.sections(point["panel"]),
        lambda point: [one for part in (panel, drift, trials) for one in part.headline(point["panel"])],
    ),
    Topic(
        "repair",
        "Repair",
        lambda point: repair.sections(point["repair"]),
        lambda point: repair.headline(point["repair"]),
    ),
    Topic(
        "watchdog",
        "Watchdog",
        lambda point: watchdog.sections(point["watchdog"]),
        lambda point: watchdog.headline(point["watchdog"]),
    ),
    Topic(
        "corroboration",
        "Corroboration",
        lambda point: corroboration.sections(point["corroboration"]),
        lambda point: corroboration.headline(point["corroboration"]),
    ),
    Topic(
        "cost",
        "Cost",
        lambda point: cost.sections(point["cost"]),
        lambda point: cost.headline(point["cost"]),
    ),
    Topic(
        "coverage",
        "Coverage",
        lambda point: coverage.sections(point["coverage"]),
        lambda point: coverage.headline(point["coverage"]),
    ),
]


def topics_of(point: Point) -> list[Topic]:
    return [
        replace(topic, title="Judge") if topic.id == "panel" and panel.is_alone(point["panel"]) else topic
        for topic in TOPICS
        if topic.id in point
    ]


def headline_figures(point: Point) -> list[tuple[Topic, Figure]]:
    return [(topic, figure) for topic in topics_of(point) for figure in topic.headline(point)]
