"""Finds runs that repeat tool calls and learn nothing new."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from auditor.core.config import PointConfig
from auditor.core.events import Event, Tool, Watchdog
from auditor.core.history import History
from auditor.core.watchdog.calls import call_hash, has_result, is_comparable

WINDOW = 20
REPEATS = 3


class ToolLoop(NamedTuple):
    """The first flagged call of a run."""

    call: Tool
    # Its number among the run's tool calls, from 1.
    step: int
    renewals: list[Watchdog]

    @property
    def is_proven(self) -> bool:
        """Without a result it is only a repeated call: each may have returned something new."""
        return has_result(self.call)


def flagged_steps(calls: list[Tool], declared: PointConfig) -> Iterator[int]:
    window: deque[object] = deque(maxlen=WINDOW - 1)
    since_news: set[object] = set()
    for step, call in enumerate(calls, 1):
        digest = call_hash(call, declared.volatile_fields) if is_comparable(call) else object()
        seen = window.count(digest)
        if not seen:
            since_news.clear()
        if seen + 1 >= REPEATS and digest in since_news and call.tool not in declared.polling_tools:
            yield step
        since_news.add(digest)
        window.append(digest)


def _loop_of(events: list[Event], declared: PointConfig) -> ToolLoop | None:
    places = [place for place, event in enumerate(events) if isinstance(event, Tool)]
    if len(places) < REPEATS:
        return None
    calls = [event for event in events if isinstance(event, Tool)]
    steps = list(flagged_steps(calls, declared))
    if not steps:
        return None
    step = next((step for step in steps if has_result(calls[step - 1])), steps[0])
    later = events[places[step - 1] :]
    renewals = [event for event in later if isinstance(event, Watchdog) and event.action == "renew"]
    return ToolLoop(calls[step - 1], step, renewals)


def find_tool_loops(history: History) -> dict[str, ToolLoop]:
    """By trace, oldest first."""
    looping = (
        (alike for alike in history.alike if _loop_of(alike.events, history.declared))
        if history.of(Tool)
        else ()
    )
    loops = filter(
        None, (_loop_of(events, history.declared) for alike in looping for events in alike.each(alike.events))
    )
    return {loop.call.trace: loop for loop in sorted(loops, key=lambda loop: (loop.call.at, loop.call.trace))}
