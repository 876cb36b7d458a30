"""The one way in for events. When it returns they are committed, along with the work that they cause."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db import OperationalError, connection, transaction

from auditor.core.events import EVERY_POINT, Canary, Event
from auditor.core.lineup.calls import recent_calls
from auditor.readers.records import Accepted, Note, Rejected
from auditor.store.codec import COLUMNS, Columns, encode_calls, to_columns
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Project, StoredEvent

_INSERT = f"INSERT INTO store_event (project_id, {', '.join(COLUMNS)})"
_TYPES = {"at": "bigint", "digest": "bytea"}
_ARRAYS = ", ".join(f"%b::{_TYPES.get(column, 'text')}[]" for column in COLUMNS)
_DEADLOCK = "40P01"
_DIGEST = COLUMNS.index("digest")


@dataclass
class Receipt:
    accepted: int = 0
    duplicates: int = 0
    rejected: list[Rejected] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def ingest(project: Project, records: Iterable[Accepted | Rejected | Note]) -> Receipt:
    """Stores the good records in one transaction, so that a failed call can simply be repeated."""
    receipt = Receipt()
    batch = []
    for record in records:
        if isinstance(record, Accepted):
            batch.append((record, to_columns(record.event)))
        elif isinstance(record, Rejected):
            receipt.rejected.append(record)
        else:
            receipt.notes.append(record)
    firsts: dict[str, tuple[Event, Columns]] = {}
    for record, row in batch:
        firsts.setdefault(record.event.id, (record.event, row))
    new_ids = _commit(project, list(firsts.values())) if batch else set()
    receipt.accepted = len(new_ids)
    digests = {event_id: firsts[event_id][1][_DIGEST] for event_id in new_ids}
    digests |= _stored_digests(project, [event_id for event_id in firsts if event_id not in new_ids])
    for record, row in batch:
        if digests.get(record.event.id, row[_DIGEST]) != row[_DIGEST]:
            receipt.rejected.append(Rejected.conflict(record))
        else:
            receipt.duplicates += 1
    receipt.duplicates -= receipt.accepted
    receipt.rejected.sort(key=lambda rejected: rejected.line)
    return receipt


def _commit(project: Project, batch: list[tuple[Event, Columns]], retries: int = 3) -> set[str]:
    rows = [row for _, row in batch]
    jobs = _jobs(project, [event for event, _ in batch])
    try:
        with transaction.atomic():
            new_ids = (_insert_postgresql if connection.vendor == "postgresql" else _insert_sqlite)(
                project, rows
            )
            if len(new_ids) < len(batch):
                jobs = _jobs(project, [event for event, _ in batch if event.id in new_ids])
            enqueue(jobs, jobs)
    except OperationalError as error:
        # Two senders gave the same ids in different orders. The other one has won by now.
        if retries and getattr(error.__cause__, "sqlstate", None) == _DEADLOCK:
            return _commit(project, batch, retries - 1)
        raise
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


def _insert_postgresql(project: Project, rows: Sequence[Columns]) -> set[str]:
    statement = f"{_INSERT} SELECT %s, * FROM unnest({_ARRAYS}) ON CONFLICT DO NOTHING RETURNING event_id"
    # Django's own cursor would quote every value into the statement's text.
    from psycopg import Cursor

    with connection.wrap_database_errors, Cursor(connection.connection) as cursor:
        cursor.execute(statement, [project.id, *map(list, zip(*rows, strict=True))])
        return {row[0] for row in cursor.fetchall()}


def _insert_sqlite(project: Project, rows: Sequence[Columns]) -> set[str]:
    values = ", ".join(["%s"] * len(COLUMNS))
    with connection.cursor() as cursor:
        cursor.executemany(f"{_INSERT} VALUES ({project.id:d}, {values}) ON CONFLICT DO NOTHING", rows)
        if cursor.rowcount == len(rows):
            return {row[0] for row in rows}
        # This transaction is the only writer, so the newest rows are its own.
        cursor.execute("SELECT event_id FROM store_event ORDER BY id DESC LIMIT %s", [cursor.rowcount])
        return {row[0] for row in cursor.fetchall()}


def _stored_digests(project: Project, ids: list[str]) -> dict[str, bytes]:
    digests: dict[str, bytes] = {}
    for start in range(0, len(ids), 900):
        stored = StoredEvent.objects.filter(project=project, event_id__in=ids[start : start + 900])
        digests |= {event_id: bytes(digest) for event_id, digest in stored.values_list("event_id", "digest")}
    return digests
