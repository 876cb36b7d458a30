"""The `watchdog` block of a point. It holds names and counts, never a call's arguments or result."""

from auditor.core.events import Tool, Watchdog
from auditor.core.history import History
from auditor.core.results.watchdog import Supervision
from auditor.core.watchdog.aftermath import aftermath
from auditor.core.watchdog.calls import is_comparable
from auditor.core.watchdog.loops import ToolLoop
from auditor.core.watchdog.rates import rates

SHOWN_LOOPS = 10


def watchdog_block(history: History, loops: dict[str, ToolLoop]) -> Supervision | None:
    calls, verdicts = history.of(Tool), history.of(Watchdog)
    if not calls and not verdicts:
        return None
    proven = [loop for loop in loops.values() if loop.is_proven]
    # Stable, so the newest come first among the renewed and among the rest.
    shown = sorted(loops.values(), key=lambda loop: bool(loop.renewals))[::-1][:SHOWN_LOOPS]
    return {
        "traces": len(history.traces),
        "tool_calls": len(calls),
        "comparable_calls": calls.tally(is_comparable)[True],
        "looping_traces": len(proven),
        "renewed_loops": sum(bool(loop.renewals) for loop in proven),
        "repeating_traces": len(loops) - len(proven),
        "loops": [
            {
                "trace": loop.call.trace,
                "tool": loop.call.tool,
                "step": loop.step,
                "proven": loop.is_proven,
                "renewals": len(loop.renewals),
            }
            for loop in shown
        ],
        "verdicts": len(verdicts),
        "fail_safes": len(verdicts.where(lambda verdict: verdict.error)),
        "actions": aftermath(history),
        **rates(history),
    }
