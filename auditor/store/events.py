"""Reads stored events back."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any

import msgspec
from django.db.models import QuerySet

from auditor.core.events import EVERY_POINT, Canary, Event, Label
from auditor.core.ordering import in_order
from auditor.store.bulk import batches
from auditor.store.codec import decode_body, from_columns
from auditor.store.models import StoredEvent

_ARRIVAL = attrgetter("received")


def _rows(events: QuerySet[StoredEvent], *columns: str, page: int) -> Iterator[list[Any]]:
    """Pages by key, so that no cursor or snapshot stays open while the caller works."""
    after = 0
    while rows := list(events.filter(id__gt=after).order_by("id").values_list("id", *columns)[:page]):
        yield from (list(row[1:]) for row in rows)
        after = rows[-1][0]


def point_events(project_id: int, point: str) -> list[Event]:
    """A point's events and the labels that apply everywhere, by arrival and without their display text."""
    stored = StoredEvent.objects.filter(project_id=project_id)
    events: list[Event] = [
        decode_body(body)
        for name in (point, EVERY_POINT)
        for (body,) in _rows(stored.filter(point=name), "body", page=20_000)
    ]
    return sorted(events, key=_ARRIVAL)


def all_events(project_id: int) -> Iterator[Event]:
    stored = StoredEvent.objects.filter(project_id=project_id)
    return (from_columns(*row) for row in _rows(stored, "body", "text", "attrs", page=200))


def trace_events(project_id: int, trace: str) -> list[Event]:
    stored = StoredEvent.objects.filter(project_id=project_id, trace=trace)
    events = (from_columns(*row) for row in stored.values_list("body", "text", "attrs"))
    return in_order(sorted(events, key=_ARRIVAL))


def count_events(project_id: int) -> int:
    return StoredEvent.objects.filter(project_id=project_id).count()


def find_event(project_id: int, event_id: str) -> Event | None:
    stored = StoredEvent.objects.filter(project_id=project_id, event_id=event_id)
    return next((from_columns(*row) for row in stored.values_list("body", "text", "attrs")), None)


def labels_of(project_id: int, events: list[Event]) -> list[Event]:
    """Labels that named only an item of these events, and so are stored under that item as their trace."""
    items = sorted({event.item for event in events} - {event.trace for event in events})[:900]
    stored = StoredEvent.objects.filter(project_id=project_id, trace__in=items, kind=Label.kind)
    return sorted(map(decode_body, stored.values_list("body", flat=True)), key=_ARRIVAL)


def project_canaries(project_id: int) -> list[Canary]:
    stored = StoredEvent.objects.filter(project_id=project_id, kind=Canary.kind)
    return [msgspec.json.decode(body, type=Canary) for body in stored.values_list("body", flat=True)]


def existing_ids(project_id: int, ids: Iterable[str]) -> set[str]:
    stored = StoredEvent.objects.filter(project_id=project_id).values_list("event_id", flat=True)
    return {event_id for batch in batches(ids) for event_id in stored.filter(event_id__in=batch)}


def trace_outline(project_id: int, trace: str) -> list[Event]:
    """A trace's events in order, without the text that only the shown ones need."""
    bodies = StoredEvent.objects.filter(project_id=project_id, trace=trace).values_list("body", flat=True)
    return in_order(sorted(map(decode_body, bodies), key=_ARRIVAL))


def load_texts(project_id: int, events: list[Event]) -> None:
    stored = StoredEvent.objects.filter(project_id=project_id, event_id__in=[event.id for event in events])
    texts = dict(stored.exclude(text=None).values_list("event_id", "text"))
    for event in events:
        event.text = texts.get(event.id)
