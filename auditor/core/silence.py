"""When traces count as ended, and when a point has been quiet for too long."""

from auditor.core.clock import CLOCK_SKEW
from auditor.core.events import End, Event, Label, Verdict
from auditor.core.history import History
from auditor.core.repair.loops import SILENCE


def last_heard(history: History) -> int | None:
    """A date in the future would hide silence until that date, so arrival stands in for it."""
    times = (
        event.received if event.at > event.received + CLOCK_SKEW else event.at
        for event in history.events
        if not isinstance(event, Label)
    )
    return max(times, default=None)


def overdue_at(history: History) -> int | None:
    """The first moment at which the point has been quiet for longer than its `expect_every`."""
    every = history.declared.expect_every
    heard = last_heard(history) if every else None
    return heard + every + 1 if every and heard is not None else None


def next_silence(history: History) -> int | None:
    """When the point falls overdue, or silence ends the last judged run that has no `end`."""
    runs = history.runs_without_end.values() if history.of(Verdict) else ()
    moments = overdue_at(history), max((events[-1].at + SILENCE for events in runs), default=None)
    return min((moment for moment in moments if moment and moment > history.now), default=None)


def has_runs(history: History) -> bool:
    return bool(history.of(End) or history.runs_without_end)


def ended_traces(history: History) -> list[list[Event]]:
    """In the order in which they ended."""
    stated, unstated = {end.trace for end in history.of(End)}, history.runs_without_end
    ended = [
        events
        for trace, events in history.traces.items()
        if trace in stated
        or (trace in unstated and (history.all_ended or history.now >= events[-1].at + SILENCE))
    ]
    return sorted(ended, key=lambda own: (own[-1].at, "" if own[-1].time is None else own[-1].trace))
