"""A label may name a draft by the call that made it, whichever item and attempt that draft has become."""

from collections.abc import Iterable

from msgspec.structs import replace

from auditor.core.events import Event, Label, Output, Repair, Verdict


def place_labels(events: list[Event]) -> list[Event]:
    """One point's events, in which such labels have that item and attempt. Attempts must be numbered."""
    repairs = {event.alias: event for event in events if type(event) is Repair and event.alias}
    labelled = {event.item for event in events if type(event) is Label} if repairs else set()
    if not labelled:
        return events
    by_call = _named_by_call(events, repairs, labelled)

    def placed(label: Label) -> Label:
        repair = repairs.get(label.item)
        if repair and repair.item != label.item:
            return replace(label, item=repair.item, attempt=(repair.attempt or 0) + (label.attempt or 0))
        return replace(label, attempt=0) if label.attempt is None and label.item in by_call else label

    return [placed(event) if type(event) is Label else event for event in events]


def _named_by_call(events: Iterable[Event], repairs: dict[str, Repair], labelled: set[str]) -> set[str]:
    """The items whose name means their first draft: it has the form of the others', which stand alone too."""
    authors = {one.item: one.component for one in events if type(one) is Output and one.item in labelled}
    return {
        repair.item
        for alias, repair in repairs.items()
        if repair.item.rpartition("-")[0] == alias.rpartition("-")[0]
        and (alias in labelled or authors.get(repair.item) == repair.component)
    }


def moved_labels(labels: list[Event], before: list[Event], after: list[Event]) -> dict[str, tuple[str, int]]:
    """The new item and attempt, by id, of each label that would leave its draft when a trace is regrouped.

    `before` and `after` are the derived events of one trace at one point.
    """
    was = _drafts_labelled(labels, before)
    now = _drafts_labelled(labels, after)
    places = {call: place for place, call in _calls(after).items()}
    return {label: places[call] for label, call in was.items() if call in places and now.get(label) != call}


def _calls(events: list[Event]) -> dict[tuple[str, int], str]:
    """The span that made each draft. An item that the sender names may live in other traces too."""
    return {
        (event.item, event.attempt): event.attrs["span"]
        for event in events
        if isinstance(event, Output | Repair) and event.item.startswith(f"{event.trace}-")
        if event.attempt is not None and event.attrs and "span" in event.attrs
    }


def _drafts_labelled(labels: list[Event], events: list[Event]) -> dict[str, str]:
    calls = _calls(events)
    judged = sorted((one.item, one.attempt or 0) for one in events if type(one) is Verdict)
    last = dict(sorted(calls)) | dict(judged)
    places = {
        label.id: (label.item, last.get(label.item, 0) if label.attempt is None else label.attempt)
        for label in place_labels([*events, *labels])[len(events) :]
    }
    return {label: calls[place] for label, place in places.items() if place in calls}
