"""Audits a project's stored events afresh, so that a report is current whether or not a worker has run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from auditor.core.assessment import Assessment
from auditor.core.document import build_document, worst_first
from auditor.core.history import History
from auditor.core.lineup.past import Stretch, look_back
from auditor.core.point_audit import PointAudit
from auditor.core.results.findings import Finding
from auditor.core.results.report import AuditReport
from auditor.readers.inferences import with_inferences
from auditor.reports.snapshot import event_span, make_report
from auditor.reports.stored.scope import Scope, known_points
from auditor.reports.stored.states import Ledger
from auditor.reports.summary import EMPTY_RANGE
from auditor.store.configs import config_of, latest_version
from auditor.store.events import find_event
from auditor.store.models import Project
from auditor.store.point_audits import configs_between, stored_audit
from auditor.store.results import now, unused_input, with_invalidations
from auditor.store.roles import stored_readings

# Told the share that is done, and the point that comes next.
Progress = Callable[[float, str], None]


def gather(
    project: Project,
    scope: Scope,
    previous: AuditReport | None,
    progress: Progress,
    *,
    number: int,
    author: str,
) -> AuditReport:
    version = latest_version(project.id)
    config = config_of(version)
    as_of = now()
    points = scope.points or known_points(project)
    in_force = configs_between(project, *scope.bounds)
    stretches = list(in_force.values()) or [Stretch(config)]
    parts: list[tuple[str, Assessment]] = []
    findings: list[Finding] = []
    times: list[int] = []
    for done, point in enumerate(points):
        progress(done / len(points), point)
        current = stored_audit(project, point, version, as_of)
        shown = _in_range(current, scope, stretches[-1])
        past = look_back(current.history, stretches, *scope.bounds, shown.voting)
        if not scope.range:
            # Its checks are those of today, as on the dashboard.
            past.doubts.clear()
        if point in config.points or any(part.blocks for part in current.parts):
            parts += [(point, past.beside(shown.lineup)), (point, shown.analysis)]
        findings += Ledger(project, current.history, scope).findings(current, shown, past)
        times += _times(shown.measured.history)
    standing = (one for one in findings if one["state"] != "resolved")
    document = with_invalidations(project, build_document(parts, standing, config, as_of))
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
        points=list(scope.points),
        range=scope.range,
        window_days=None if scope.range else project.window_days,
        events=event_span(times),
        config_version=version.number if version else None,
        config_versions_then=list(in_force),
        config_files=[file["name"] for file in version.files] if version else [],
        number=number,
        author=author,
    )


def _in_range(current: PointAudit, scope: Scope, last: Stretch) -> PointAudit:
    if not scope.range:
        return current
    if last.since is None or last.since > scope.bounds[1]:
        # No configuration was stored yet, so today's is all that is known of that time.
        return replace(current, period=scope.bounds)
    return replace(current, period=scope.bounds, config_then=last.config, configured_at=last.since)


def _times(history: History) -> list[int]:
    return history.work.column("at").tolist() if history.work else []
