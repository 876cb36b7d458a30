from auditor.core.analysis import Analysis
from auditor.core.events import Event, Tool
from auditor.core.prose import counted, listed
from auditor.core.rules.base import HIGH, MEDIUM, CannotTell, Hit, Outcomes, Rule, Thresholds
from auditor.core.rules.incidents import incident_hit
from auditor.core.watchdog.calls import is_comparable
from auditor.core.watchdog.loops import ToolLoop

_STOP = (
    "Stop a run in code at the third identical call and result. If the tool is meant to be polled, list it in "
    "`polling_tools` and give it a time budget."
)
_RECORD = "Send each call's `result` or `result_hash`, so that a loop can be told from polling or paging."


def _hit(loops: list[ToolLoop]) -> Hit:
    newest, renewed = loops[-1], [loop for loop in loops if loop.renewals]
    tools = listed(sorted({loop.call.tool or "an unnamed tool" for loop in loops}))
    runs = counted(len(loops), "run")
    summary = (
        f"{runs} looped on {tools} with no new result"
        if newest.is_proven
        else f"{runs} made a repeated call to {tools}, with no result recorded"
    )
    # Only the evidence names traces, since a summary outlives a purge in alerts and in a resolved finding.
    summary += f"{'; the latest' if len(loops) > 1 else ','} at call {newest.step}."
    if renewed:
        summary += f" A watchdog then renewed {f'{len(renewed):,} of them' if len(loops) > 1 else 'it'}."
    # A renewal is new evidence too, so it reopens an incident that was closed.
    events: list[Event] = [event for loop in loops for event in (loop.call, *loop.renewals[:1])]
    return incident_hit(
        "" if newest.is_proven else "repeated-call",
        events,
        summary,
        _STOP if newest.is_proven else _RECORD,
        occurrences=len(loops),
        severity=HIGH if renewed else MEDIUM,
        evidence={"renewed": len(renewed)},
    )


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    if not any(map(is_comparable, analysis.history.of(Tool).forms)):
        yield CannotTell("no tool call carries its arguments or its result, or a hash of either")
    for proven in True, False:
        if loops := [loop for loop in analysis.tool_loops.values() if loop.is_proven == proven]:
            yield _hit(loops)


RULE = Rule(
    id="tool-loop",
    title="A run repeats its tool calls",
    severity=MEDIUM,
    fires_when="A run repeats calls with no new result. It is high when a watchdog renewed the run afterwards.",
    why="A looping run looks busy, so it keeps its lease and spends its budget while it gets nowhere.",
    example="An agent makes the same booking three times and gets the same error each time.",
    remedy=_STOP,
    incident=True,
    topic="watchdog",
    applies=lambda analysis: analysis.history.of(Tool),
    check=check,
)
