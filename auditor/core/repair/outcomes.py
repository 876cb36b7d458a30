"""Classes a loop by how its set of defects moved."""

from collections.abc import Sequence

from auditor.core.repair.checks import Check

CONVERGED, OPEN, STALLED, OSCILLATING, REGRESSING, EXHAUSTED, UNKNOWN = OUTCOMES = (
    "converged",
    "open",
    "stalled",
    "oscillating",
    "regressing",
    "exhausted",
    "unknown",
)


def classify(checks: Sequence[Check], *, ended: bool) -> str:
    if checks[-1].passed:
        return CONVERGED
    if not ended:
        return OPEN
    sets = [check.defects for check in checks if check.defects is not None]
    if sum(map(bool, sets)) < 2:
        return UNKNOWN
    # A pass that was followed by an unexplained failure is not where the loop ended up.
    while not sets[-1]:
        sets.pop()
    *earlier, latest = sets
    if latest == earlier[-1]:
        return STALLED
    if latest in earlier:
        return OSCILLATING
    smallest = min(map(len, earlier))
    if len(latest) > smallest:
        return REGRESSING
    return EXHAUSTED if len(latest) < smallest else STALLED
