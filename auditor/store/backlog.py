"""The work that is waiting, running or failing. The status page and the metrics both start here."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Min
from django.utils import timezone

from auditor.store.jobs import JOBS, Job
from auditor.store.models import Lease, Pending
from auditor.store.queues import SLOW


@dataclass(frozen=True)
class DueJob:
    job: Job
    age: timedelta
    lease: Lease | None
    is_held: bool

    @property
    def queue(self) -> str:
        # During an upgrade, a newer process may have queued a kind that this one does not know.
        return JOBS[self.job.kind].queue if self.job.kind in JOBS else SLOW

    @property
    def is_running(self) -> bool:
        return self.is_held and bool(self.lease and self.lease.token)

    @property
    def is_stopped(self) -> bool:
        return bool(self.lease and self.lease.stopped_at)

    @property
    def is_failing(self) -> bool:
        """Its last try raised an error, or its worker has died in it more than once."""
        lease = self.lease
        return lease is not None and (bool(lease.error) or lease.attempts - self.is_running > 1)


@dataclass(frozen=True)
class Load:
    waiting: int
    running: int
    failing: int
    # Of the oldest job that wants a worker. One that keeps raising an error says nothing of the workers.
    lag: timedelta


def due_jobs(project_ids: Collection[int]) -> list[DueJob]:
    """Oldest first."""
    now = timezone.now()
    leases = {
        Job(one.project_id, one.kind, one.subject): one
        for one in Lease.objects.filter(project_id__in=project_ids)
    }
    due = Pending.objects.filter(project_id__in=project_ids, due_at__lte=now).values_list(*Job._fields)
    jobs = []
    for *key, first in due.annotate(first=Min("due_at")).order_by("first"):
        lease = leases.get(job := Job(*key))
        # A job that rests has not begun to wait.
        since = min(max(first, lease.resting_until), now) if lease and lease.resting_until else first
        jobs.append(
            DueJob(job, now - since, lease, bool(lease and lease.held_until and lease.held_until > now))
        )
    return jobs


def load_of(jobs: Iterable[DueJob], queue: str) -> Load:
    own = [one for one in jobs if one.queue == queue]
    ages = [one.age for one in own if not one.is_held and not (one.lease and one.lease.error)]
    running, failing = sum(one.is_running for one in own), sum(one.is_failing for one in own)
    return Load(len(ages), running, failing, max(ages, default=timedelta()))
