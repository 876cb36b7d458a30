"""Reads stored events back."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

import msgspec

from auditor.core.columns.order import in_order
from auditor.core.events import Canary, Event, Label, Repair
from auditor.store.bulk import Among, batches, by_id, pages_by_id
from auditor.store.codec import decode_body, from_columns
from auditor.store.models import StoredEvent

_ARRIVAL = attrgetter("received")


def all_events(project_id: int) -> Iterator[Event]:
    pages = pages_by_id(by_id(StoredEvent, project_id), "body", "text", "attrs", size=200)
    return (from_columns(*row[1:]) for rows in pages for row in rows)


def newest_row(project_id: int, point: str) -> int:
    """Given one project and ordered by id alone, PostgreSQL would walk back past every other point's rows."""
    rows = StoredEvent.objects.filter(Among("project_id", [project_id]), point=point)
    return rows.order_by("-project_id", "-id").values_list("id", flat=True).first() or 0


def trace_events(project_id: int, trace: str) -> list[Event]:
    stored = StoredEvent.objects.filter(project_id=project_id, trace=trace)
    events = (from_columns(*row) for row in stored.values_list("body", "text", "attrs"))
    return in_order(list(events))


def count_events(project_id: int) -> int:
    return StoredEvent.objects.filter(project_id=project_id).count()


def has_trace(project_id: int, trace: str) -> bool:
    return StoredEvent.objects.filter(project_id=project_id, trace=trace).exists()


def find_event(project_id: int, event_id: str) -> Event | None:
    stored = StoredEvent.objects.filter(project_id=project_id, event_id=event_id)
    return next((from_columns(*row) for row in stored.values_list("body", "text", "attrs")), None)


def labels_of(project_id: int, events: list[Event]) -> list[Event]:
    """Labels that named only an item of these events, and so are stored under that item as their trace."""
    aliases = {event.alias for event in events if isinstance(event, Repair) and event.alias}
    items = sorted(({event.item for event in events} | aliases) - {event.trace for event in events})
    bodies = StoredEvent.objects.filter(project_id=project_id, kind=Label.kind).values_list("body", flat=True)
    labels = (decode_body(body) for batch in batches(items) for body in bodies.filter(trace__in=batch))
    return sorted(labels, key=_ARRIVAL)


def project_canaries(project_id: int) -> list[Canary]:
    stored = StoredEvent.objects.filter(project_id=project_id, kind=Canary.kind)
    return [msgspec.json.decode(body, type=Canary) for body in stored.values_list("body", flat=True)]


def existing_ids(project_id: int, ids: Iterable[str]) -> set[str]:
    stored = StoredEvent.objects.filter(project_id=project_id).values_list("event_id", flat=True)
    return {event_id for batch in batches(ids) for event_id in stored.filter(event_id__in=batch)}


def trace_outline(project_id: int, trace: str) -> list[Event]:
    """A trace's events in order, without the text that only the shown ones need."""
    bodies = StoredEvent.objects.filter(project_id=project_id, trace=trace).values_list("body", flat=True)
    return in_order(list(map(decode_body, bodies)))


def load_texts(project_id: int, events: list[Event]) -> None:
    stored = StoredEvent.objects.filter(project_id=project_id, event_id__in=[event.id for event in events])
    found = {event_id: rest for event_id, *rest in stored.values_list("event_id", "text", "attrs")}
    for event in events:
        event.text, attrs = found.get(event.id, (None, None))
        event.attrs = msgspec.json.decode(attrs) if attrs else None
