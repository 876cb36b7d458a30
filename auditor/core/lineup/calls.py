"""The latest calls of each component, which say what it runs on now.

Summaries of separate batches merge into the summary of them all, so the rules on shared
models never have to read a point's whole history.
"""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from auditor.core.events import GENERATOR, Event, Promotion, Source, Verdict, Watchdog

CURRENT_CALLS = 20

# Parts that a model plays in another component's event.
SUPERVISED, GROUPER = "supervised", "grouper"


class Call(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    role: str
    component: str
    event: str
    trace: str
    at: int
    seq: int
    received: int
    model: str | None = None
    requested_model: str | None = None
    model_key: str | None = None
    sources: tuple[Source, ...] = ()


def named_party(event: Event) -> tuple[str, str] | None:
    """The role and model of a second party that the event names, such as the author of judged work."""
    if isinstance(event, Verdict) and event.author_model:
        return GENERATOR, event.author_model
    if isinstance(event, Watchdog) and event.supervised_model:
        return SUPERVISED, event.supervised_model
    if isinstance(event, Promotion) and event.grouped_by:
        return GROUPER, event.grouped_by
    return None


def recent_calls(events: Iterable[Event]) -> list[Call]:
    own: dict[tuple[str, str], list[Event]] = defaultdict(list)
    named: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in events:
        if event.role:
            own[event.role, event.component].append(event)
            if party := named_party(event):
                named[party].append(event)
    calls = [
        Call(
            *(role, component, event.id, event.trace, event.at, event.seq or 0, event.received),
            *(event.model, event.requested_model, event.model_key),
            tuple(event.evidence or ()) if isinstance(event, Promotion) else (),
        )
        for (role, component), group in own.items()
        for event in _last(group)
    ]
    calls += [
        Call(role, model, event.id, event.trace, event.at, event.seq or 0, event.received, model)
        for (role, model), group in named.items()
        for event in _last(group)
    ]
    return merge_calls(calls)


def _last(events: list[Event]) -> list[Event]:
    return sorted(events, key=lambda event: (event.at, event.seq or 0, event.received))[-CURRENT_CALLS:]


def merge_calls(calls: Iterable[Call]) -> list[Call]:
    seats: dict[tuple[str, str], dict[str, Call]] = defaultdict(dict)
    for call in calls:
        seats[call.role, call.component][call.event] = call
    return [
        call
        for seat in sorted(seats)
        for call in sorted(seats[seat].values(), key=lambda c: (c.at, c.seq, c.received))[-CURRENT_CALLS:]
    ]
