"""Spreads a change that names no point, such as a new configuration, over the points that it concerns."""

import time
from collections.abc import Sequence
from datetime import timedelta

from auditor.core.columns.segments import Columns
from auditor.core.events import Canary, Output, Verdict
from auditor.store.configs import current_config
from auditor.store.ingest import Mentions, decode_mentions
from auditor.store.jobs import LARGE_EVENTS, REST, Claim, Job, Kind, enqueue, outstanding
from auditor.store.models import Pending, Project
from auditor.store.removal import REMOVED, WITHDRAWN
from auditor.store.segments import own_columns

_POINT_KINDS = (Kind.LINEUP, Kind.ANALYSIS)


def _points(project: Project) -> list[str]:
    # In this order, since a new point passes from pending to having a result.
    points = set(
        Pending.objects.filter(project=project, kind__in=_POINT_KINDS).values_list("subject", flat=True)
    )
    points |= set(project.results.values_list("point", flat=True))
    return sorted(points | set(current_config(project.id).points))


def audit_every_point(project: Project, claim: Claim) -> None:
    points = _points(project)
    with claim.finishing():
        jobs = [Job(project.id, kind, point) for kind in _POINT_KINDS for point in points]
        for reason in [one for one in (REMOVED, WITHDRAWN) if one in claim.payloads] or [""]:
            enqueue(jobs, dict.fromkeys(jobs, reason))


def audit_mentioned_points(project: Project, claim: Claim) -> None:
    mentions = list(map(decode_mentions, claim.payloads))
    # Looking at a point costs more than adding a reason to an analysis that is due anyway.
    due = set(outstanding(project.id).filter(kind=Kind.ANALYSIS).values_list("subject", flat=True))
    started, points, read = time.thread_time(), [], 0
    for point in _points(project):
        columns = None if point in due else own_columns(project.id, point)
        read += len(columns["at"]) if columns else 0
        if point in due or (columns and _is_mentioned(point, columns, mentions)):
            points.append(point)
    with claim.finishing():
        enqueue((Job(project.id, Kind.ANALYSIS, point) for point in points), since=claim.caused_at)
        if read >= LARGE_EVENTS:
            claim.rest(timedelta(seconds=REST * (time.thread_time() - started)))


def _is_mentioned(point: str, columns: Columns, mentions: Sequence[Mentions]) -> bool:
    forms = columns.forms
    experiments = {one.experiment or point for one in forms if isinstance(one, Output | Canary)}
    envs, has_judges = {one.env for one in forms}, any(isinstance(one, Verdict) for one in forms)
    return any(
        any(name in columns.codes for name in one.names)
        or one.experiments & experiments
        # Whichever item it names, a label's environment is reported, and its criterion tells what judges check.
        or one.envs - envs
        or (one.has_criteria and has_judges)
        for one in mentions
    )
