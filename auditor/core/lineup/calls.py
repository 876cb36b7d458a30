"""The latest calls of each component, which say what it runs on now.

Summaries of separate batches merge into the summary of them all, so the rules on shared
models never have to read a point's whole history.
"""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from auditor.core.clock import CLOCK_SKEW, HOUR
from auditor.core.columns import np
from auditor.core.columns.rows import Rows
from auditor.core.events import (
    GENERATOR,
    JUDGE,
    REPAIRER,
    Event,
    Output,
    Promotion,
    Source,
    Tool,
    Verdict,
    Watchdog,
)

CURRENT_CALLS = 20
Moment = tuple[int, int, int]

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
    # The component is only the model's name, so another model is the same component after a change.
    unnamed: bool = False
    criterion: str | None = None
    unsure: str | None = None

    @property
    def moment(self) -> Moment:
        return self.at, self.seq, self.received


def seated_role(event: Event) -> str | None:
    """Work that no judge saw, such as a router's choice, takes no seat. Nor does a tool's own span, or a trial run."""
    if (isinstance(event, Tool) and event.calls == 0) or (isinstance(event, Verdict) and event.advisory):
        return None
    return None if isinstance(event, Output) and event.aside else event.role


def named_party(event: Event) -> tuple[str, str] | None:
    """The role and model of a second party that the event names, such as the author of judged work."""
    if isinstance(event, Verdict) and event.author_model:
        return GENERATOR, event.author_model
    if isinstance(event, Watchdog) and event.supervised_model:
        return SUPERVISED, event.supervised_model
    if isinstance(event, Promotion) and event.grouped_by:
        return GROUPER, event.grouped_by
    return None


def latest_calls(events: Rows[Event]) -> list[Call]:
    """As `recent_calls`, without building an object for any event that is too early to be one."""
    candidates = []
    for own in events.where(seated_role).by(lambda one: (one.role, one.component, named_party(one))).values():
        at, received = own.column("at"), own.column("received")
        moments = np.where(at > received + CLOCK_SKEW, received, at)
        earliest = (
            np.partition(moments, -CURRENT_CALLS)[-CURRENT_CALLS]
            if len(own) > CURRENT_CALLS
            else moments.min()
        )
        candidates.append(own.places[moments >= earliest])
    return recent_calls(Rows(events.columns, np.sort(np.concatenate(candidates)))) if candidates else []


def recent_calls(events: Iterable[Event]) -> list[Call]:
    own: dict[tuple[str, str], list[Event]] = defaultdict(list)
    named: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in events:
        if role := seated_role(event):
            own[role, event.component].append(event)
            if party := named_party(event):
                named[party].append(event)
    calls = [
        msgspec.structs.replace(
            _call(role, component, event, event.model),
            requested_model=event.requested_model,
            model_key=event.model_key,
            sources=tuple(event.evidence or ()) if isinstance(event, Promotion) else (),
            unnamed=component == event.model,
            criterion=event.criterion if isinstance(event, Verdict) else None,
            unsure=event.unsure if isinstance(event, Verdict) else None,
        )
        for (role, component), group in own.items()
        for event in _last(group)
    ]
    calls += [
        msgspec.structs.replace(_call(role, model, event, model), unnamed=role != GENERATOR)
        for (role, model), group in named.items()
        for event in _last(group)
    ]
    return merge_calls(calls)


def _moment(event: Event) -> Moment:
    """A date in the future would stay the latest until that date, so arrival stands in for it."""
    at = event.at
    return event.received if at > event.received + CLOCK_SKEW else at, event.seq or 0, event.received


def _call(role: str, component: str, event: Event, model: str | None) -> Call:
    return Call(role, component, event.id, event.trace, *_moment(event), model)


def _last(events: list[Event]) -> list[Event]:
    return sorted(events, key=_moment)[-CURRENT_CALLS:]


def merge_calls(calls: Iterable[Call]) -> list[Call]:
    seats: dict[tuple[str, str], dict[str, Call]] = defaultdict(dict)
    for call in calls:
        seats[call.role, call.component][call.event] = call
    return [
        call
        for seat in sorted(seats)
        for call in sorted(seats[seat].values(), key=lambda call: call.moment)[-CURRENT_CALLS:]
    ]


def still_current(calls: list[Call]) -> list[Call]:
    """Unnamed components of one role share one set of latest calls, so that a model which was replaced drops out."""
    unnamed: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        if call.unnamed:
            unnamed[call.role].append(call)
    is_loop = any(call.role == REPAIRER for call in calls)
    replaced = set()
    for role, own in unnamed.items():
        oldest = min(sorted(call.moment for call in own)[-CURRENT_CALLS:])
        # A panel's judges may be listed one after another, so only a real pause shows that one has left.
        margin = HOUR if role in (JUDGE, GENERATOR) and not is_loop else 0
        replaced |= {call for call in own if (call.at + margin, call.seq, call.received) < oldest}
    return [call for call in calls if call not in replaced]
