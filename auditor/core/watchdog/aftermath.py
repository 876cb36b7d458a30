"""What followed each action of a watchdog."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from auditor.core.events import End, Event, Watchdog
from auditor.core.history import History
from auditor.core.results.watchdog import Aftermath

_FAILURES = ("failure", "exhausted", "abandoned")


def _sequels(events: list[Event]) -> Iterator[tuple[Watchdog, str, bool]]:
    """Each verdict, what came next, and whether the run succeeded in the end."""
    sequel, succeeded = "nothing", False
    for event in reversed(events):
        if isinstance(event, End):
            sequel = "failed" if event.outcome in _FAILURES else "ended"
            succeeded = event.outcome == "success"
            continue
        if isinstance(event, Watchdog):
            yield event, sequel, succeeded
        # A later checkpoint, like later work, shows that the run was still alive.
        sequel = "went_on"


def aftermath(history: History) -> list[Aftermath]:
    """A row for each action, real judgements before fail-safe defaults."""
    counts: dict[tuple[bool, str], Counter[str]] = defaultdict(Counter)
    for alike in history.alike if history.of(Watchdog) else ():
        for verdict, sequel, succeeded in _sequels(alike.events):
            row = counts[bool(verdict.error), verdict.action or ""]
            row.update({"verdicts": len(alike), sequel: len(alike), "succeeded": succeeded * len(alike)})
    return [
        {
            "action": action or None,
            "fail_safe": fail_safe,
            "verdicts": row["verdicts"],
            "went_on": row["went_on"],
            "failed": row["failed"],
            "ended": row["ended"],
            "nothing": row["nothing"],
            "succeeded": row["succeeded"],
        }
        for (fail_safe, action), row in sorted(counts.items())
    ]
