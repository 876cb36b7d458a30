"""The stretch of recent event time that statistical rules look at."""

from auditor.core.clock import CLOCK_SKEW, to_rfc3339
from auditor.core.columns import Array, np
from auditor.core.columns.rows import Rows
from auditor.core.columns.segments import ABSENT
from auditor.core.events import Event, Label
from auditor.core.history import History
from auditor.core.results.coverage import Window


def has_odd_time(event: Event, now: int) -> bool:
    """A time of zero or in the future, or an end before the start: kept, but worth a mark."""
    out_of_range = event.time is not None and not 0 < event.time <= now + CLOCK_SKEW
    return out_of_range or (event.duration_ms or 0) < 0


def odd_traces(history: History) -> list[str]:
    """Those with an event for which `has_odd_time` holds."""
    work = history.work
    if not work:
        return []
    time = work.column("time")
    out_of_range = (time != ABSENT) & ((time <= 0) | (time > history.now + CLOCK_SKEW))
    is_odd: Array = out_of_range | work.mask(lambda form: has_odd_time(form, history.now))
    return work[is_odd].names("trace")


def moments(events: Rows[Event]) -> Array:
    """When each happened. That cannot be after it arrived, whatever a fast clock says."""
    at, received = events.column("at"), events.column("received")
    return np.where((received > 0) & (at > received + CLOCK_SKEW), received, at)


def between(history: History, start: int, end: int) -> History:
    """Keeps each trace whole, so that no loop is cut in two, and every label and advisory verdict, however late."""
    work, events = history.work, history.with_advisory
    if not work:
        return history
    times = moments(work)
    within = work[(start <= times) & (times <= end)]
    if len(within) == len(work) or history.traces.holding(within).all():
        return history
    kept = np.isin(events.column("trace"), within.column("trace")) | events.mask(
        lambda one: type(one) is Label or history.is_advisory(one)
    )
    return History(history.point, events[kept], history.config, history.now, all_ended=history.all_ended)


def recent(history: History, length: int) -> tuple[History, Window | None]:
    """The window up to the latest event, and what it leaves out, if anything."""
    if not history.work:
        return history, None
    times = moments(history.work)
    is_past = times <= history.now + CLOCK_SKEW
    # One mistyped date in an old file must not pull the window away from the rest.
    is_dated = is_past & (times == history.work.column("at"))
    end = int(times[is_past].max()) if is_past.any() else history.now
    window = between(history, (int(times[is_dated].max()) if is_dated.any() else end) - length, end)
    if window is history:
        return history, None
    left_out = len(history.events) - len(window.events)
    start = int(moments(window.traces.firsts).min()) if window.work else end
    return window, {"from": to_rfc3339(start), "to": to_rfc3339(end), "left_out": left_out}
