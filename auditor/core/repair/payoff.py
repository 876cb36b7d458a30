"""The attempt after which more tries stopped paying, and what was spent past it."""

from collections.abc import Sequence

from auditor.core.estimates import proportion
from auditor.core.repair.curve import MIN_AT_RISK
from auditor.core.repair.loops import Loop, tally
from auditor.core.results.repair import Payoff

PAYING_SHARE = 0.10
MIN_REPAIRS = 20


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
