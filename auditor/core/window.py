"""The stretch of recent event time that statistical rules look at."""

from auditor.core.clock import CLOCK_SKEW, to_rfc3339
from auditor.core.estimates import Block
from auditor.core.events import Event, Label
from auditor.core.history import History


def has_odd_time(event: Event, now: int) -> bool:
    """A time of zero or in the future, or an end before the start: kept, but worth a mark."""
    out_of_range = event.time is not None and not 0 < event.time <= now + CLOCK_SKEW
    return out_of_range or (event.duration_ms or 0) < 0


def between(history: History, start: int, end: int) -> History:
    """Keeps each trace whole, so that no loop is cut in two, and keeps every label, whenever it was made."""
    kept = {
        trace
        for trace, events in history.traces.items()
        if start <= events[-1].at <= end or any(start <= event.at <= end for event in events)
    }
    if len(kept) == len(history.traces):
        return history
    events = [event for event in history.sent if event.trace in kept or isinstance(event, Label)]
    return History(history.point, events, history.config, history.now, all_ended=history.all_ended)


def recent(history: History, length: int) -> tuple[History, Block | None]:
    """The window up to the latest event that is not in the future, and what it leaves out, if anything."""
    horizon = history.now + CLOCK_SKEW
    times = (time for event in history.events if (time := event.at) <= horizon and type(event) is not Label)
    end = max(times, default=history.now)
    window = between(history, end - length, end)
    if window is history:
        return history, None
    left_out = len(history.events) - len(window.events)
    start = min((events[0].at for events in window.traces.values()), default=end)
    return window, {"from": to_rfc3339(start), "to": to_rfc3339(end), "left_out": left_out}
