"""The list of traces: saved by the analysis, filtered and paged by the browser."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import msgspec
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import StrIndex
from django.db.models.lookups import GreaterThan

from auditor.core.stories import SEVERAL_ITEMS, Story, both_wrong_tag
from auditor.readers.fields import FIELDS
from auditor.store.bulk import batches
from auditor.store.models import StoredEvent, Trace

SEPARATOR = "\x1f"
# More than this would not make a usable menu.
MOST_VALUES = 200
# Short transactions leave room for ingest on SQLite, which has one writer at a time.
_ROWS_A_TRANSACTION = 2000
_INSERT = """
    INSERT INTO store_trace (project_id, point, name, at, tags, story, digest)
    VALUES (%s, %s, %s, %s, %s, %s, %s)
"""
_UPDATE = "UPDATE store_trace SET at = %s, tags = %s, story = %s, digest = %s WHERE id = %s"


def save_traces(
    project_id: int, point: str, stories: Iterable[Story], still_ours: Callable[[], None]
) -> dict[str, list[str]]:
    """Writes only the rows that changed, and returns the values of each facet.

    `still_ours` raises when another worker has taken over.
    """
    seen: set[str] = set()
    rows = Trace.objects.filter(project_id=project_id, point=point).values_list("name", "id", "digest")
    stored = {name: (row_id, digest) for name, row_id, digest in rows.iterator()}
    for batch in batches(stories, _ROWS_A_TRANSACTION):
        new, changed = [], []
        for story in batch:
            seen |= story.tags
            tags = SEPARATOR.join(("", *sorted(story.tags), ""))
            summary = msgspec.json.encode(story.summary).decode()
            content = f"{story.at}{tags}{summary}".encode()
            digest = int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)
            row_id, old_digest = stored.pop(story.trace, (None, None))
            if row_id is None:
                new.append((project_id, point, story.trace, story.at, tags, summary, digest))
            elif digest != old_digest:
                changed.append((story.at, tags, summary, digest, row_id))
        if new or changed:
            with transaction.atomic(), connection.cursor() as cursor:
                still_ours()
                cursor.executemany(_INSERT, new)
                cursor.executemany(_UPDATE, changed)
    for ids in batches(row_id for row_id, _ in stored.values()):
        Trace.objects.filter(id__in=ids).delete()
    facets = defaultdict(list)
    for facet, _, value in (tag.partition(":") for tag in sorted(seen)):
        facets[facet].append(value)
    return {facet: values[:MOST_VALUES] for facet, values in facets.items() if "wrong" not in facet}


def _has(tag: str) -> Q:
    # Not `contains`, which ignores case on SQLite.
    return Q(GreaterThan(StrIndex("tags", Value(f"{SEPARATOR}{tag}{SEPARATOR}")), 0))


def tagged(traces: QuerySet[Trace], tags: Iterable[str]) -> QuerySet[Trace]:
    return traces.filter(*map(_has, tags))


def missed_together(traces: QuerySet[Trace], judges: Iterable[str]) -> QuerySet[Trace]:
    """Of traces in which each of these judges erred, those in which they erred on the same item."""
    return traces.filter(*(~_has(SEVERAL_ITEMS) | _has(both_wrong_tag(*pair)) for pair in pairwise(judges)))


def newest_first(traces: QuerySet[Trace], before: tuple[int, int] | None = None) -> QuerySet[Trace]:
    if before:
        at, row_id = before
        # The first bound is implied by the second, but only it lets the database seek in the index.
        traces = traces.filter(Q(at__lt=at) | Q(id__lt=row_id), at__lte=at)
    return traces.order_by("-at", "-id")


def pages_of(traces: QuerySet[Trace]) -> Iterator[list[Trace]]:
    before = None
    while page := list(newest_first(traces, before).defer("tags")[:500]):
        yield page
        before = page[-1].at, page[-1].id


def neighbours(traces: QuerySet[Trace], of: Trace) -> tuple[Trace | None, Trace | None]:
    """The trace above it in the list, and the one below."""
    others = traces.exclude(name=of.name)
    above = others.filter(Q(at__gt=of.at) | Q(id__gt=of.id), at__gte=of.at).order_by("at", "id")
    return above.first(), newest_first(others, (of.at, of.id)).first()


def mentioning(traces: QuerySet[Trace], project_id: int, words: str) -> QuerySet[Trace]:
    """Looks in the name, and in everything that the trace's events say."""
    spelled = msgspec.json.encode(words).decode()[1:-1]
    says = Q(text__icontains=words) | Q(attrs__icontains=spelled)
    # A body is JSON, so the name of a field would match every event that has it.
    if not any(words.casefold() in field for field in FIELDS):
        says |= Q(body__icontains=spelled)
    events = StoredEvent.objects.filter(says, project_id=project_id, trace=OuterRef("name"))
    return traces.filter(Q(name__icontains=words) | Exists(events))
