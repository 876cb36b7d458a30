"""Findings about a watchdog that the configuration, the events or both can show."""

from collections.abc import Sequence

from auditor.core.config import Location
from auditor.core.events import Event
from auditor.core.lineup.seats import CONFIGURATION, EVENTS
from auditor.core.results.findings import Evidence
from auditor.core.results.watchdog import Rate
from auditor.core.rules.base import EXAMPLES, Hit


def examples(events: Sequence[Event]) -> Evidence:
    newest = sorted(events, key=lambda event: (event.at, event.seq or 0))[::-1]
    return {
        "events": [event.id for event in newest[:EXAMPLES]],
        "traces": list(dict.fromkeys(event.trace for event in newest))[:EXAMPLES],
    }


def killed_later(rate: Rate, runs: int) -> str:
    if rate == "false_kill":
        return (
            f"It had renewed {runs:,} of those healthy runs at first: every look is another chance to kill."
        )
    return (
        f"It stopped {runs:,} of those stuck runs at a later look, and they may have got stuck only by then."
    )


def sourced_hit(
    cause: str,
    names: list[str],
    summary: str,
    remedy: str,
    at: Location | None,
    seen: Sequence[Event],
    *,
    declared: bool,
) -> Hit:
    evidence: Evidence = {"sources": [CONFIGURATION] * declared + [EVENTS] * bool(seen)}
    return Hit(
        cause,
        names,
        summary,
        f"{remedy} ({at})." if at else f"{remedy}.",
        evidence | (examples(seen) if seen else {}),
        at=at,
        latest=None if declared else max(event.at for event in seen),
    )
