"""Finds the part of a step's outputs, and the values of it, after which the application tries again."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auditor.core.answers import Condition
from auditor.readers.otlp.outputs import Value
from auditor.readers.otlp.parts import meets

# A verdict has a few values. More are a score, or prose.
MOST_VALUES = 6
PROSE = ("word", "phrase", "contains")
# Of parts that tell equally well, the earlier kind is likelier to go on doing so.
_KINDS = ("path", "tool", "tag", "after", "number", "phrase", "word", "contains", "evaluation", "returned")


class Observed(NamedTuple):
    parts: dict[str, Value]
    # The count of checks on the item so far.
    check: int
    # None when the application had no choice, or its choice is not known.
    retried: bool | None


class Demand(NamedTuple):
    # The chance of so good a split among answers that say nothing.
    chance: float
    # The least share of fails that the application tries again after.
    retried: float = 0.85


class Fit(NamedTuple):
    # The answers that it cannot read, or after which the application did the opposite.
    misses: int
    rank: tuple[int, float]
    condition: Condition


class _Tally(NamedTuple):
    retried: int
    moved_on: int

    @property
    def total(self) -> int:
        return self.retried + self.moved_on

    @property
    def rate(self) -> float:
        return self.retried / self.total


def value_in(parts: dict[str, Value], part: str) -> Value | None:
    return parts.get(part, "false" if part.startswith("contains:") else None)


def best_fit(answers: Sequence[Observed], demand: Demand, kinds: Sequence[str] = _KINDS) -> Fit | None:
    outcomes = Counter(answer.retried for answer in answers)
    if not outcomes[True] or not outcomes[False]:
        return None
    places: dict[str, list[int]] = defaultdict(list)
    for answer in answers:
        for place, part in enumerate(answer.parts):
            places[part].append(place)
    fits = []
    for part, own in sorted(places.items()):
        kind = part.partition(":")[0]
        if kind not in kinds or len(own) < (0.1 if kind == "contains" else 0.4) * len(answers):
            continue
        seen = Counter((value_in(answer.parts, part), answer.retried) for answer in answers)
        condition = _split(part, seen, demand)
        if condition and not _counts_attempts(part, answers):
            results = ((meets(value, condition), retried, n) for (value, retried), n in seen.items())
            misses = sum(n for passed, retried, n in results if passed is None or passed == retried)
            # These read anything, a refusal too, so they must do clearly better than a part that can be missing.
            if kind in ("contains", "returned") or bool(condition.passing) != bool(condition.failing):
                misses += len(answers) // 8 + 1
            fits.append(Fit(misses, (_KINDS.index(kind), sum(own) / len(own)), condition))
    return min(fits, key=lambda fit: fit[:2], default=None)


def _counts_attempts(part: str, answers: Sequence[Observed]) -> bool:
    """A graph's state often holds the number of tries, which is no opinion of the work."""
    values = ((one.parts.get(part), one.check) for one in answers)
    return len({value - check if isinstance(value, float) else value for value, check in values}) == 1


def _split(part: str, seen: Counter[tuple[Value | None, bool | None]], demand: Demand) -> Condition | None:
    values = {value for value, retried in seen if value is not None and retried is not None}
    tallies = {value: _Tally(seen[value, True], seen[value, False]) for value in values}
    whole = _sum(list(tallies.values()))
    numbers = {value: tally for value, tally in tallies.items() if isinstance(value, float)}
    if _sum(list(numbers.values())).total >= 0.8 * whole.total:
        whole, candidates = _sum(list(numbers.values())), _limits(part, numbers)
    else:
        candidates = _choices(part, tallies)
    best, most = None, 0.0
    for condition, fails, tried in candidates:
        passes = _Tally(whole.retried - fails.retried, whole.moved_on - fails.moved_on)
        if not fails.total or not passes.total or fails.rate < max(demand.retried, passes.rate + 0.25):
            continue
        gain = _likelihood(fails) + _likelihood(passes) - _likelihood(whole)
        if gain > most + 1e-9 and _chance(fails, whole) * tried <= demand.chance:
            best, most = condition, gain
    return best


