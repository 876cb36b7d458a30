"""The `repair` block of the result document."""

from collections import Counter
from collections.abc import Sequence

from auditor.core.estimates import Block, proportion
from auditor.core.events import Repair, Verdict
from auditor.core.history import History
from auditor.core.repair.curve import MIN_AT_RISK, convergence_curve
from auditor.core.repair.loops import Loop
from auditor.core.repair.outcomes import CONVERGED, OPEN, OUTCOMES
from auditor.core.vocabulary import FAIL, PASS, is_missing

MIN_LOOPS = 20


def repair_block(history: History, loops: Sequence[Loop]) -> Block | None:
    if not history.of(Repair):
        return None
    counts = Counter(loop.outcome for loop in loops)
    ended = len(loops) - counts[OPEN]
    return {
        "loops": len(loops),
        "classes": {outcome: counts[outcome] for outcome in OUTCOMES},
        "ended": ended,
        "not_converged": proportion(ended - counts[CONVERGED], ended, minimum=MIN_LOOPS, of="ended loops"),
        **_curve(loops),
        "unreadable_verdicts": sum(
            not is_missing(verdict) and history.vocabulary.answer(verdict) not in (PASS, FAIL)
            for verdict in history.of(Verdict)
        ),
    }


def _curve(loops: Sequence[Loop]) -> Block:
    if len(loops) < MIN_LOOPS:
        return {"curve": [], "curve_reason": f"needs {MIN_LOOPS} loops; has {len(loops)}"}
    if curve := convergence_curve(loops):
        return {"curve": curve}
    return {"curve": [], "curve_reason": f"needs {MIN_AT_RISK} loops that were checked again after a repair"}
