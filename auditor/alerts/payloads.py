"""The body of a webhook, which the other channels put into words."""

from typing import NotRequired, TypedDict

OPENED, REOPENED, CHANGED, RESOLVED = "opened", "reopened", "changed", "resolved"
# Only a channel that keeps incidents hears these two.
WAIVED, MOVED = "waived", "moved"
ENDINGS = (RESOLVED, WAIVED, MOVED)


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
    # "expired" or "ended", when that is why the finding is open.
    waiver: NotRequired[str]


class ProjectNews(TypedDict):
    project: str
    simulated: bool
    url: str
    findings: list[News]


class Payload(TypedDict):
    type: str
    timestamp: str
    data: ProjectNews
