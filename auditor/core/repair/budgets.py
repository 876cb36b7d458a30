"""What stopping earlier would have saved and lost, replayed on the loops that have ended."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from auditor.core.cost.spending import Spending
from auditor.core.estimates import proportion, wilson
from auditor.core.repair.loops import MIN_LOOPS, Loop, how_many
from auditor.core.results.repair import Budgets, FirstRepeat, Limit

MOST_LIMITS = 50
# Repeats rarely go on to pass when at most this share does, and the upper limit is below twice as much.
RARELY = 0.10


def budgets(loops: Sequence[Loop], spending: Spending | None) -> Budgets:
    ended = [(loop, _repairs(loop)) for loop in loops if loop.is_decided]
    made: Counter[int] = Counter()
    passed: Counter[int] = Counter()
    for loop, repairs in ended:
        for number in repairs:
            made[number] += loop.count
        if loop.converged_after is not None:
            passed[loop.converged_after] += loop.count
    limits: list[Limit] = [
        {"repairs": limit, "saved": _past(made, limit), "lost": _past(passed, limit)}
        for limit in range(min(max(made, default=0), MOST_LIMITS) + 1)
    ]
    repeat = _first_repeat(ended, passed.total(), made.total())
    if spending:
        spends = spending.past_each((loop for loop, _ in ended), range(len(limits)))
        for limit, spend in zip(limits, spends, strict=True):
            limit["spend"] = spend
        repeat["spend"] = spending.after((loop, loop.repeats[0].attempt) for loop, _ in ended if loop.repeats)
    return {
        "loops": how_many(loop for loop, _ in ended),
        "converged": passed.total(),
        "repairs": made.total(),
        "limits": limits,
        "first_repeat": repeat,
    }


def _past(counts: Counter[int], limit: int) -> int:
    return sum(count for number, count in counts.items() if number > limit)


def _repairs(loop: Loop) -> list[int]:
    """Numbered from the first failing check. One that was never checked still cost."""
    start = loop.checks[0].attempt
    attempts = {repair.attempt or 0 for repair in loop.repairs} | {check.attempt for check in loop.checks}
    return [one - start for one in attempts if one > start]


def _first_repeat(ended: Sequence[tuple[Loop, list[int]]], converged: int, made: int) -> FirstRepeat:
    """A loop that ended at its repeat says nothing of what another try would have done."""
    repeated = went_on = lost = saved = 0
    for loop, repairs in ended:
        if loop.repeats:
            repeat = loop.repeats[0].attempt
            repeated += loop.count
            went_on += loop.count * (loop.checks[-1].attempt > repeat)
            lost += loop.count * (loop.converged_after is not None)
            saved += loop.count * sum(number > repeat - loop.checks[0].attempt for number in repairs)
    # Where every try seldom passes, those after a repeat may be no worse than the rest.
    is_worse = 2 * lost * (made - saved) <= (converged - lost) * saved
    return {
        "repeated": repeated,
        "went_on": went_on,
        "share": proportion(lost, went_on, minimum=MIN_LOOPS, of="loops that went on after a repeat"),
        "saved": saved,
        "lost": lost,
        "advice": _advice(lost, went_on, is_worse=is_worse),
    }


def _advice(passed: int, went_on: int, *, is_worse: bool) -> Literal["stop", "go-on", "cannot-tell"]:
    if not went_on:
        return "cannot-tell"
    low, high = wilson(passed, went_on)
    if went_on >= MIN_LOOPS and passed <= RARELY * went_on and high < 2 * RARELY and is_worse:
        return "stop"
    return "go-on" if low > RARELY and passed > 1 else "cannot-tell"
