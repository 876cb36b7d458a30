"""Pending work and its leases. The database holds all of it, so a lost message loses nothing."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import Case, F, Min, Q, QuerySet, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from auditor.core.prose import counted
from auditor.store.bulk import batches, insert_new
from auditor.store.models import Lease, Pending
from auditor.store.queues import ALERTS, QUICK, SLOW

# A dead worker's job waits this long. A live worker renews the lease several times within it.
LEASE = timedelta(seconds=12)
LONGEST_RETRY = timedelta(minutes=5)
# Under steady traffic, a job that reads this many events rests so many times as long as it worked.
LARGE_EVENTS, REST = 10_000, 9


class Kind(StrEnum):
    PROJECT = "project"
    MENTIONS = "mentions"
    LINEUP = "lineup"
    ANALYSIS = "analysis"
    LISTING = "listing"
    DERIVE = "derive"
    DERIVE_SLOWLY = "derive slowly"
    IMPORT = "import"
    EXPLORE = "explore"
    DELIVERY = "delivery"
    REPORT = "report"
    WEEKLY = "weekly"
    RETENTION = "retention"
    SEARCH_INDEX = "search index"
    DELETION = "deletion"
    SCRUB = "scrub"


class JobType(NamedTuple):
    queue: str
    # The function that runs it, which a worker imports on first use.
    handler: str
    # What the status page says that it does.
    purpose: str
    # Its results are the audit, which is not up to date while it is pending.
    is_audit: bool = False
    # It waits for so many quiet seconds, but never longer than the second figure.
    debounce: tuple[float, float] = (0, 0)
    # Runs in place of the handler once too many workers have died in it. Without one, the job waits for a person.
    gives_up: str | None = None

    @property
    def longest_wait(self) -> timedelta:
        return timedelta(seconds=self.debounce[1])


# fmt: off
JOBS: dict[str, JobType] = {
    Kind.DERIVE: JobType(
        QUICK, "audits.derivation.derive_traces", "spans to events", is_audit=True, debounce=(0.3, 0.5)),
    Kind.LINEUP: JobType(
        QUICK, "audits.lineup.audit_lineup", "who checks whom", is_audit=True, debounce=(0.15, 1)),
    Kind.PROJECT: JobType(
        QUICK, "audits.project.audit_every_point", "changes of configuration", is_audit=True),
    Kind.ANALYSIS: JobType(
        SLOW, "audits.analysis.analyse_point", "statistics", is_audit=True, debounce=(0.6, 10)),
    Kind.EXPLORE: JobType(
        SLOW, "audits.exploration.explore", "statistics"),
    Kind.MENTIONS: JobType(
        SLOW, "audits.project.audit_mentioned_points", "statistics", is_audit=True),
    Kind.LISTING: JobType(
        SLOW, "audits.listing.list_new_traces", "the trace list"),
    Kind.DERIVE_SLOWLY: JobType(
        SLOW, "audits.derivation.derive_traces", "large traces", is_audit=True, debounce=(0.5, 5)),
    Kind.SEARCH_INDEX: JobType(
        SLOW, "store.search.indexing.index_events", "search", debounce=(0.5, 5)),
    Kind.IMPORT: JobType(
        SLOW, "audits.imports.run_import", "imports", is_audit=True),
    Kind.REPORT: JobType(
        SLOW, "reports.stored.archive.make_requested", "reports", gives_up="reports.stored.archive.give_up"),
    Kind.WEEKLY: JobType(
        SLOW, "reports.stored.weekly.send_weekly", "reports", gives_up="reports.stored.weekly.give_up"),
    Kind.RETENTION: JobType(
        SLOW, "store.retention.passes.apply_retention", "retention"),
    Kind.DELETION: JobType(
        SLOW, "store.deletion.delete_data", "deleted projects"),
    Kind.SCRUB: JobType(
        SLOW, "store.scrubbing.scrub", "purges"),
    # It waits long enough for the findings of one deployment to share a message.
    Kind.DELIVERY: JobType(
        ALERTS, "alerts.sending.deliver", "messages to channels", debounce=(1.5, 5)),
}
# fmt: on
DERIVING = (Kind.DERIVE, Kind.DERIVE_SLOWLY)
AUDITING = tuple(kind for kind, job in JOBS.items() if job.is_audit)

# When the input arrived that the running job is working on.
_cause: ContextVar[datetime | None] = ContextVar("cause", default=None)
_CAUSED_AT = Coalesce("caused_at", "due_at")
_PENDING = {
    "subject": "text",
    "kind": "text",
    "project_id": "bigint",
    "due_at": "timestamptz",
    "caused_at": "timestamptz",
    "payload": "text",
}


class Job(NamedTuple):
    project_id: int
    kind: str
    subject: str = ""

    @property
    def pending(self) -> QuerySet[Pending]:
        return Pending.objects.filter(**self._asdict())

    @property
    def lease(self) -> QuerySet[Lease]:
        return Lease.objects.filter(**self._asdict())

    @property
    def is_resting(self) -> bool:
        return self.lease.filter(resting_until__gt=timezone.now()).exists()


class LeaseLostError(Exception):
    """Another worker has taken the job over, so this one's result must not be saved."""


