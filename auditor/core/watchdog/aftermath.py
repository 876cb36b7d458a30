"""What followed each action of a watchdog."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from auditor.core.estimates import Block
from auditor.core.events import End, Event, Watchdog
from auditor.core.history import History

SEQUELS = ("went_on", "failed", "ended", "nothing")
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


def aftermath(history: History) -> list[Block]:
    """A row for each action, real judgements before fail-safe defaults."""
    counts: dict[tuple[bool, str], Counter[str]] = defaultdict(Counter)
    for alike in history.alike if history.of(Watchdog) else ():
        for verdict, sequel, succeeded in _sequels(alike.events):
            row = counts[bool(verdict.error), verdict.action or ""]
            row.update({"verdicts": len(alike), sequel: len(alike), "succeeded": succeeded * len(alike)})
    return [
        {"action": action or None, "fail_safe": fail_safe}
        | {name: row[name] for name in ("verdicts", *SEQUELS, "succeeded")}
        for (fail_safe, action), row in sorted(counts.items())
    ]
