"""What a report is asked to cover."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from auditor.core.clock import DAY, EARLIEST, LATEST, parse_time, to_rfc3339
from auditor.core.events import EVERY_POINT
from auditor.core.prose import listed
from auditor.core.results.values import TimeRange
from auditor.store.configs import current_config
from auditor.store.models import Project, StoredEvent


class ScopeError(ValueError):
    """No report can be made of what was asked for."""


@dataclass(frozen=True)
class Scope:
    # None chosen means all of them.
    points: Sequence[str] = ()
    start: int | None = None
    end: int | None = None
    excerpts: bool = False

    @property
    def range(self) -> TimeRange | None:
        if self.start is None and self.end is None:
            return None
        start, end = (None if time is None else to_rfc3339(time) for time in (self.start, self.end))
        return {"from": start, "to": end}

    @property
    def bounds(self) -> tuple[int, int]:
        return EARLIEST if self.start is None else self.start, LATEST if self.end is None else self.end


def known_points(project: Project) -> list[str]:
    """Whether or not a worker has seen them yet."""
    seen = StoredEvent.objects.filter(project=project).values_list("point", flat=True).distinct()
    found = project.findings.values_list("point", flat=True).distinct()
    return sorted({*seen, *found, *current_config(project.id).points} - {EVERY_POINT})


def read_scope(
    project: Project, points: Sequence[str], start: str | None, end: str | None, *, excerpts: bool
) -> Scope:
    """Raises `ScopeError`. A range that ends on a bare date includes that day."""
    known = known_points(project) if points else []
    if unknown := [repr(point) for point in points if point not in known]:
        raise ScopeError(
            f"There is no point {listed(unknown)}. Points: {listed(known, most=20) or 'none yet'}."
        )
    first, last = _time("start", start), _time("end", end)
    if last is not None and re.fullmatch(r"\d{4}-\d\d-\d\d", (end or "").strip()):
        last += DAY - 1
    if first is not None and last is not None and last < first:
        raise ScopeError("The range ends before it starts.")
    return Scope(sorted(set(points)), first, last, excerpts)


def _time(side: str, text: str | None) -> int | None:
    try:
        return parse_time(text) if text else None
    except ValueError as error:
        raise ScopeError(f"The {side} of the range, {text!r}, is no time: {error}.") from None