def enqueue(
    jobs: Iterable[Job], payloads: dict[Job, str] | None = None, since: datetime | None = None
) -> None:
    """`since` is for work that has already waited, and need not wait for a quiet moment again."""
    times = list(map(connection.ops.adapt_datetimefield_value, (since or timezone.now(), _cause.get())))
    rows = [
        (job.subject, str(job.kind), job.project_id, *times, (payloads or {}).get(job, "")) for job in jobs
    ]
    insert_new("store_pending", {}, _PENDING, rows)


def set_timer(job: Job, due_at: datetime | None) -> None:
    """Run the job again at `due_at`, in place of any earlier timer."""
    job.pending.filter(payload="timer", due_at__gt=timezone.now()).delete()
    if due_at is not None:
        Pending.objects.create(**job._asdict(), due_at=due_at, payload="timer")


def outstanding(project_id: int) -> QuerySet[Pending]:
    return Pending.objects.filter(project_id=project_id, kind__in=AUDITING, due_at__lte=timezone.now())


def waiting_since(project_id: int) -> datetime | None:
    """The arrival of the earliest input that is not in the audit yet."""
    since: datetime | None = outstanding(project_id).aggregate(at=Min(_CAUSED_AT))["at"]
    return since


@dataclass(frozen=True)
class Claim:
    """The right to run a job, for the reasons that were pending when it was taken."""

    job: Job
    token: str
    reasons: dict[int, str]
    # When the earliest input behind those reasons arrived.
    caused_at: datetime | None
    # The workers that took it since it last succeeded, and were never heard of again.
    deaths: int = 0

    @property
    def payloads(self) -> list[str]:
        return [payload for payload in self.reasons.values() if payload not in ("", "timer")]

    @property
    def _lease(self) -> QuerySet[Lease]:
        return self.job.lease.filter(token=self.token)

    def renew(self) -> None:
        if not self._lease.update(held_until=timezone.now() + LEASE):
            raise LeaseLostError

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """The transaction in which the job saves its result and stops being pending."""
        with transaction.atomic():
            if not self._lease.delete()[0]:
                raise LeaseLostError
            for ids in batches(self.reasons):
                Pending.objects.filter(id__in=ids).delete()
            yield

    @contextmanager
    def handing_on(self) -> Iterator[None]:
        """The work that is queued meanwhile is as old as this job's input, if that is part of the audit."""
        before = _cause.set(self.caused_at if JOBS[self.job.kind].is_audit else None)
        try:
            yield
        finally:
            _cause.reset(before)

    def rest(self, pause: timedelta) -> None:
        """Keeps the job from being woken again so soon. Call it while finishing."""
        Lease.objects.create(**self.job._asdict(), resting_until=timezone.now() + pause)

    def fail(self, error: str) -> None:
        attempts = self._lease.values_list("attempts", flat=True).first() or 1
        wait = min(timedelta(seconds=2 ** min(attempts, 16)), LONGEST_RETRY)
        self._lease.update(token="", error=error, held_until=timezone.now() + wait)

    def stop(self) -> None:
        """Its reasons stay pending, and nobody takes it until it is resumed."""
        error = f"Its worker died {counted(self.deaths, 'time')}, perhaps for lack of memory"
        self._lease.update(
            token="", error=error, held_until=None, stopped_at=timezone.now(), attempts=F("attempts") - 1
        )


def resume_stopped(project_id: int) -> int:
    return Lease.objects.filter(project_id=project_id, stopped_at__isnull=False).delete()[0]


def claim(job: Job) -> Claim | None:
    """None when there is nothing to do or another worker has it, which makes any wake-up safe to repeat."""
    now, token = timezone.now(), secrets.token_hex(16)
    due = job.pending.filter(due_at__lte=now)
    if not due.exists():
        job.lease.filter(token="").delete()
        return None
    with transaction.atomic():
        Lease.objects.bulk_create([Lease(**job._asdict())], ignore_conflicts=True)
        free = job.lease.filter(Q(held_until=None) | Q(held_until__lte=now), stopped_at=None)
        if not free.update(
            # A worker that ends a job in any other way gives its token back.
            deaths=F("deaths") + Case(When(token="", then=0), default=1),
            token=token,
            held_until=timezone.now() + LEASE,
            attempts=F("attempts") + 1,
        ):
            return None
        deaths = job.lease.values_list("deaths", flat=True).get()
    rows = list(due.order_by("id").values_list("id", "payload", _CAUSED_AT))
    caused_at = min((row[2] for row in rows), default=None)
    return Claim(job, token, {row[0]: row[1] for row in rows}, caused_at, deaths)


def hold_off(job: Job) -> bool:
    """Keeps the job from starting until the caller's transaction ends. False when it is running now."""
    Lease.objects.bulk_create([Lease(**job._asdict())], ignore_conflicts=True)
    lease = job.lease.select_for_update().first()
    if lease is None or (lease.token and lease.held_until and lease.held_until > timezone.now()):
        return False
    # A worker whose lease has run out may be alive still, and must not save what it read before.
    job.lease.update(token="")
    return True
