"""Spreads a change that concerns every point, such as a new configuration, over the points."""

from auditor.store.configs import current_config
from auditor.store.jobs import Claim, Job, Kind, enqueue
from auditor.store.models import Pending, Project
from auditor.store.removal import WITHDRAWN

_POINT_KINDS = (Kind.LINEUP, Kind.ANALYSIS)


def audit_every_point(project: Project, claim: Claim) -> None:
    # In this order, since a new point passes from pending to having a result.
    points = set(
        Pending.objects.filter(project=project, kind__in=_POINT_KINDS).values_list("subject", flat=True)
    )
    points |= set(project.results.values_list("point", flat=True))
    points |= set(current_config(project.id).points)
    with claim.finishing():
        jobs = [Job(project.id, kind, point) for kind in _POINT_KINDS for point in sorted(points)]
        enqueue(jobs, dict.fromkeys(jobs, WITHDRAWN) if WITHDRAWN in claim.payloads else None)
