"""The job that puts events into the search index, newest first and a little at a time."""

import time
from collections import defaultdict
from datetime import timedelta

import msgspec
from django.db import connection, transaction
from django.db.models.functions import Coalesce, Least, Left
from django.utils import timezone

from auditor.store.bulk import PARAMETERS, Among, Bytes, by_id, insert_new
from auditor.store.jobs import REST, Claim, enqueue
from auditor.store.models import Project, StoredEvent
from auditor.store.search.upkeep import (
    COMPACT,
    COMPACT_FURTHER,
    COMPACTING,
    TRIGRAMS,
    Range,
    has_trigram_table,
    index_later,
    keep_removals_out,
    merged,
)
from auditor.store.search.words import MOST_CHARS, words_of

# A step is one transaction, so these bound how long it keeps SQLite's other writers waiting.
STEP_EVENTS, STEP_BYTES, STEP_PAGES = PARAMETERS, 500_000, 200
# After so long the job gives its worker back, and queues behind any analysis.
TURN_S = 0.5
# What is left over need not wait for a quiet moment again.
_WAITED = timedelta(seconds=5)
_COLUMNS = {"trace": "text", "first": "bigint", "last": "bigint", "plain": "text", "ids": "text"}

_decode = msgspec.json.Decoder(list[Range]).decode


def index_events(project: Project, taken: Claim) -> None:
    """Safe to repeat: an event that is indexed twice is found once."""
    deadline = time.monotonic() + TURN_S
    ranges = merged(
        one for payload in taken.payloads if payload not in COMPACTING for one in _decode(payload)
    )
    compacting = next((one for one in COMPACTING if one in taken.payloads and has_trigram_table()), None)
    while ranges or compacting:
        if ranges:
            ids, rest = _next_step(project.id, ranges)
            if not _index(project.id, ids):
                break
            ranges = rest
        else:
            compacting = COMPACT_FURTHER if _compact(starts=compacting == COMPACT) else None
        if time.monotonic() >= deadline:
            break
    with taken.finishing():
        if _is_in_a_burst(taken):
            taken.rest(timedelta(seconds=REST * TURN_S))
        since = timezone.now() - _WAITED
        index_later(project.id, ranges, since)
        if compacting:
            enqueue([taken.job], {taken.job: compacting}, since)


def _is_in_a_burst(taken: Claim) -> bool:
    """A step's worth of events came during this turn. Their senders need the core, and SQLite's one lock."""
    payloads = taken.job.pending.exclude(payload__in=("", *COMPACTING)).values_list("payload", flat=True)
    ranges = merged(one for payload in payloads for one in _decode(payload))
    return sum(last - after for after, last in ranges) >= STEP_EVENTS


def _next_step(project_id: int, ranges: list[Range]) -> tuple[list[int], list[Range]]:
    """The newest events of the ranges, and the ranges that are left."""
    size = Bytes("body") + Least(Coalesce(Bytes("text"), 0), MOST_CHARS) + Coalesce(Bytes("attrs"), 0)
    events = by_id(StoredEvent, project_id).reverse().values_list("id", size)
    ids: list[int] = []
    rest, taken = list(ranges), 0
    for _ in range(min(len(rest), STEP_EVENTS)):
        after, last = rest.pop()
        for row_id, length in events.filter(id__gt=after, id__lte=last)[: STEP_EVENTS - len(ids)]:
            ids.append(row_id)
            taken += length
            if len(ids) == STEP_EVENTS or taken >= STEP_BYTES:
                return ids, [*rest, (after, row_id - 1)]
    return ids, rest


def _index(project_id: int, ids: list[int]) -> bool:
    """False when a removal came in between, so that its words must not be saved."""
    stored = StoredEvent.objects.filter(Among("id", ids)).order_by("id")
    read = list(stored.values_list("id", "trace", "body", Left("text", MOST_CHARS), "attrs"))
    by_trace = defaultdict(list)
    for row in read:
        by_trace[row[1]].append(row)
    texts = [
        (trace, rows[0][0], rows[-1][0], *words_of(row[2:] for row in rows))
        for trace, rows in by_trace.items()
    ]
    with transaction.atomic():
        if not keep_removals_out(project_id):
            return False
        if list(stored.values_list("id", "trace")) != [row[:2] for row in read]:
            return False
        insert_new("store_search", {"project_id": project_id}, _COLUMNS, texts)
    return True


def _compact(*, starts: bool) -> bool:
    """Whether there is more to do, which FTS5 tells by the number of rows that it changed."""
    # A negative number starts a merge of everything, and a positive one goes on with it.
    pages = -STEP_PAGES if starts else STEP_PAGES
    with transaction.atomic(), connection.cursor() as cursor:
        before = connection.connection.total_changes
        cursor.execute(f"INSERT INTO {TRIGRAMS} ({TRIGRAMS}, rank) VALUES ('merge', %s)", [pages])
        has_more = bool(connection.connection.total_changes - before > 1)
    # A writer that waits for SQLite only looks now and then.
    time.sleep(0.02)
    return has_more
