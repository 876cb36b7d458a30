"""How loops converge by attempt, counted from their first failing check."""

from collections.abc import Sequence

from auditor.core.repair.loops import Loop, tally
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
    if loop.converged_after is not None:
        return Spell(loop.converged_after, happened=True)
    # A loop that has ended will never pass. Censoring it would assume that it does as well as those that went on.
    return Spell(
        longest if loop.is_decided else loop.checks[-1].attempt - loop.checks[0].attempt, happened=False
    )
