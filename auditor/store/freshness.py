"""How up to date a project's results are."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Max, Min, Q
from django.utils import timezone

from auditor.store.heartbeats import alive
from auditor.store.jobs import AUDITING, JOBS, outstanding, waiting_since
from auditor.store.models import Delivery, Lease, Project

# Work that has waited this long is not merely waiting for a quiet moment.
WORKER_PATIENCE = timedelta(seconds=30)


@dataclass(frozen=True)
class Freshness:
    state: str  # fresh, analysing, failed or stalled
    analysed_at: datetime | None
    # The arrival of the earliest input that is not in the figures yet.
    behind_since: datetime | None
    # Changes whenever a page would show something else.
    version: str
    failures: list[Lease]


def _is_unattended(project: Project, now: datetime) -> bool:
    """No job is running anywhere, or those that are run on other queues than one which has lost its workers."""
    attended = Lease.objects.filter(Q(held_until__gt=now) | Q(resting_until__gt=now))
    running = {
        JOBS[kind].queue for kind in attended.filter(kind__in=list(JOBS)).values_list("kind", flat=True)
    }
    needed = {JOBS[kind].queue for kind in outstanding(project.id).values_list("kind", flat=True).distinct()}
    return not running or bool(needed - running - {beat.role for beat in alive()})


def analysed_through(project_id: int) -> datetime:
    """Everything that had been received by this time is in the audit."""
    now = timezone.now()
    return min(now, waiting_since(project_id) or now) - timedelta.resolution


def freshness(project: Project) -> Freshness:
    results = project.results.aggregate(at=Max("analysed_at"), count=Count("id"))
    findings = project.findings.aggregate(at=Max("changed_at"))
    due_since = outstanding(project.id).aggregate(at=Min("due_at"))["at"]
    failures = (
        list(Lease.objects.filter(project=project, kind__in=AUDITING).exclude(error="")) if due_since else []
    )
    now = timezone.now()
    if due_since is None:
        state = "fresh"
    elif failures:
        state = "failed"
    elif now - due_since > WORKER_PATIENCE and _is_unattended(project, now):
        state = "stalled"
    else:
        state = "analysing"
    delivered = Delivery.objects.filter(channel__project=project).aggregate(at=Max("changed_at"))
    explored = project.explorations.aggregate(at=Max("answered_at"))
    times = "-".join(
        f"{one['at'].timestamp():.3f}" for one in (results, findings, delivered, explored) if one["at"]
    )
    trouble = state if state in ("failed", "stalled") or not results["count"] else ""
    return Freshness(
        state,
        results["at"],
        waiting_since(project.id) if due_since else None,
        f"{times}-{results['count']}-{trouble}",
        failures,
    )
