"""How often each try passes, counted from a loop's first failing check, and when more tries stop paying."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from auditor.core.estimates import Estimate, proportion
from auditor.core.prose import counted
from auditor.core.repair.loops import Loop
from auditor.core.results.repair import Payoff

PAYING_SHARE = 0.10
MIN_REPAIRS, MIN_TRIED = 20, 10
# The upper limit of the tries that are said not to pay must stay below this many times the bar.
MARGIN = 1.5


class Try(NamedTuple):
    attempt: int
    tried: int
    passed: int


def tries_of(loops: Sequence[Loop]) -> list[Try]:
    """In order. A repair that no check has followed has neither passed nor failed."""
    tried: Counter[int] = Counter()
    passed: Counter[int] = Counter()
    for loop in loops:
        start = loop.checks[0].attempt
        for check in loop.checks[1:]:
            tried[check.attempt - start] += loop.count
            if check.attempt - start == loop.converged_after:
                passed[check.attempt - start] += loop.count
                break
    return [Try(attempt, tried[attempt], passed[attempt]) for attempt in sorted(tried)]


def pass_rate(tries: Sequence[Try], minimum: int = MIN_REPAIRS) -> Estimate:
    passed, tried = sum(one.passed for one in tries), sum(one.tried for one in tries)
    return proportion(passed, tried, minimum=minimum, of="checked repairs")


def last_try_passes(tries: Sequence[Try]) -> Estimate:
    """The last attempt that enough loops tried, and all later ones. Earlier attempts would flatter it."""
    start = max((place for place, one in enumerate(tries) if one.tried >= MIN_TRIED), default=0)
    return pass_rate(tries[start:], MIN_TRIED)


def payoff(tries: Sequence[Try]) -> Payoff:
    """`after` is None, with a `reason`, when the last tries still pay or too few were made to tell.

    One attempt's own rate is noisy, so attempts are pooled: the answer is the stop that leaves the most passes
    over the bar, which is where the best fit of a rate that never rises crosses it.
    """
    tried = [0, *accumulate(one.tried for one in tries)]
    passed = [0, *accumulate(one.passed for one in tries)]
    if tried[-1] < MIN_REPAIRS:
        return {"after": None, "reason": f"needs {MIN_REPAIRS} repairs; has {tried[-1]}"}
    # Where even the best attempts seldom pass, the others are held against them.
    best = max(hits / count for hits, count in zip(passed[1:], tried[1:], strict=True))
    bar = min(PAYING_SHARE, best / 2) or PAYING_SHARE
    kept = max(range(len(tried)), key=lambda number: (round(passed[number] - bar * tried[number], 6), number))
    after = tries[kept - 1].attempt if kept else 0
    spent, gained = tried[-1] - tried[kept], passed[-1] - passed[kept]
    if not spent:
        return {"after": None, "reason": "the last attempts that were tried still paid"}
    if spent < MIN_REPAIRS:
        return {"after": None, "reason": f"needs {MIN_REPAIRS} repairs past attempt {after}; has {spent}"}
    share = proportion(gained, spent)
    if share["high"] >= MARGIN * bar:
        seen = f"{gained:,} of the {counted(spent, 'repair')} past attempt {after} passed"
        return {"after": None, "reason": f"{seen}, but chance could explain that; more loops will settle it"}
    return {"after": after, "repairs": tried[-1], "spent": spent, "gained": gained, "share": share}
