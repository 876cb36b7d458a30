"""What the judges made of each attempt at one item, and the class of the loop by how its defects moved."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec

from auditor.core.defects import fingerprint
from auditor.core.events import Verdict
from auditor.core.vocabulary import FAIL, PASS, Vocabulary

CONVERGED, OPEN, STALLED, OSCILLATING, REGRESSING, EXHAUSTED, UNKNOWN = OUTCOMES = (
    "converged",
    "open",
    "stalled",
    "oscillating",
    "regressing",
    "exhausted",
    "unknown",
)


class Check(msgspec.Struct, frozen=True, gc=False):
    """Each judge's latest usable verdict on each criterion, on one attempt.

    `defects` holds fingerprints: none for a pass, and None for a failure that lists no defects.
    """

    attempt: int
    passed: bool
    defects: frozenset[str] | None
    verdicts: tuple[Verdict, ...]


def checks_of(verdicts: Iterable[Verdict], vocabulary: Vocabulary) -> list[Check]:
    """By attempt. An attempt on which no judge said pass or fail is skipped."""
    latest: dict[int, dict[tuple[str, str | None], Verdict]] = defaultdict(dict)
    passes = set()
    for verdict in verdicts:
        if (answer := vocabulary.answer(verdict)) in (PASS, FAIL) and not verdict.outvoted:
            latest[verdict.attempt or 0][verdict.component, verdict.criterion] = verdict
            if answer == PASS:
                passes.add(id(verdict))
    return [_check(attempt, tuple(latest[attempt].values()), passes) for attempt in sorted(latest)]


def _check(attempt: int, verdicts: tuple[Verdict, ...], passes: set[int]) -> Check:
    if passes.issuperset(map(id, verdicts)):
        return Check(attempt, True, frozenset(), verdicts)
    defects = frozenset([fingerprint(defect) for verdict in verdicts for defect in verdict.defects or ()])
    return Check(attempt, False, defects or None, verdicts)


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
