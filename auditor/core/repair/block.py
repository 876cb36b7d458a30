"""The `repair` block of the result document."""

import heapq
from collections.abc import Sequence

from auditor.core.cost.spending import Spending
from auditor.core.estimates import Estimate, proportion
from auditor.core.events import Repair, Verdict
from auditor.core.history import History
from auditor.core.repair.budgets import budgets
from auditor.core.repair.curve import MIN_AT_RISK, convergence_curve
from auditor.core.repair.groups import by_repairer, by_sharing, really_right
from auditor.core.repair.loops import MIN_LOOPS, Loop, how_many, tally
from auditor.core.repair.luck import luck
from auditor.core.repair.outcomes import CONVERGED, OPEN, OUTCOMES
from auditor.core.repair.over_time import over_time
from auditor.core.repair.survivors import survivors
from auditor.core.repair.tries import last_try_passes, payoff, tries_of
from auditor.core.results.repair import Curve, Labelled, RepairLoops, StuckLoops
from auditor.core.vocabulary import FAIL, PASS, is_missing

MOST_RUNNING = 10


def repair_block(
    history: History,
    loops: Sequence[Loop],
    false_accepts: Estimate | None = None,
    spending: Spending | None = None,
) -> RepairLoops | None:
    """`false_accepts` are those of the point's decision."""
    if not history.of(Repair):
        return None
    counts = tally((loop.outcome, loop) for loop in loops)
    ended = how_many(loops) - counts[OPEN]
    decided = how_many(loop for loop in loops if loop.is_decided)
    labelled: Labelled = {"really_right": right} if (right := really_right(history, loops)) else {}
    tries = tries_of(loops)
    return {
        "loops": how_many(loops),
        "classes": {outcome: counts[outcome] for outcome in OUTCOMES},
        "ended": ended,
        "not_converged": proportion(
            decided - counts[CONVERGED],
            decided,
            minimum=MIN_LOOPS,
            of="ended loops" if decided == ended else "ended loops whose last answer can be read",
        ),
        "ended_unread": ended - decided,
        "reworded": any(loop.reworded for loop in loops),
        **_curve(loops),
        "payoff": payoff(tries),
        "last_try_passes": last_try_passes(tries),
        "budgets": budgets(loops, spending),
        "luck": luck(tries, false_accepts, right),
        **over_time(history, loops),
        "stuck": _stuck(loops),
        "survivors": survivors(loops),
        "by_repairer": by_repairer(history, loops),
        "by_sharing": by_sharing(history, loops),
        **labelled,
        "unreadable_verdicts": history.of(Verdict).tally(
            lambda verdict: not is_missing(verdict) and history.vocabulary.answer(verdict) not in (PASS, FAIL)
        )[True],
    }


def _stuck(loops: Sequence[Loop]) -> StuckLoops:
    stuck = [loop for loop in loops if loop.is_stuck]
    running = [
        (-len(loop.repeats), verdict.trace, verdict.item, loop.checks[-1].attempt)
        for loop in stuck
        if loop.outcome == OPEN
        for (verdict,) in loop.alike.each(loop.checks[-1].verdicts[:1])
    ]
    return {
        "loops": how_many(stuck),
        "open": len(running),
        "running": [
            {"trace": trace, "item": item, "attempt": attempt, "repeats": -repeats}
            for repeats, trace, item, attempt in heapq.nsmallest(MOST_RUNNING, running)
        ],
    }


def _curve(loops: Sequence[Loop]) -> Curve:
    if how_many(loops) < MIN_LOOPS:
        return {"curve": [], "curve_reason": f"needs {MIN_LOOPS} loops; has {how_many(loops)}"}
    if curve := convergence_curve(loops):
        return {"curve": curve}
    return {"curve": [], "curve_reason": f"needs {MIN_AT_RISK} loops that were checked again after a repair"}
