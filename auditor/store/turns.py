"""Which jobs are ready, and when to wake a worker. A message names only a line, and the worker chooses."""

import secrets
from collections import Counter
from datetime import datetime, timedelta

from django.db import connection
from django.utils import timezone

from auditor.store.heartbeats import alive
from auditor.store.jobs import JOBS, LARGE_EVENTS, LEASE, Job, Kind
from auditor.store.models import Import, ImportChunk, KnownPoint, Lease, Pending, StoredEvent, WakeUp
from auditor.store.queues import ALERTS, LARGE, LINES, queue_of

# A wake-up that an idle worker has not answered within this time is presumed lost.
REWAKE = timedelta(seconds=5)
# A report on more points, an analysis of more components or an import of more chunks takes several seconds.
LARGE_POINTS, LARGE_COMPONENTS, LARGE_CHUNKS = 10, 500, 5

# In SQL, since it runs several times a turn, and building it took the ORM longer than a small job takes.
_READY = """
WITH waits (kind, quiet_since, waiting_since) AS (VALUES {waits})
SELECT project_id, kind, subject
FROM (
    SELECT project_id, kind, subject, min(due_at) AS earliest, max(due_at) AS latest FROM store_pending
    WHERE kind IN (SELECT kind FROM waits) AND due_at <= %(now)s {of_project}
    GROUP BY project_id, kind, subject
) AS due
JOIN waits USING (kind)
LEFT JOIN store_lease USING (project_id, kind, subject)
WHERE coalesce(is_large, false) = %(is_large)s AND stopped_at IS NULL
    AND coalesce(held_until <= %(now)s, true) AND coalesce(resting_until <= %(now)s, true)
    -- Statistics on half of a file would raise findings that the other half takes back.
    AND NOT (kind = %(ANALYSIS)s AND project_id IN (
        SELECT project_id FROM store_lease WHERE kind = %(IMPORT)s AND is_large AND error = ''
    ))
    -- It is not quiet while spans wait that will soon add events.
    AND (earliest <= waiting_since OR latest <= quiet_since AND NOT (kind = %(ANALYSIS)s AND project_id IN (
        SELECT project_id FROM store_pending WHERE kind = %(DERIVE)s AND due_at <= %(now)s
    )))
ORDER BY earliest LIMIT %(most)s
"""


def _kinds(line: str) -> list[str]:
    """A kind that only a newer release knows is in no line, and waits for a worker of that release."""
    return [kind for kind, job in JOBS.items() if job.queue == queue_of(line)]


def projects_waiting(line: str) -> list[int]:
    due = Pending.objects.filter(kind__in=_kinds(line), due_at__lte=timezone.now())
    return list(due.values_list("project_id", flat=True).distinct())


def ready_jobs(line: str, most: int, project_id: int | None = None) -> list[Job]:
    """Those that have waited longest, of the jobs that are due and that nobody is running."""
    now, kinds, stamp = timezone.now(), _kinds(line), connection.ops.adapt_datetimefield_value
    values = {"now": stamp(now), "is_large": line == LARGE, "project": project_id, "most": most}
    values |= {kind.name: str(kind) for kind in (Kind.ANALYSIS, Kind.IMPORT, Kind.DERIVE)}
    for place, kind in enumerate(kinds):
        quiet, longest = (stamp(now - timedelta(seconds=wait)) for wait in JOBS[kind].debounce)
        values |= {f"kind{place}": str(kind), f"quiet{place}": quiet, f"longest{place}": longest}
    waits = ", ".join(f"(%(kind{n})s, %(quiet{n})s, %(longest{n})s)" for n in range(len(kinds)))
    of_project = "" if project_id is None else "AND project_id = %(project)s"
    with connection.cursor() as cursor:
        cursor.execute(_READY.format(waits=waits, of_project=of_project), values)
        return [Job(*row) for row in cursor.fetchall()]


def lines_to_wake() -> dict[str, str]:
    """Each line that has work and no unanswered message, with the token for its new message."""
    now = timezone.now()
    kinds = set(Pending.objects.filter(due_at__lte=now).values_list("kind", flat=True).distinct())
    sent = {one.line: one for one in WakeUp.objects.all()} if kinds else {}
    woken = {}
    for line in LINES:
        last = sent.get(line)
        if kinds.isdisjoint(_kinds(line)) or (last and last.token and not _seems_lost(last, now)):
            continue
        if (line != LARGE or Lease.objects.filter(is_large=True).exists()) and ready_jobs(line, 1):
            if last is None:
                WakeUp.objects.bulk_create([WakeUp(line=line, sent_at=now)], ignore_conflicts=True)
            # Of several sweeps at once, only one finds the row as it was.
            token, unchanged = secrets.token_hex(8), WakeUp.objects.filter(token=last.token if last else "")
            if unchanged.filter(line=line).update(token=token, sent_at=now):
                woken[line] = token
    return woken


def _seems_lost(wake_up: WakeUp, now: datetime) -> bool:
    """While every worker is in a job, the message is only waiting for one of them."""
    line = wake_up.line
    if abs(now - wake_up.sent_at) < REWAKE:
        return False
    renewed = Lease.objects.filter(held_until__gt=now + LEASE / 2).exclude(token="")
    running = renewed.filter(kind__in=_kinds(line), is_large=line == LARGE).count()
    workers = Counter(alive().values_list("role", flat=True))[queue_of(line)]
    return line == ALERTS or running < max(workers, 1)


def answer(line: str, token: str) -> None:
    """A message that was sent again makes the earlier one stale, so answering that asks for no further one."""
    WakeUp.objects.filter(line=line, token=token).update(token="")


def is_large(job: Job) -> bool:
    """Whether it would keep the `slow` worker from other jobs for seconds."""
    events = StoredEvent.objects.filter(project_id=job.project_id)
    points = KnownPoint.objects.filter(project_id=job.project_id)
    match job.kind:
        case Kind.ANALYSIS:
            crowded = points.filter(point=job.subject, component_count__gt=LARGE_COMPONENTS)
            return events.filter(point=job.subject)[LARGE_EVENTS:].exists() or crowded.exists()
        case Kind.EXPLORE | Kind.MENTIONS:
            return events[LARGE_EVENTS:].exists()
        case Kind.REPORT | Kind.WEEKLY:
            return points[LARGE_POINTS:].exists() or events[LARGE_EVENTS:].exists()
        case Kind.IMPORT:
            file = Import.objects.filter(id=int(job.subject))
            chunks = ImportChunk.objects.filter(file__in=file)
            return chunks[LARGE_CHUNKS:].exists() or file.filter(accepted__gt=LARGE_EVENTS).exists()
    return False


def move_to_large(job: Job) -> None:
    """Until it has next succeeded."""
    Lease.objects.bulk_create(
        [Lease(**job._asdict(), is_large=True)],
        update_conflicts=True,
        unique_fields=["project", "kind", "subject"],
        update_fields=["is_large"],
    )