# Each is a condition, what followed its fails, and how many splits it was picked from.
Candidates = Iterator[tuple[Condition, _Tally, int]]


def _limits(part: str, tallies: dict[float, _Tally]) -> Candidates:
    ordered = sorted(tallies)
    for less_is_better in (False, True):
        fails, values = _Tally(0, 0), ordered[::-1] if less_is_better else ordered
        for place, failing in enumerate(values[:-1]):
            fails = _sum([fails, tallies[failing]])
            limit, nearest = _limit(failing, values[place + 1], ordered)
            lowest, highest = (None, limit) if less_is_better else (limit, None)
            yield Condition(part, (), (), lowest, highest, nearest), fails, min(len(values) - 1, 4)


def _limit(failing: float, passing: float, ordered: list[float]) -> tuple[float, float | None]:
    """In a narrow gap, the roundest number is the developer's. What lies in a wide one is unknown."""
    if all(value.is_integer() for value in ordered) and abs(passing - failing) == 1:
        return passing, None
    if abs(passing - failing) > (ordered[-1] - ordered[0]) / 5:
        return passing, failing
    for step in (10, 5, 1, 0.5, 0.1, 0.05, 0.01):
        limit = round((math.floor if passing > failing else math.ceil)(round(passing / step, 6)) * step, 6)
        if abs(limit - passing) < abs(failing - passing):
            return float(limit), None
    return passing, None


def _choices(part: str, tallies: dict[Value, _Tally]) -> Candidates:
    def spelled(values: Sequence[Value]) -> tuple[str, ...]:
        return tuple(sorted(f"{value:g}" if isinstance(value, float) else value for value in values))

    def after(values: Sequence[Value]) -> _Tally:
        return _sum([tallies[value] for value in values])

    total = after(list(tallies)).total
    ordered = sorted(tallies, key=lambda value: (-tallies[value].rate, str(value)))
    is_prose = part.startswith(PROSE) or any(str(value).endswith("…") for value in ordered)
    # One fixed answer, such as LGTM, may stand against any other.
    common = [value for value in ordered if tallies[value].total >= max(3, total / 10)]
    for is_pass in (True, False):
        fixed = [value for value in common if (tallies[value].rate < 0.5) == is_pass]
        rest = [value for value in ordered if value not in fixed]
        is_varied = len(rest) > (2 if is_prose else MOST_VALUES) or (is_pass and fixed == ["empty"])
        if 0 < len(fixed) <= 2 and is_varied and after(fixed).total > after(rest).total / len(rest or [0]):
            condition = Condition(part, spelled(fixed)) if is_pass else Condition(part, (), spelled(fixed))
            if is_pass or after(fixed).rate >= 0.85:
                yield condition, after(rest if is_pass else fixed), len(common)
    if len(ordered) > MOST_VALUES:
        ordered = [value for value in ordered if tallies[value].total > 1]
    if len(ordered) <= MOST_VALUES and after(ordered).total >= 0.85 * total:
        for cut in range(1, len(ordered)):
            condition = Condition(part, spelled(ordered[cut:]), spelled(ordered[:cut]))
            yield condition, after(ordered[:cut]), 2 ** (len(ordered) - 1) - 1


def _sum(tallies: Sequence[_Tally]) -> _Tally:
    return _Tally(sum(one.retried for one in tallies), sum(one.moved_on for one in tallies))


def _likelihood(tally: _Tally) -> float:
    return sum(count * math.log(count / tally.total) for count in tally if count)


def _chance(fails: _Tally, whole: _Tally) -> float:
    """Fisher's exact test: that as many answers, drawn blindly, are followed by at least as many retries."""

    def log_choose(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    return sum(
        math.exp(
            log_choose(whole.retried, retried)
            + log_choose(whole.moved_on, fails.total - retried)
            - log_choose(whole.total, fails.total)
        )
        for retried in range(fails.retried, min(fails.total, whole.retried) + 1)
    )
