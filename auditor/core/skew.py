"""Says when a sender's clock seems to be off, from its events' times beside their arrivals."""

from collections.abc import Iterator

from auditor.core.clock import CLOCK_SKEW, DAY, HOUR, MINUTE, SLOWEST_CLOCK, keeps_pace
from auditor.core.columns import np
from auditor.core.columns.rows import Rows
from auditor.core.events import Event
from auditor.core.history import History
from auditor.core.prose import counted, listed

# A clock that was set right is no longer news after so long.
_RECENT = DAY
# So many late events show whether they come at the pace of a clock.
_LAST = 1000


def clock_cautions(history: History) -> Iterator[str]:
    """Of the whole history, since a window leaves out the very events that are dated long ago."""
    # Files that are audited by themselves all arrive at the moment of the audit.
    if history.all_ended or not history.work:
        return
    received = history.work.column("received")
    recent = history.work[(received > 0) & (received >= received.max() - _RECENT)]
    if not recent:
        return
    received = recent.column("received")
    lags = received - recent.column("at")
    if fast := recent[lags < -CLOCK_SKEW]:
        yield (
            f"A sender's clock is fast: {_dated(fast)} after arriving. Such events are analysed, but their "
            "order among others and their place on charts may be wrong. Check its clock and time zone."
        )
    is_late, is_on_time = lags > CLOCK_SKEW, lags <= CLOCK_SKEW
    if not is_late.any():
        return
    last = np.flatnonzero(is_late)[-_LAST:]
    is_steady = keeps_pace(int(np.ptp(received[last])), int(np.ptp(lags[last])))
    # Old events that come before any current one, and all at once, are the past being loaded.
    if not is_steady:
        is_late &= received >= received[is_on_time].min() if is_on_time.any() else False
    if late := recent[is_late]:
        effect = "Their models count as current."
        if not is_steady and lags[is_late].max() > SLOWEST_CLOCK:
            effect = (
                "Those over a day old are taken as the past, so their models may be missing from findings."
            )
        yield (
            f"A sender's clock is slow, or it sends late: {_dated(late)} before arriving. {effect} Unless "
            "they are old events, check its clock and time zone."
        )


def _dated(events: Rows[Event]) -> str:
    names = sorted({one.component for one in events.forms} - {""})
    offset = float(np.median(np.abs(events.column("received") - events.column("at"))))
    unit, word = next(
        (pair for pair in ((DAY, "day"), (HOUR, "hour")) if offset >= 2 * pair[0]), (MINUTE, "minute")
    )
    return (
        f"{counted(len(events), 'event')}{f' of {listed(names)}' if names else ''} "
        f"{'is' if len(events) == 1 else 'are'} dated about {counted(round(offset / unit), word)}"
    )
