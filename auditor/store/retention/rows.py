"""The few facts about stored events and spans by which retention decides."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from django.db.models import QuerySet

from auditor.store.models import StoredEvent, StoredSpan


class _Body(msgspec.Struct, gc=False):
    received: int = 0
    item: str = ""
    experiment: str | None = None
    alias: str | None = None


_decode = msgspec.json.Decoder(_Body).decode


class EventRow(NamedTuple):
    id: int
    event_id: str
    point: str
    trace: str
    kind: str
    at: int
    origin: int | None
    received: int
    item: str
    experiment: str | None
    alias: str | None


class SpanRow(NamedTuple):
    id: int
    main_trace: str
    response_id: str | None
    origin: int | None
    received: int


def event_rows(events: QuerySet[StoredEvent]) -> list[EventRow]:
    rows = events.values_list("id", "event_id", "point", "trace", "kind", "at", "origin", "body")
    return [EventRow._make((*row[:-1], *msgspec.structs.astuple(_decode(row[-1])))) for row in rows]


def span_rows(spans: QuerySet[StoredSpan]) -> list[SpanRow]:
    rows = spans.values_list("id", "main_trace", "response_id", "origin", "body")
    return [SpanRow(*row[:-1], _decode(row[-1]).received) for row in rows]


def stored_points(project_id: int, start: str = "") -> Iterator[str]:
    """From `start` on. One seek in the index for each, where DISTINCT would read all of it."""
    points = (
        StoredEvent.objects.filter(project_id=project_id).order_by("point").values_list("point", flat=True)
    )
    point = points.filter(point__gte=start).first()
    while point is not None:
        yield point
        point = points.filter(point__gt=point).first()
