"""How loops converge by attempt, counted from their first failing check, and when more tries stop paying."""

from collections.abc import Sequence

from auditor.core.estimates import proportion
from auditor.core.repair.loops import Loop, tally
from auditor.core.repair.outcomes import EXHAUSTED, OPEN
from auditor.core.results.repair import ConvergenceStep, Payoff
from auditor.core.stats.survival import Spell, cumulative_share

MIN_AT_RISK = 5
PAYING_SHARE = 0.10
MIN_REPAIRS = 20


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


def payoff(loops: Sequence[Loop]) -> Payoff:
    """`after` is None, with a `reason`, when the last tries still pay or too few were made to tell."""
    tried = tally((attempt, loop) for loop in loops for attempt in _tries(loop))
    passed = tally((loop.converged_after, loop) for loop in loops)
    rates = {attempt: passed[attempt] / count for attempt, count in tried.items() if count >= MIN_AT_RISK}
    # Where even the best attempt seldom passes, the others are held against it.
    bar = min(PAYING_SHARE, max(rates.values(), default=0) / 2)
    after = max((attempt for attempt, rate in rates.items() if rate and rate >= bar), default=0)
    spent = sum(count for attempt, count in tried.items() if attempt > after)
    gained = sum(passed[attempt] for attempt in tried if attempt > after)
    if tried.total() < MIN_REPAIRS:
        return {"after": None, "reason": f"needs {MIN_REPAIRS} repairs; has {tried.total()}"}
    if not spent or (gained and gained / spent >= (bar or PAYING_SHARE)):
        return {"after": None, "reason": "the last attempts that were tried still paid"}
    if spent < MIN_REPAIRS:
        return {"after": None, "reason": f"needs {MIN_REPAIRS} repairs past attempt {after}; has {spent}"}
    return {
        "after": after,
        "repairs": tried.total(),
        "spent": spent,
        "gained": gained,
        "share": proportion(gained, spent),
    }


def _tries(loop: Loop) -> set[int]:
    """Counted from the first failing check. A repair that still awaits its check has not failed."""
    start = loop.checks[0].attempt
    attempts = {repair.attempt or 0 for repair in loop.repairs} | {check.attempt for check in loop.checks}
    last = max(attempts) if loop.is_decided else loop.checks[-1].attempt
    return {one - start for one in attempts if 0 < one - start <= (loop.converged_after or last - start)}
