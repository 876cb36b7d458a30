"""The evidence that every incident carries."""

from collections.abc import Iterable, Sequence

from auditor.core.clock import to_rfc3339
from auditor.core.columns import np
from auditor.core.columns.rows import rows_of
from auditor.core.columns.segments import ABSENT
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
    rows = rows_of(events)
    seq = rows.column("seq")
    newest = rows[np.lexsort([np.where(seq == ABSENT, 0, seq), rows.column("at")])[::-1]]
    traces = newest.names("trace")
    return Hit(
        cause=cause,
        components=sorted({event.component for event in rows.forms}) if components is None else components,
        models=models,
        severity=severity,
        summary=summary,
        remedy=remedy,
        evidence={
            **(evidence or {}),
            "occurrences": len(newest) if occurrences is None else occurrences,
            "events": [event.id for event in newest[:EXAMPLES]],
            "traces": traces[:EXAMPLES],
            # By arrival and not by time, so that a late event from the past reopens a closed incident too.
            "arrived": to_rfc3339(int(rows.column("received").max())),
        },
        latest=newest[0].at,
        traces=traces,
    )
