"""What a report adds to the result document."""

from typing import TypedDict

from auditor.core.results.document import ResultDocument
from auditor.core.results.findings import Finding, WaiverTerms
from auditor.core.results.models import Place
from auditor.core.results.values import Time, TimeRange

EventSpan = TypedDict("EventSpan", {"count": int, "from": Time | None, "to": Time | None})


class Superseded(TypedDict):
    number: int | None
    sha256: str


class ReportDetails(TypedDict, total=False):
    """What only the command or only the server knows of a report."""

    number: int | None
    simulated: bool
    config_version: int | None
    config_versions_then: list[int]
    range: TimeRange | None
    events: EventSpan | None
    config_files: list[str]
    files: list[str]
    places: dict[str, Place]
    points: list[str]
    window_days: int | None
    author: str


class ReportRecord(ReportDetails):
    """What a report is a report of."""

    subject: str
    product_version: str
    rule_versions: dict[str, int]
    rule_thresholds: dict[str, dict[str, float]]
    supersedes: Superseded | None
    quotes_events: bool


class ListedWaiver(WaiverTerms):
    rule: str
    point: str | None
    finding: str | None
    status: str


class HeadlineFigure(TypedDict):
    point: str
    label: str
    text: str
    detail: str


class EarlierReport(TypedDict):
    as_of: Time
    number: int | None
    range: TimeRange | None
    config_version: int | None
    product_version: str


class FindingChange(TypedDict):
    id: str
    rule: str
    point: str
    severity: str
    change: str


class FigureChange(TypedDict):
    point: str
    label: str
    before: str | None
    after: str | None


class Changes(TypedDict):
    """What differs from the report that this one supersedes."""

    since: EarlierReport
    findings: list[FindingChange]
    figures: list[FigureChange]
    points_added: list[str]
    points_gone: list[str]


class AuditReport(ResultDocument):
    """A result document, together with what it is a report of and the hash of both."""

    report: ReportRecord
    resolved: list[Finding]
    waivers: list[ListedWaiver]
    excerpts: dict[str, str]
    headlines: list[HeadlineFigure]
    changes: Changes | None
    sha256: str
