"""The latest calls of each component, which say what it runs on now.

Summaries of separate batches merge into the summary of them all, so the rules on shared
models never have to read a point's whole history.

One sender's clock must not hide another's calls. So a summary keeps the latest calls of each band of
lag between time and arrival, and `still_current` decides which of them count.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import TypeVar

import msgspec

from auditor.core.clock import CLOCK_SKEW, HOUR, MINUTE, SLOWEST_CLOCK, keeps_pace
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

T = TypeVar("T")

CURRENT_CALLS = 20
Moment = tuple[int, int, int]
# The lags that part the bands: ahead, on time, behind, and long ago.
_BANDS = (-MINUTE, MINUTE, SLOWEST_CLOCK)
_MOMENT = attrgetter("moment")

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
        bands = np.searchsorted(_BANDS, received - moments)
        for band in np.flatnonzero(np.bincount(bands)):
            places, times = own.places[bands == band], moments[bands == band]
            last = -min(CURRENT_CALLS, len(times))
            candidates.append(places[times >= np.partition(times, last)[last]])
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
        for event in _last_of_each_band(group, _moment)
    ]
    calls += [
        msgspec.structs.replace(_call(role, model, event, model), unnamed=role != GENERATOR)
        for (role, model), group in named.items()
        for event in _last_of_each_band(group, _moment)
    ]
    return merge_calls(calls)


def _moment(event: Event) -> Moment:
    """A date in the future would stay the latest until that date, so arrival stands in for it."""
    at = event.at
    return event.received if at > event.received + CLOCK_SKEW else at, event.seq or 0, event.received


def _call(role: str, component: str, event: Event, model: str | None) -> Call:
    return Call(role, component, event.id, event.trace, *_moment(event), model)


def _band(moment: Moment) -> int:
    return bisect_left(_BANDS, moment[2] - moment[0])


def _last_of_each_band(things: list[T], moment: Callable[[T], Moment]) -> list[T]:
    moments = list(map(moment, things))
    order = sorted(range(len(moments)), key=moments.__getitem__)
    lags = [received - at for at, _, received in moments]
    # Ingest comes here with every event, and nearly every batch has one clock.
    if bisect_left(_BANDS, min(lags)) == bisect_left(_BANDS, max(lags)):
        return [things[place] for place in order[-CURRENT_CALLS:]]
    bands = defaultdict(list)
    for place in order:
        bands[_band(moments[place])].append(place)
    kept = {place for own in bands.values() for place in own[-CURRENT_CALLS:]}
    return [things[place] for place in order if place in kept]


def merge_calls(calls: Iterable[Call]) -> list[Call]:
    seats: dict[tuple[str, str], dict[str, Call]] = defaultdict(dict)
    for call in calls:
        seats[call.role, call.component][call.event] = call
    return [call for seat in sorted(seats) for call in _last_of_each_band([*seats[seat].values()], _MOMENT)]


def _superseded(calls: list[Call], margin: int = 0) -> set[Call]:
    """Those before the latest ones, except what another clock dated so and arrived no earlier than they did."""
    latest = sorted(calls, key=_MOMENT)[-CURRENT_CALLS:]
    first_arrival = min(call.received for call in latest)
    earlier = [call for call in calls if (call.at + margin, call.seq, call.received) < latest[0].moment]
    bands: dict[int, list[Call]] = defaultdict(list)
    for call in earlier:
        if call.received >= first_arrival and _band(call.moment) != _band(latest[0].moment):
            bands[_band(call.moment)].append(call)
    if old := bands.get(len(_BANDS)):
        arrivals, lags = [call.received for call in old], [call.received - call.at for call in old]
        if not keeps_pace(max(arrivals) - min(arrivals), max(lags) - min(lags)):
            old.clear()
    return set(earlier).difference(*bands.values())


def still_current(calls: list[Call]) -> list[Call]:
    """Unnamed components of one role share one set of latest calls, so that a model which was replaced drops out."""
    seats: dict[tuple[str, str], list[Call]] = defaultdict(list)
    unnamed: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        seats[call.role, call.component].append(call)
        if call.unnamed:
            unnamed[call.role].append(call)
    is_loop = any(call.role == REPAIRER for call in calls)
    replaced = {call for own in seats.values() if len(own) > CURRENT_CALLS for call in _superseded(own)}
    for role, own in unnamed.items():
        # A panel's judges may be listed one after another, so only a real pause shows that one has left.
        replaced |= _superseded(own, HOUR if role in (JUDGE, GENERATOR) and not is_loop else 0)
    return [call for call in calls if call not in replaced]
