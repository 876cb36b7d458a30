"""The defects that are most often still there after a repair."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from auditor.core.columns import Array, np
from auditor.core.columns.rows import Rows
from auditor.core.defects import describe, fingerprint
from auditor.core.events import Event
from auditor.core.repair.loops import Loop, how_many
from auditor.core.results.repair import Survivor, Survivors

MOST_DEFECTS = 10
DESCRIPTION_LENGTH = 80


def survivors(loops: Sequence[Loop]) -> Survivors:
    faced: Counter[str] = Counter()
    survived_in: dict[str, list[Loop]] = defaultdict(list)
    for loop in loops:
        known = [check.defects for check in loop.checks if check.defects is not None]
        for before, after in pairwise(known):
            for defect in before:
                faced[defect] += loop.count
                if defect in after:
                    survived_in[defect].append(loop)
    last_checked = _last_checked(loops) if survived_in else {}
    worst = sorted(survived_in, key=lambda defect: (-how_many(survived_in[defect]), defect))[:MOST_DEFECTS]
    return {
        "defects": [_row(defect, faced[defect], survived_in[defect], last_checked) for defect in worst],
        "left_out": len(survived_in) - len(worst),
    }


def _last_checked(loops: Sequence[Loop]) -> dict[int, int]:
    """By the `id` of each loop, the time of the latest last check among those that it stands for."""
    lasts = loops[0].alike.traces.spread([(loop.alike, loop.checks[-1].verdicts[0]) for loop in loops])
    starts = np.cumsum([0, *(loop.count for loop in loops[:-1])])
    return dict(zip(map(id, loops), np.maximum.reduceat(lasts.column("at"), starts).tolist(), strict=True))


def _last_verdicts(loop: Loop, at: int) -> Rows[Event]:
    verdicts = loop.alike.like(loop.checks[-1].verdicts[:1])
    is_then: Array = verdicts.column("at") == at
    return verdicts[is_then]


def _row(defect: str, faced: int, loops: Sequence[Loop], last_checked: dict[int, int]) -> Survivor:
    distinct = {id(loop): loop for loop in loops}.values()
    at = max(last_checked[id(loop)] for loop in distinct)
    trace, _, latest = max(
        (
            (verdict.trace, verdict.item, loop)
            for loop in distinct
            if last_checked[id(loop)] == at
            for verdict in _last_verdicts(loop, at)
        ),
        key=lambda found: found[:2],
    )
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
