"""Finds a point's repair loops: one for each trace and item that failed a check."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import dropwhile
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from auditor.core.answers import NOT_UNDERSTOOD
from auditor.core.columns.traces import Alike
from auditor.core.config import PointConfig
from auditor.core.events import REPAIRER, End, Event, Repair, Verdict
from auditor.core.history import SILENCE, History
from auditor.core.repair.outcomes import CONVERGED, OPEN, UNKNOWN, Check, checks_of, classify
from auditor.core.vocabulary import STRAY

K = TypeVar("K", bound=Hashable)

# Fewer loops than this give counts, not shares.
MIN_LOOPS = 20
# Defects are prose when there are this many, and at most this share of those found on a later check recur.
MIN_DEFECTS, MOST_RECURRING = 20, 0.05


class Loop(msgspec.Struct, frozen=True):
    """The loop of one trace, which stands for its like in all the traces of `alike`."""

    alike: Alike
    count: int
    trace: str
    item: str
    outcome: str
    # From the first failing check on.
    checks: tuple[Check, ...]
    repairs: tuple[Repair, ...]
    # The declared `max_attempts`.
    budget: int | None
    end: End | None
    # When silence will end the first of these loops, if they are open.
    ends_at: int | None
    # The checks that found the same set of defects as an earlier one.
    repeats: tuple[Check, ...]
    # The repairs from its first failing check to the pass that held.
    converged_after: int | None
    # Its judge answered once more, in words that we cannot read and that may have been a pass.
    ends_unread: bool = False
    # The point's defects are prose, so its checks hold no fingerprints.
    reworded: bool = False

    @property
    def is_decided(self) -> bool:
        """It has ended, and we know whether in a pass."""
        return self.outcome != OPEN and not self.ends_unread

    @property
    def is_stuck(self) -> bool:
        return bool(self.repeats)

    @property
    def past_budget(self) -> list[Repair]:
        return [one for one in self.repairs if self.budget is not None and (one.attempt or 0) > self.budget]


def how_many(loops: Iterable[Loop]) -> int:
    return sum(loop.count for loop in loops)


def tally(found: Iterable[tuple[K, Loop]]) -> Counter[K]:
    counts: Counter[K] = Counter()
    for value, loop in found:
        counts[value] += loop.count
    return counts


def find_loops(history: History, *, reworded: bool | None = None) -> list[Loop]:
    """In the order in which their traces began. A point without repairs has no loops.

    `reworded` is for a history that holds too little of its point to show whether the defects are prose.
    """
    if not history.of(Repair):
        return []
    loops = []
    for alike in history.alike:
        by_item, end = defaultdict(list), None
        for event in alike.events:
            by_item[event.item].append(event)
            end = event if isinstance(event, End) else end
        loops += [loop for own in by_item.values() if (loop := _loop(history, alike, own, end))]
    if reworded is None:
        reworded = _are_reworded(loops)
    return list(map(_without_fingerprints, loops)) if reworded else loops


def _are_reworded(loops: Sequence[Loop]) -> bool:
    """A defect that was mended at once had no chance to recur, so only later checks can show it."""
    firsts: Counter[str] = Counter()
    later: Counter[str] = Counter()
    for loop in loops:
        for place, check in enumerate(loop.checks):
            for defect in check.defects or ():
                (later if place else firsts)[defect] += loop.count
    seen = firsts + later
    recurring = sum(count for defect, count in later.items() if seen[defect] > 1)
    return seen.total() >= MIN_DEFECTS and bool(later) and recurring <= MOST_RECURRING * later.total()


def _without_fingerprints(loop: Loop) -> Loop:
    checks = tuple(check if check.passed else replace(check, defects=None) for check in loop.checks)
    outcome = loop.outcome if loop.outcome in (CONVERGED, OPEN) else UNKNOWN
    return replace(loop, outcome=outcome, checks=checks, repeats=(), reworded=True)


def _loop(history: History, alike: Alike, events: Sequence[Event], end: End | None) -> Loop | None:
    verdicts = [event for event in events if type(event) is Verdict]
    checks = tuple(dropwhile(lambda check: check.passed, checks_of(verdicts, history.vocabulary)))
    if not checks:
        return None
    repairs = tuple([event for event in events if type(event) is Repair])
    budget = _budget(history.declared, repairs)
    # A loop that repairs on past its budget is evidently still running.
    used_up = budget is not None and checks[-1].attempt >= max(
        [budget, *(one.attempt or 0 for one in repairs)]
    )
    ended = history.all_ended or end is not None or used_up
    ended = ended or history.now >= max(event.at for event in events) + SILENCE
    outcome = classify(checks, ended=ended)
    ends_at = int(alike.times(events).max(axis=1).min()) + SILENCE if outcome == OPEN else None
    ends_unread = outcome not in (CONVERGED, OPEN) and any(
        one.unread in (NOT_UNDERSTOOD, STRAY) and (one.attempt or 0) > checks[-1].attempt for one in verdicts
    )
    if ends_unread:
        outcome = UNKNOWN
    return Loop(
        alike,
        len(alike),
        events[0].trace,
        events[0].item,
        outcome,
        checks,
        repairs,
        budget,
        end,
        ends_at,
        _repeats(checks),
        _converged_after(checks) if outcome == CONVERGED else None,
        ends_unread,
    )


def _repeats(checks: Sequence[Check]) -> tuple[Check, ...]:
    first = {check.defects: check for check in reversed(checks)}
    return tuple(check for check in checks if check.defects and first[check.defects] is not check)


def _converged_after(checks: Sequence[Check]) -> int:
    last_failure = max(place for place, check in enumerate(checks) if not check.passed)
    return checks[last_failure + 1].attempt - checks[0].attempt


def _budget(point: PointConfig, repairs: Sequence[Repair]) -> int | None:
    """The largest budget among the declared repairers that acted, or among all when none did."""
    if not point.components:
        return None
    declared = [component for component in point.components.values() if component.role == REPAIRER]
    acted = {repair.component for repair in repairs}
    repairers = [component for component in declared if component.name in acted] or declared
    budgets = [component.max_attempts for component in repairers if component.max_attempts is not None]
    return max(budgets) if budgets and len(budgets) == len(repairers) else None
