"""The defects that are most often still there after a repair."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from auditor.core.defects import describe, fingerprint
from auditor.core.estimates import Block
from auditor.core.repair.loops import Loop, how_many

MOST_DEFECTS = 10
DESCRIPTION_LENGTH = 80


def survivors(loops: Sequence[Loop]) -> Block:
    faced: Counter[str] = Counter()
    survived_in: dict[str, list[Loop]] = defaultdict(list)
    for loop in loops:
        known = [check.defects for check in loop.checks if check.defects is not None]
        for before, after in pairwise(known):
            faced.update(dict.fromkeys(before, loop.count))
            for defect in before & after:
                survived_in[defect].append(loop)
    worst = sorted(survived_in, key=lambda defect: (-how_many(survived_in[defect]), defect))[:MOST_DEFECTS]
    return {
        "defects": [_row(defect, faced[defect], survived_in[defect]) for defect in worst],
        "left_out": len(survived_in) - len(worst),
    }


def _latest(loop: Loop) -> tuple[int, str, str, Loop]:
    """The time, trace and item of the last check among the loops like it."""
    checks = loop.alike.like(loop.checks[-1].verdicts[:1]) if loop.count > 1 else None
    last = (
        checks[checks.column("at") == checks.column("at").max()] if checks else loop.checks[-1].verdicts[:1]
    )
    return *max((one.at, one.trace, one.item) for one in last), loop


def _row(defect: str, faced: int, loops: Sequence[Loop]) -> Block:
    distinct = {id(loop): loop for loop in loops}.values()
    _, trace, _, latest = max(map(_latest, distinct), key=lambda found: found[:3])
    verdicts = (verdict for check in latest.checks for verdict in check.verdicts)
    stated = next(one for verdict in verdicts for one in verdict.defects or () if fingerprint(one) == defect)
    text = " ".join(describe(stated).split())
    return {
        "defect": text if len(text) <= DESCRIPTION_LENGTH else f"{text[: DESCRIPTION_LENGTH - 1]}…",
        "survived": how_many(loops),
        "faced": faced,
        "loops": how_many(distinct),
        "trace": trace,
    }
