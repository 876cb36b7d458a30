"""The one way in. When it returns, events and spans are committed, along with the work that they cause."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db import OperationalError, transaction

from auditor.core.events import EVERY_POINT, Canary, Event, content_digest
from auditor.core.lineup.calls import recent_calls
from auditor.core.privacy import DROP, HASH, redact_event
from auditor.core.spans import Span
from auditor.readers.records import Accepted, AcceptedSpan, Note, Rejected
from auditor.store.bulk import batches, insert_new
from auditor.store.codec import COLUMNS, Columns, encode_calls, from_columns, to_columns
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Project, StoredEvent
from auditor.store.privacy import redacted
from auditor.store.spans import insert_spans

_DEADLOCK = "40P01"
_DIGEST = list(COLUMNS).index("digest")


@dataclass
class Receipt:
    accepted: int = 0
    duplicates: int = 0
    rejected: list[Rejected] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def ingest(
    project: Project, records: Iterable[Accepted | AcceptedSpan | Rejected | Note], origin: int | None = None
) -> Receipt:
    """Stores the good records in one transaction, so that a failed call can simply be repeated."""
    receipt = Receipt()
    batch, spans = [], []
    for record in redacted(project, records):
        if isinstance(record, Accepted):
            batch.append((record, to_columns(record.event)))
        elif isinstance(record, AcceptedSpan):
            spans.append(record.span)
        elif isinstance(record, Rejected):
            receipt.rejected.append(record)
        else:
            receipt.notes.append(record)
    firsts: dict[str, tuple[Event, Columns]] = {}
    for record, row in batch:
        firsts.setdefault(record.event.id, (record.event, row))
    new_ids, new_spans = (
        _commit(project, list(firsts.values()), spans, origin) if batch or spans else (set(), 0)
    )

    digests = {event_id: firsts[event_id][1][_DIGEST] for event_id in new_ids}
    digests |= _stored_digests(project, [event_id for event_id in firsts if event_id not in new_ids])
    differing = (
        record for record, row in batch if digests.get(record.event.id, row[_DIGEST]) != row[_DIGEST]
    )
    conflicts = [
        Rejected.conflict(one) for one in differing if not _differs_only_by_policy(project, one.event)
    ]
    receipt.accepted = len(new_ids) + new_spans
    receipt.duplicates = len(batch) + len(spans) - receipt.accepted - len(conflicts)
    receipt.rejected = sorted(receipt.rejected + conflicts, key=lambda rejected: rejected.line)
    return receipt


def _commit(
    project: Project,
    batch: list[tuple[Event, Columns]],
    spans: list[Span],
    origin: int | None,
    retries: int = 3,
) -> tuple[set[str], int]:
    try:
        with transaction.atomic():
            return insert_events(project, batch, origin), insert_spans(project, spans, origin)
    except OperationalError as error:
        # Two senders gave the same ids in different orders. The other one has won by now.
        if retries and getattr(error.__cause__, "sqlstate", None) == _DEADLOCK:
            return _commit(project, batch, spans, origin, retries - 1)
        raise


def insert_events(project: Project, batch: list[tuple[Event, Columns]], origin: int | None) -> set[str]:
    """Returns the ids that were new. Call it in a transaction."""
    new_ids = set(insert_new("store_event", project.id, origin, COLUMNS, [row for _, row in batch]))
    jobs = _jobs(project, [event for event, _ in batch if event.id in new_ids])
    enqueue(jobs, jobs)
    return new_ids


def _jobs(project: Project, events: list[Event]) -> dict[Job, str]:
    by_point = defaultdict(list)
    for event in events:
        by_point[event.point].append(event)
    concerns_all = by_point.pop(EVERY_POINT, None) or any(isinstance(event, Canary) for event in events)
    jobs = {Job(project.id, Kind.PROJECT): ""} if concerns_all else {}
    for point, own in by_point.items():
        if calls := recent_calls(own):
            jobs[Job(project.id, Kind.LINEUP, point)] = encode_calls(calls)
        jobs[Job(project.id, Kind.ANALYSIS, point)] = ""
    return jobs


def _stored_digests(project: Project, ids: list[str]) -> dict[str, bytes]:
    digests: dict[str, bytes] = {}
    for batch in batches(ids):
        stored = StoredEvent.objects.filter(project=project, event_id__in=batch)
        digests |= {event_id: bytes(digest) for event_id, digest in stored.values_list("event_id", "digest")}
    return digests


def _differs_only_by_policy(project: Project, event: Event) -> bool:
    """An event that is sent again after the project changed what it keeps of text is no conflict."""
    rows = StoredEvent.objects.filter(project=project, event_id=event.id).values_list("body", "text", "attrs")
    return any(
        content_digest(redact_event(one, policy)) == content_digest(other)
        for stored in (from_columns(*row) for row in rows)
        for one, other in ((stored, event), (event, stored))
        for policy in (HASH, DROP)
    )
