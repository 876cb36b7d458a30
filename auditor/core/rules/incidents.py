"""The evidence that every incident carries."""

from collections.abc import Iterable, Sequence

from auditor.core.clock import to_rfc3339
from auditor.core.events import Event
from auditor.core.results.findings import Evidence
from auditor.core.rules.base import EXAMPLES, Hit


def incident_hit(
    cause: str,
    events: Iterable[Event],
    summary: str,
    remedy: str,
    *,
    occurrences: int | None = None,
    components: Sequence[str] | None = None,
    models: Sequence[str] = (),
    severity: str | None = None,
    evidence: Evidence | None = None,
) -> Hit:
    """`events` are all the offending ones, at least one. By default each is an occurrence."""
    newest = sorted(events, key=lambda event: (event.at, event.seq or 0))[::-1]
    return Hit(
        cause=cause,
        components=sorted({event.component for event in newest}) if components is None else components,
        models=models,
        severity=severity,
        summary=summary,
        remedy=remedy,
        evidence={
            **(evidence or {}),
            "occurrences": len(newest) if occurrences is None else occurrences,
            "events": [event.id for event in newest[:EXAMPLES]],
            "traces": list(dict.fromkeys(event.trace for event in newest))[:EXAMPLES],
            # By arrival and not by time, so that a late event from the past reopens a closed incident too.
            "arrived": to_rfc3339(max(event.received for event in newest)),
        },
        latest=newest[0].at,
        traces={event.trace for event in newest},
    )
