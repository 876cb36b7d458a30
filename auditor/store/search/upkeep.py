"""Tells the indexing job which events have come, and takes the words of those that go out of the index.

The job's payloads name ranges of row ids, and are committed with the rows. A mark of how far the job has come
would miss a row that PostgreSQL commits after one with a higher id.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime

import msgspec
from django.db import connection
from django.db.models import Max, Min, QuerySet

from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import SearchText, StoredEvent

# The rows whose ids are above the first, up to the second.
Range = tuple[int, int]
# The payloads that start and continue writing SQLite's index anew, without what was deleted from it.
COMPACT, COMPACT_FURTHER = COMPACTING = "compact", "compact further"
# SQLite's index of `SearchText`.
TRIGRAMS = "store_search_trigrams"
_LOCKS = 0x4253 << 48


def merged(ranges: Iterable[Range]) -> list[Range]:
    found: list[Range] = []
    for after, last in sorted(ranges):
        if found and after <= found[-1][1]:
            found[-1] = found[-1][0], max(last, found[-1][1])
        elif after < last:
            found.append((after, last))
    return found


def index_later(project_id: int, ranges: Iterable[Range], since: datetime | None = None) -> None:
    if wanted := merged(ranges):
        job = Job(project_id, Kind.SEARCH_INDEX)
        enqueue([job], {job: msgspec.json.encode(wanted).decode()}, since)


@contextmanager
def indexing_later(project_id: int) -> Iterator[None]:
    """Around the insertion of events, in its transaction."""
    after = _last_id()
    yield
    index_later(project_id, [(after, _last_id())])


def _last_id() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT max(id) FROM store_event")
        return int(cursor.fetchone()[0] or 0)


def is_behind(project_id: int) -> bool:
    return Job(project_id, Kind.SEARCH_INDEX).pending.exclude(payload__in=COMPACTING).exists()


def forget_words(project_id: int, events: QuerySet[StoredEvent]) -> None:
    """Call it first, in the transaction that removes or changes these events.

    A row of the index mixes the words of several events, so those that stay are indexed again.
    """
    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_xact_lock_shared(%s)", [_LOCKS + project_id])
    going = events.aggregate(first=Min("id"), last=Max("id"))
    if going["first"] is None:
        return
    own = {"project_id": project_id, "trace__in": events.values("trace")}
    texts = SearchText.objects.filter(**own, first__lte=going["last"], last__gte=going["first"])
    held = texts.aggregate(first=Min("first"), last=Max("last"))
    if held["first"] is not None:
        ids = StoredEvent.objects.filter(**own, id__range=(held["first"], held["last"])).values_list("id")
        index_later(project_id, ((one - 1, one) for (one,) in ids))
        texts.delete()


def keep_removals_out(project_id: int) -> bool:
    """Until the caller's transaction ends. False when one is under way. SQLite has only one writer anyway."""
    if connection.vendor != "postgresql":
        return True
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [_LOCKS + project_id])
        return bool(cursor.fetchone()[0])


def has_trigram_table() -> bool:
    if connection.vendor != "sqlite":
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM sqlite_master WHERE name = %s", [TRIGRAMS])
        return cursor.fetchone() is not None


def compact_later(project_id: int) -> None:
    """SQLite only marks the trigrams of a deleted row, until it merges the part of the index that has them."""
    if has_trigram_table():
        job = Job(project_id, Kind.SEARCH_INDEX)
        enqueue([job], {job: COMPACT})
