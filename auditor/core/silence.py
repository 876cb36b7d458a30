"""When traces count as ended, and when a point has been quiet for too long."""

from auditor.core.columns import Array, np
from auditor.core.columns.segments import ABSENT
from auditor.core.events import End, Verdict
from auditor.core.history import SILENCE, History
from auditor.core.window import moments


def last_heard(history: History) -> int | None:
    """A date in the future would hide silence until that date, so arrival stands in for it."""
    return int(moments(history.work).max()) if history.work else None


def overdue_at(history: History) -> int | None:
    """The first moment at which the point has been quiet for longer than its `expect_every`."""
    every = history.declared.expect_every
    heard = last_heard(history) if every else None
    return heard + every + 1 if every and heard is not None else None


def _with_end(history: History) -> Array:
    return history.traces.having(history.work.mask(lambda event: type(event) is End))


def _runs_without_end(history: History) -> Array:
    """A table of verdicts without times is not a series of runs: the order of its rows means nothing."""
    is_of_a_run = (history.work.column("time") != ABSENT) | history.work.mask(
        lambda one: type(one) is not Verdict
    )
    return history.traces.having(is_of_a_run) & ~_with_end(history)


def next_silence(history: History) -> int | None:
    """When the point falls overdue, or silence ends the last judged run that has no `end`."""
    lasts = history.traces.lasts[_runs_without_end(history)] if history.of(Verdict) else None
    moments = overdue_at(history), int(lasts.column("at").max()) + SILENCE if lasts else None
    return min((moment for moment in moments if moment and moment > history.now), default=None)


def has_runs(history: History) -> bool:
    return bool(history.of(End) or (history.work and _runs_without_end(history).any()))


def ended_traces(history: History) -> Array | list[int]:
    """Their numbers, in the order in which they ended."""
    if not history.work:
        return []
    lasts = history.traces.lasts
    at, is_silent = lasts.column("at"), history.all_ended or history.now >= lasts.column("at") + SILENCE
    ended = np.flatnonzero(_with_end(history) | (_runs_without_end(history) & is_silent))
    if (np.diff(at[ended]) > 0).all():
        return ended
    names = np.where(lasts.column("time") == ABSENT, -1, lasts.columns.ranks[lasts.column("trace")])
    return ended[np.lexsort([names[ended], at[ended]])]
