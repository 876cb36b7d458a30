"""The body of a webhook, which the other channels put into words."""

from typing import TypedDict


class News(TypedDict):
    """What happened to one finding. It has no evidence, which may quote what a model wrote."""

    id: str
    rule: str
    severity: str
    point: str
    components: list[str]
    models: list[str]
    summary: str
    remedy: str
    event: str
    title: str
    previous_severity: str | None
    url: str


class ProjectNews(TypedDict):
    project: str
    simulated: bool
    url: str
    findings: list[News]


class Payload(TypedDict):
    type: str
    timestamp: str
    data: ProjectNews
