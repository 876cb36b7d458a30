"""Audits a project's stored events afresh, so that a report is current whether or not a worker has run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from auditor.core.analysis import Analysis
from auditor.core.assessment import Assessment, assess_analysis, assess_lineup
from auditor.core.clock import DAY, from_datetime
from auditor.core.columns.rows import Rows
from auditor.core.config import Config
from auditor.core.document import build_document, worst_first
from auditor.core.estimates import Block
from auditor.core.events import Event
from auditor.core.history import History
from auditor.core.lineup.calls import latest_calls
from auditor.core.lineup.seats import Lineup
from auditor.core.window import between, recent
from auditor.readers.inferences import with_inferences
from auditor.reports.snapshot import event_span, make_report
from auditor.reports.stored.scope import Scope, known_points
from auditor.reports.stored.states import Ledger
from auditor.reports.summary import EMPTY_RANGE
from auditor.store.configs import config_of, latest_version
from auditor.store.events import find_event, project_canaries
from auditor.store.models import Project
from auditor.store.results import now, unused_input, with_invalidations
from auditor.store.roles import stored_readings
from auditor.store.segments import point_columns

# Told the share that is done, and the point that comes next.
Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class _PointAudit:
    parts: list[Assessment]
    findings: list[Block]
    measured: History


@dataclass(frozen=True)
class _Auditor:
    project: Project
    scope: Scope
    config: Config
    configured_at: int | None
    now: int

    def audit(self, point: str) -> _PointAudit:
        history = History(point, point_columns(self.project.id, point), self.config, self.now)
        measured, left_out = recent(history, self.project.window_days * DAY)
        whole = Analysis(history, canaries=project_canaries(self.project.id))
        analysis = assess_analysis(Analysis(measured) if left_out else whole, whole)
        if left_out:
            analysis.blocks["window"] = left_out
        shown = current = [self._lineup(point, history.work), analysis]
        if self.scope.range:
            start, end = self.scope.bounds
            measured = between(history, start, end)
            # A model stays in its seat through a quiet week, so earlier calls count here.
            until_end = history.work[history.work.column("at") <= end] if history.work else history.work
            shown = [
                self._lineup(point, until_end),
                assess_analysis(Analysis(measured, canaries=project_canaries(self.project.id))),
            ]
        findings = Ledger(self.project, history, self.scope).findings(current, shown)
        is_known = point in self.config.points or any(part.blocks for part in current)
        return _PointAudit(shown if is_known else [], findings, measured)

    def _lineup(self, point: str, events: Rows[Event]) -> Assessment:
        return assess_lineup(Lineup(point, self.config, latest_calls(events), self.configured_at))


def gather(
    project: Project, scope: Scope, previous: Block | None, progress: Progress, **details: object
) -> Block:
    version = latest_version(project.id)
    config = config_of(version)
    auditor = _Auditor(project, scope, config, from_datetime(version.created_at) if version else None, now())
    points = scope.points or known_points(project)
    parts: list[tuple[str, Assessment]] = []
    findings: list[Block] = []
    times: list[int] = []
    for done, point in enumerate(points):
        progress(done / len(points), point)
        audit = auditor.audit(point)
        parts += [(point, part) for part in audit.parts]
        findings += audit.findings
        times += _times(audit.measured)
    standing = (one for one in findings if one["state"] != "resolved")
    document = with_invalidations(project, build_document(parts, standing, config, auditor.now))
    if not scope.points:
        document["warnings"] += unused_input(project)
    if scope.range and not times:
        document["warnings"].append(EMPTY_RANGE)
    return make_report(
        with_inferences(document, stored_readings(project)),
        project.name,
        config,
        resolved=sorted((one for one in findings if one["state"] == "resolved"), key=worst_first),
        quote=partial(find_event, project.id) if scope.excerpts else None,
        previous=previous,
        simulated=project.simulated,
        points=scope.points,
        range=scope.range,
        window_days=None if scope.range else project.window_days,
        events=event_span(times),
        config_version=version.number if version else None,
        config_files=[file["name"] for file in version.files] if version else [],
        **details,
    )


def _times(history: History) -> list[int]:
    return history.work.column("at").tolist() if history.work else []
