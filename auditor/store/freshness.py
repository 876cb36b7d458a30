"""How up to date a project's results are."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Max, Min, Q
from django.utils import timezone

from auditor.store.heartbeats import alive
from auditor.store.jobs import AUDITING, QUEUE_OF, outstanding
from auditor.store.models import Delivery, Lease, Project

# Work that has waited this long is not merely waiting for a quiet moment.
WORKER_PATIENCE = timedelta(seconds=30)


@dataclass(frozen=True)
class Freshness:
    state: str  # fresh, analysing, failed or stalled
    analysed_at: datetime | None
    # Changes whenever a page would show something else.
    version: str
    failures: list[Lease]


def _is_unattended(project: Project, now: datetime) -> bool:
    """No job is running anywhere, or those that are run on other queues than one which has lost its workers."""
    attended = Lease.objects.filter(Q(held_until__gt=now) | Q(resting_until__gt=now))
    running = {QUEUE_OF.get(kind) for kind in attended.values_list("kind", flat=True)}
    needed = {QUEUE_OF[kind] for kind in outstanding(project.id).values_list("kind", flat=True).distinct()}
    return not running or bool(needed - running - {beat.role for beat in alive()})


def freshness(project: Project) -> Freshness:
    results = project.results.aggregate(at=Max("analysed_at"), count=Count("id"))
    findings = project.findings.aggregate(at=Max("changed_at"))
    waiting_since = outstanding(project.id).aggregate(at=Min("due_at"))["at"]
    failures = (
        list(Lease.objects.filter(project=project, kind__in=AUDITING).exclude(error=""))
        if waiting_since
        else []
    )
    now = timezone.now()
    if waiting_since is None:
        state = "fresh"
    elif failures:
        state = "failed"
    elif now - waiting_since > WORKER_PATIENCE and _is_unattended(project, now):
        state = "stalled"
    else:
        state = "analysing"
    delivered = Delivery.objects.filter(channel__project=project).aggregate(at=Max("changed_at"))
    explored = project.explorations.aggregate(at=Max("answered_at"))
    times = "-".join(
        f"{one['at'].timestamp():.3f}" for one in (results, findings, delivered, explored) if one["at"]
    )
    trouble = state if state in ("failed", "stalled") or not results["count"] else ""
    return Freshness(state, results["at"], f"{times}-{results['count']}-{trouble}", failures)
