"""Puts events in the order in which they happened, and fills in their attempts."""

from collections.abc import Sequence

from auditor.core.columns import Array, np
from auditor.core.columns.rows import Rows
from auditor.core.columns.segments import ABSENT, Columns, columns_of
from auditor.core.drafts import place_labels
from auditor.core.events import Event, Label, Repair


def in_order(events: Sequence[Event]) -> list[Event]:
    columns = columns_of(events)
    return [events[place] for place in _order(columns).tolist()] if columns else []


def number_attempts(events: Sequence[Event]) -> None:
    """Gives these very events the attempts that the analyses of their points do."""
    for point in {event.point for event in events}:
        own = [event for event in events if event.point == point and type(event) is not Label]
        for event, numbered in zip(in_order(own), arranged(columns_of(own)), strict=True):
            event.attempt = numbered.attempt


def arranged(columns: Columns | None) -> Rows[Event]:
    """By time, then `seq`, then arrival. The columns are changed in place."""
    if columns is None:
        return Rows()
    arrays = columns.arrays
    order = _order(columns)
    if (order[1:] < order[:-1]).any():
        for name in arrays:
            arrays[name] = arrays[name][order]
    events = Rows[Event](columns, np.arange(len(order), dtype=np.int32))
    _number_attempts(events)
    _place_labels(events)
    return events


def _order(columns: Columns) -> Array:
    has_seq = columns["seq"] != ABSENT
    seq = np.where(has_seq, columns["seq"], 0)
    order = np.argsort(columns["at"], kind="stable")
    if (np.diff(columns["at"][order]) == 0).any():
        order = np.lexsort([columns["received"], seq, columns["at"]])
    # Arrival stands in for a missing time, but must not overrule the sender's own count.
    counted = np.zeros(len(columns.names), bool)
    counted[columns["trace"][has_seq & (columns["time"] == ABSENT)]] = True
    if counted.any():
        places = np.flatnonzero((has_seq & counted[columns["trace"]])[order])
        rows = order[places]
        traces = columns["trace"][rows]
        order[places[np.argsort(traces, kind="stable")]] = rows[np.lexsort([seq[rows], traces])]
    return order


def _number_attempts(events: Rows[Event]) -> None:
    """An event without an `attempt` gets the count of repairs so far on its trace and item."""
    columns, own = events.columns, events.where(lambda form: type(form) is not Label)
    attempts = columns.arrays["attempt"] = columns["attempt"].copy()
    if not own or (own.column("attempt") != ABSENT).all():
        return
    if not own.of(Repair):
        attempts[own.places] = np.maximum(own.column("attempt"), 0)
        return
    keys = own.column("trace").astype(np.int64) << 32 | own.column("item")
    order = np.argsort(keys, kind="stable")
    rows, keys, is_repair = own.places[order], keys[order], own.mask(lambda form: type(form) is Repair)[order]
    stated = attempts[rows]
    sets, adds = is_repair & (stated != ABSENT), is_repair & (stated == ABSENT)
    added = np.cumsum(adds)
    # The count begins anew with each item, and at each repair that states its own.
    begins = sets | np.append(True, keys[1:] != keys[:-1])
    begun = np.maximum.accumulate(np.where(begins, np.arange(len(rows)), 0))
    counts = (np.where(sets, stated, 0) + adds - added)[begun] + added
    attempts[rows] = np.where(stated == ABSENT, counts, stated)


def _place_labels(events: Rows[Event]) -> None:
    labels, repairs = events.of(Label), events.of(Repair)
    if not labels or not repairs or not repairs.column("alias").any():
        return
    labelled = labels.names("item")
    concerned = events.with_name("item", [*labelled, *repairs.with_name("alias", labelled).names("item")])
    columns, placed = events.columns, place_labels(list(concerned))
    columns["item"][concerned.places] = [columns.codes[event.item] for event in placed]
    columns["attempt"][concerned.places] = [ABSENT if one.attempt is None else one.attempt for one in placed]
