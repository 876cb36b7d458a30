"""Convergence by day or week, and before and after each change of model or prompt."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

from auditor.core.clock import DAY, parse_time, to_rfc3339
from auditor.core.columns import Array, np
from auditor.core.estimates import proportion, wilson
from auditor.core.events import Output, Repair, Verdict
from auditor.core.history import History
from auditor.core.repair.loops import MIN_LOOPS, Loop
from auditor.core.repair.outcomes import CONVERGED, OPEN
from auditor.core.results.drift import Switch
from auditor.core.results.repair import CalendarStretch, Dated, LoopChange, Stretch

WEEK = 7 * DAY
# The Unix epoch was a Thursday, and weeks start on Monday.
_MONDAY = 4 * DAY
MOST_PERIODS, MOST_CHANGES = 60, 6
MIN_IN_PERIOD = 5
_FAILED, _PASSED, _OPEN = range(3)


def over_time(history: History, loops: Sequence[Loop]) -> Dated:
    """A loop counts for the time of its first failing check."""
    known = [loop for loop in loops if not loop.ends_unread]
    began = history.traces.spread([(loop.alike, loop.checks[0].verdicts[0]) for loop in known])
    if len(began) < MIN_LOOPS:
        return {}
    codes = [{CONVERGED: _PASSED, OPEN: _OPEN}.get(loop.outcome, _FAILED) for loop in known]
    order = np.argsort(began.column("at"), kind="stable")
    times, states = began.column("at")[order], np.repeat(codes, [loop.count for loop in known])[order]
    unit = _unit(times)
    periods, changes = _periods(times, states, unit), list(_changes(history, times, states))
    if len(periods) < 2 and not changes:
        return {}
    return {"over_time": {"unit": unit, "periods": periods, "changes": changes[-MOST_CHANGES:]}}


def _unit(times: Array) -> Literal["day", "week"]:
    days = np.unique(times // DAY, return_counts=True)[1]
    span = int(times[-1] - times[0])
    is_busy = span < MOST_PERIODS * DAY and np.median(days) >= MIN_LOOPS
    return "day" if is_busy or span < 2 * WEEK else "week"


def _periods(times: Array, states: Array, unit: str) -> list[CalendarStretch]:
    starts = times - (times - _MONDAY) % (DAY if unit == "day" else WEEK)
    distinct, firsts = np.unique(starts, return_index=True)
    return [
        {"since": to_rfc3339(start), **_stretch(own, MIN_IN_PERIOD)}
        for start, own in list(zip(distinct.tolist(), np.split(states, firsts[1:]), strict=True))[
            -MOST_PERIODS:
        ]
    ]


def _stretch(states: Array, minimum: int = MIN_LOOPS) -> Stretch:
    failed, passed, running = np.bincount(states, minlength=3).tolist()
    share = proportion(passed, passed + failed, minimum=minimum, of="ended loops")
    return {"ended": passed + failed, "converged": passed, "open": running, "share": share}


def _switches(history: History) -> list[Switch]:
    # Imported late, so that auditing a configuration never loads numpy.
    from auditor.core.judges.switches import switches_of

    kinds = (history.of(Output), history.of(Verdict), history.of(Repair))
    found = [
        switch
        for events in kinds
        for calls in events.by(lambda one: one.component).values()
        for switch in switches_of(history, calls)
    ]
    return sorted(found, key=lambda one: (parse_time(one["time"]), one["component"]))


def _changes(history: History, times: Array, states: Array) -> Iterator[LoopChange]:
    """Switches with too few loops between them to tell their effects apart are one change."""
    groups: list[list[tuple[int, Switch]]] = []
    for switch in _switches(history):
        place = int(np.searchsorted(times, parse_time(switch["time"])))
        if not groups or place - groups[-1][-1][0] >= MIN_LOOPS:
            groups.append([])
        groups[-1].append((place, switch))
    judges = {verdict.component for verdict in history.of(Verdict).forms}
    for number, group in enumerate(groups):
        since = groups[number - 1][-1][0] if number else 0
        until = groups[number + 1][0][0] if number + 1 < len(groups) else len(times)
        before, after = _stretch(states[since : group[0][0]]), _stretch(states[group[-1][0] : until])
        yield {
            "switches": [switch for _, switch in group],
            "of_judge": any(switch["component"] in judges for _, switch in group),
            "before": before,
            "after": after,
            "result": "more"
            if _beats(after, before)
            else "fewer"
            if _beats(before, after)
            else "cannot-tell",
        }


def _beats(one: Stretch, other: Stretch) -> bool:
    """By Newcombe's interval, however the open loops end: those that pass end first, and would flatter a fix."""
    if min(one["ended"], other["ended"]) < MIN_LOOPS:
        return False
    hits, n = one["converged"], one["ended"] + one["open"]
    others, m = other["converged"] + other["open"], other["ended"] + other["open"]
    return hits / n - others / m > math.hypot(
        hits / n - wilson(hits, n)[0], wilson(others, m)[1] - others / m
    )
