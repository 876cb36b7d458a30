"""Puts events in the order in which they happened: time, then `seq`, then arrival."""

from collections import defaultdict
from collections.abc import Iterable

from auditor.core.events import Event, Label, Repair


def in_order(events: Iterable[Event]) -> list[Event]:
    """`events` must come in order of arrival."""
    ordered = sorted(events, key=lambda event: (event.at, event.seq or 0))
    # Arrival stands in for a missing time, but must not overrule the sender's own count.
    counted = {event.trace for event in ordered if event.time is None and event.seq is not None}
    places = defaultdict(list)
    for place, event in enumerate(ordered if counted else ()):
        if event.seq is not None and event.trace in counted:
            places[event.trace].append(place)
    for own in places.values():
        by_seq = sorted((ordered[place] for place in own), key=lambda event: event.seq or 0)
        for place, event in zip(own, by_seq, strict=True):
            ordered[place] = event
    return ordered


def number_attempts(ordered: Iterable[Event]) -> None:
    """Give each event without an `attempt` the count of repairs so far on its trace and item."""
    repairs: dict[tuple[str, str, str], int] = {}
    for event in ordered:
        if isinstance(event, Repair):
            key = event.point, event.trace, event.item
            if event.attempt is None:
                event.attempt = repairs.get(key, 0) + 1
            repairs[key] = event.attempt
        elif event.attempt is None and not isinstance(event, Label):
            event.attempt = repairs.get((event.point, event.trace, event.item), 0) if repairs else 0
