"""What retention spares: whatever is young, and the evidence of unresolved findings and of reports."""

from dataclasses import dataclass, field
from functools import lru_cache

import msgspec
from django.db.models import Max

from auditor.core.clock import CLOCK_SKEW, DAY, EARLIEST, from_datetime
from auditor.core.events import Canary, Label
from auditor.core.results.citations import Cited, cited
from auditor.core.results.findings import Evidence, Exposure
from auditor.core.results.report import AuditReport
from auditor.core.rules.registry import RULES
from auditor.store.bulk import batches
from auditor.store.codec import decode_calls
from auditor.store.models import Finding, Lane, Project, ReportFile, StoredEvent, Trace
from auditor.store.retention.rows import EventRow, SpanRow, event_rows


@dataclass
class Kept:
    cutoff: int
    # An exported event says when it first arrived, but one that was loaded lately is young all the same.
    young_imports: set[int]
    traces: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    # A point and an item each.
    items: set[tuple[str, str]] = field(default_factory=set)
    # For some points, the event time from which everything stays.
    windows: dict[str, int] = field(default_factory=dict)
    experiments: set[str] = field(default_factory=set)

    def is_young(self, row: EventRow | SpanRow) -> bool:
        """By arrival, since the sender's clock may say anything."""
        return row.received >= self.cutoff or row.origin in self.young_imports

    def add(self, citations: Cited) -> None:
        self.traces |= citations.traces
        self.events |= citations.events

    def keeps_whole(self, point: str) -> bool:
        return self.windows.get(point) == EARLIEST

    def spares(self, row: EventRow) -> bool:
        """Whether this event keeps its whole trace."""
        if self.is_young(row) or row.trace in self.traces or row.event_id in self.events:
            return True
        return row.kind != Label.kind and (
            (row.point in self.windows and row.at >= self.windows[row.point])
            or (row.point, row.item) in self.items
            # Without its canary, an experiment would be reported as unverified.
            or (row.kind == Canary.kind and row.experiment in self.experiments)
        )


def find_kept(project: Project, days: int, now: int) -> Kept:
    cutoff = now - days * DAY
    imports = project.imports.values_list("id", "created_at")
    kept = Kept(cutoff, {origin for origin, at in imports if from_datetime(at) >= cutoff})
    for file in ReportFile.objects.filter(report__project=project, format="json").values_list("id", "sha256"):
        kept.add(_cited_by_report(*file))
    findings = list(project.findings.exclude(state=Finding.State.RESOLVED))
    for finding in findings:
        _keep_evidence(kept, project, finding, now)
    # The latest calls say who runs on which model. Without them, older calls that stay as evidence would
    # count as the latest, and a finding that was mended would open again.
    points = project.findings.values("point") if findings or kept.traces else ()
    lineups = project.results.filter(lane=Lane.LINEUP, point__in=points)
    for calls in lineups.exclude(calls="").values_list("calls", flat=True):
        kept.traces.update(call.trace for call in decode_calls(calls))
    for blocks in project.results.filter(lane=Lane.ANALYSIS).values_list("blocks", flat=True):
        kept.experiments.update(name for name, one in blocks.get("experiments", {}).items() if one["arms"])
    return kept


def _keep_evidence(kept: Kept, project: Project, finding: Finding, now: int) -> None:
    """Enough for the rule to go on firing, which is more than the examples that the finding cites."""
    evidence, exposure = cited(finding.data["evidence"], Evidence), cited(finding.exposure, Exposure)
    kept.add(evidence)
    kept.add(exposure)
    rule = RULES.get(finding.data["rule"])
    if finding.lane == Lane.LINEUP or rule is None:
        return
    if rule.topic == "experiments":
        kept.windows[finding.point] = EARLIEST
    elif rule.incident:
        # One occurrence is enough, but an item's votes and repairs may lie in several traces.
        for traces in batches(evidence.traces):
            rows = event_rows(StoredEvent.objects.filter(project=project, trace__in=traces))
            kept.items.update((row.point, row.item) for row in rows if row.point == finding.point)
    elif finding.point not in kept.windows:
        kept.windows[finding.point] = _window_start(project, finding.point, now)


def _window_start(project: Project, point: str, now: int) -> int:
    """The trace list can only be behind the events, which makes this too early and never too late."""
    traces = Trace.objects.filter(project=project, point=point, at__lte=now + CLOCK_SKEW)
    latest: int | None = traces.aggregate(at=Max("at"))["at"]
    return EARLIEST if latest is None else latest - project.window_days * DAY


@lru_cache(maxsize=4096)
def _cited_by_report(file_id: int, sha256: str) -> Cited:
    content = ReportFile.objects.values_list("content", flat=True).get(id=file_id, sha256=sha256)
    return cited(msgspec.json.decode(content), AuditReport)
