"""A point's events as columns. Whole segments are kept, so that only the newest events are decoded again.

It is a cache that checks itself: a segment is used while its range of rows has the count and the sum of ids
that it had. That also notices a row which PostgreSQL committed late.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import zstandard
from django.db import transaction
from django.db.models import Case, Count, Max, Min, Q, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Concat, Substr

from auditor.core.columns.segments import SEGMENT_EVENTS, VERSION, Columns, Segment, join, take_apart
from auditor.core.events import EVERY_POINT
from auditor.store.bulk import batches, pages_by_id
from auditor.store.events import newest_row
from auditor.store.models import StoredEvent, StoredSegment
from auditor.store.search.upkeep import forget_words

_decode = msgspec.msgpack.Decoder(Segment).decode
# Format 1 kept tokens and cost in `attrs`. Other attributes can be large, and stay in the database.
_WITH_USAGE = Case(
    When(attrs=None, then="body"),
    When(
        Q(attrs__contains='put_tokens"') | Q(attrs__contains='"cost_usd"'),
        then=Concat(Value('{"attrs":'), "attrs", Value(","), Substr("body", 2), output_field=TextField()),
    ),
    default="body",
)


class _Range(NamedTuple):
    """The rows whose ids are above `after`, up to `last`."""

    after: int
    last: int
    events: int
    id_sum: int


def point_columns(project_id: int, point: str) -> Columns | None:
    """With the labels that apply at every point."""
    return join(chain.from_iterable(_Cache(project_id, name).segments() for name in (point, EVERY_POINT)))


def own_columns(project_id: int, point: str) -> Columns | None:
    return join(_Cache(project_id, point).segments())


def forget_segments(project_id: int, events: QuerySet[StoredEvent]) -> None:
    """Call it in the transaction that removes or changes these events, first, so that no name stays behind."""
    stored = StoredSegment.objects.filter(project_id=project_id)
    if stored.exists():
        for point, first, last in events.values_list("point").annotate(Min("id"), Max("id")):
            stored.filter(point=point, after__lt=last, last__gte=first).delete()


def delete_rows(project_id: int, ids: Collection[int]) -> int:
    events = StoredEvent.objects.filter(id__in=ids)
    forget_segments(project_id, events)
    forget_words(project_id, events)
    return events.delete()[0]


class _Cache:
    def __init__(self, project_id: int, point: str) -> None:
        self._own: dict[str, Any] = {"project_id": project_id, "point": point}
        self._events = StoredEvent.objects.filter(**self._own)
        self._stored = StoredSegment.objects.filter(**self._own)

    def segments(self) -> Iterator[Segment]:
        after = 0
        for known, body in self._bodies(self._intact()):
            if known.after > after:
                yield from self._build(self._events.filter(id__lte=known.after), after, keeps_rest=True)
            yield _decode(zstandard.decompress(body))
            after = known.last
        # PostgreSQL may page by the primary key, and would go on through all the rows of other points.
        rest = self._events.filter(id__lte=newest_row(**self._own))
        yield from self._build(rest, after, keeps_rest=False)

    def _bodies(self, wanted: Iterable[tuple[int, _Range]]) -> Iterator[tuple[_Range, bytes]]:
        """A few at a time, to spare memory. One that a purge has removed meanwhile is left out."""
        for batch in map(dict, batches(wanted, 20)):
            bodies = dict(self._stored.filter(id__in=batch).values_list("id", "body"))
            yield from ((known, bytes(bodies[key])) for key, known in batch.items() if key in bodies)

    def _intact(self) -> Iterator[tuple[int, _Range]]:
        rows = self._stored.order_by("after").values_list("id", "version", *_Range._fields)
        stored = [(key, version, _Range(*known)) for key, version, *known in rows]
        ranges = [known for *_, known in stored]
        last = max((known.last for known in ranges), default=0)
        whole = _Range(0, last, sum(one.events for one in ranges), sum(one.id_sum for one in ranges))
        all_hold, after = not stored or self._holds(whole), 0
        for key, version, known in stored:
            if version == VERSION and known.after >= after and (all_hold or self._holds(known)):
                yield key, known
                after = known.last
            else:
                self._stored.filter(id=key).delete()

    def _holds(self, known: _Range) -> bool:
        rows = self._events.filter(id__gt=known.after, id__lte=known.last)
        if known.events <= SEGMENT_EVENTS:
            # Of a project that its statistics do not know yet, PostgreSQL would otherwise read every row.
            rows = rows.order_by("id")[: known.events + 1]
        found = rows.aggregate(events=Count("id"), id_sum=Sum("id", default=0))
        return bool(found == {"events": known.events, "id_sum": known.id_sum})

    def _build(self, events: QuerySet[StoredEvent], after: int, *, keeps_rest: bool) -> Iterator[Segment]:
        for rows in pages_by_id(events.annotate(line=_WITH_USAGE), "line", size=SEGMENT_EVENTS, after=after):
            ids, lines = zip(*rows, strict=True)
            segment = take_apart("\n".join(lines))
            if keeps_rest or len(ids) == SEGMENT_EVENTS:
                self._save(_Range(after, ids[-1], len(ids), sum(ids)), segment)
            after = ids[-1]
            yield segment

    def _save(self, known: _Range, segment: Segment) -> None:
        body = zstandard.compress(msgspec.msgpack.encode(segment), 1)
        with transaction.atomic():
            # A purge may have come in between.
            if self._holds(known):
                row = StoredSegment(**self._own, **known._asdict(), version=VERSION, body=body)
                StoredSegment.objects.bulk_create([row], ignore_conflicts=True)
