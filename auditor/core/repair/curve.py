"""The share of loops that had converged by each attempt, counted from their first failing check."""

from collections.abc import Sequence

from auditor.core.repair.loops import Loop, tally
from auditor.core.repair.outcomes import EXHAUSTED, OPEN
from auditor.core.results.repair import ConvergenceStep
from auditor.core.stats.survival import Spell, cumulative_share

MIN_AT_RISK = 5


def convergence_curve(loops: Sequence[Loop]) -> list[ConvergenceStep]:
    attempts = {check.attempt - loop.checks[0].attempt for loop in loops for check in loop.checks[1:]}
    longest = max(attempts, default=0)
    spells = list(tally((_spell(loop, longest), loop) for loop in loops).elements())
    return [
        {"attempt": step.time, "at_risk": step.at_risk, "converged": step.events, "share": step.share}
        for step in cumulative_share(spells, attempts)
        if step.at_risk >= MIN_AT_RISK
    ]


def _spell(loop: Loop, longest: int) -> Spell:
    start = loop.checks[0].attempt
    if (repairs := loop.converged_after) is not None:
        return Spell(repairs, happened=True)
    checked = loop.checks[-1].attempt - start
    if loop.ends_unread or not _was_given_up(loop):
        return Spell(checked, happened=False)
    # Hopeless loops are the ones that get dropped, so censoring them would flatter the curve.
    budget = longest if loop.budget is None else loop.budget - start
    return Spell(max(checked, budget), happened=False)


def _was_given_up(loop: Loop) -> bool:
    """The sender's word on why a loop ended counts before what its defects suggest."""
    stated = loop.end.outcome if loop.end else None
    if stated in ("abandoned", "exhausted"):
        return stated == "abandoned"
    return loop.outcome not in (OPEN, EXHAUSTED)
