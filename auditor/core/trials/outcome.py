"""Whether a candidate is better, no worse or worse, and else what would decide."""

import math
from typing import NamedTuple

from auditor.core.prose import counted, listed
from auditor.core.results.trials import RateName, TrialResult
from auditor.core.stats.paired import MIN_PAIRS
from auditor.core.stats.sequential import critical_z
from auditor.core.trials.rates import Rate, Tally

# How much higher an error rate may be, at its upper limit, and still count as no worse.
MARGIN = 0.05
# Items on which the two sides said the same things need a few labels, once they are this share of all.
_LARGE_SHARE, _FEW_LABELS = 0.05, 3
_MOST_LABELS = 20_000

NAMES = {"false_accepts": "false accepts", "false_rejects": "false rejects", "errors": "errors"}
LABELLED = {"false_accepts": "bad item", "false_rejects": "good item", "errors": "item"}


class Outcome(NamedTuple):
    result: TrialResult
    reason: str
    labels_needed: int | None = None


def outcome_of(tally: Tally, cost: float | None) -> Outcome:
    return _decided(tally, cost) or _undecided(tally, cost)


def lacks_labels(tally: Tally) -> bool:
    """A large part of the items has hardly a label, so no rate can be told."""
    unseen = (tally.decided > 0) & (tally.asked.sum(axis=1) == 0)
    return bool(unseen.any() or ((tally.shares > _LARGE_SHARE) & (tally.labelled < _FEW_LABELS)).any())


def _is_sure(z: float, rate: Rate) -> bool:
    """At a level that allows for looking again after every label."""
    return rate.labels >= MIN_PAIRS and z > critical_z(rate.labels)


def _changes(tally: Tally) -> tuple[list[RateName], list[RateName]]:
    """The rates that are surely lower, and those that are surely higher."""
    rates = tally.rates.items()
    lower = [name for name, rate in rates if _is_sure(-max(rate.at_worst.z, rate.difference.z), rate)]
    return lower, [name for name, rate in rates if _is_sure(rate.difference.z, rate)]


def _decided(tally: Tally, cost: float | None) -> Outcome | None:
    if lacks_labels(tally):
        return None
    rates, (lower, higher) = tally.rates, _changes(tally)
    is_measured = all(rate.labels >= MIN_PAIRS for rate in rates.values())
    if higher and (tally.cost(cost).value if is_measured else tally.cost(cost).low) >= 0:
        return Outcome("worse", f"{_makes(tally, higher)}.")
    if not is_measured:
        return None
    # A sure saving buys more room for doubt about the other rate, but none for a rise that is seen.
    saves = lower and not higher and tally.cost(cost, at_worst=True).high < 0
    margin = 2 * MARGIN if saves else MARGIN
    if any(rate.at_worst.value > MARGIN or rate.at_worst.high > margin for rate in rates.values()):
        return None
    limits = listed(
        f"at most {_points(max(rate.at_worst.high, 0))} more {NAMES[name]}"
        for name, rate in rates.items()
        if name not in lower
    )
    if lower:
        return Outcome("better", f"{_makes(tally, lower)}{f', and {limits}' * bool(limits)}.")
    return Outcome("no-worse", f"It makes {limits}.")


def _points(share: float) -> str:
    return f"{100 * abs(share):.1f} points"


def _makes(tally: Tally, names: list[RateName]) -> str:
    changes = ((tally.rates[name].difference.value, NAMES[name]) for name in names)
    return "It makes " + listed(
        f"{_points(by)} {'more' if by > 0 else 'fewer'} {what}" for by, what in changes
    )


def _undecided(tally: Tally, cost: float | None) -> Outcome:
    if thin := [name for name, rate in tally.rates.items() if rate.labels < MIN_PAIRS]:
        has = listed(counted(tally.rates[name].labels, f"labelled {LABELLED[name]}") for name in thin)
        why = f"Both sides answered {has}, and it takes {MIN_PAIRS}{' of each' * (len(thin) > 1)}."
        return _with_labels_needed(why, tally, cost)
    if lacks_labels(tally):
        return _with_labels_needed("The labels leave out some of the answers that are given.", tally, cost)
    lower, higher = _changes(tally)
    if lower and higher and tally.rates[higher[0]].difference.value > MARGIN:
        why = f"It is a trade. {_makes(tally, lower + higher)}."
        price = "at the point's `false_accept_cost`" if cost else "if both rates weigh the same"
        return Outcome("undecided", f"{why} That costs less {price}, but the choice is yours.")
    if any(rate.at_worst.value > MARGIN >= rate.difference.value for rate in tally.rates.values()):
        why = f"It gave no answer on {counted(tally.unanswered, 'item')}, enough to hide a worse judge."
        return Outcome(
            "undecided", f"{why} Mend those calls, or how their answers are read, and run it again."
        )
    name, rate = max(tally.rates.items(), key=lambda pair: pair[1].at_worst.high)
    why = f"It may make up to {_points(rate.at_worst.high)} more {NAMES[name]}, and {100 * MARGIN:g} are allowed."
    return _with_labels_needed(why, tally, cost)


def _with_labels_needed(why: str, tally: Tally, cost: float | None) -> Outcome:
    """Supposing that further labels fall as those so far did. Those on disagreements tell the most."""
    if tally.labels.sum() < MIN_PAIRS or min(rate.labels for rate in tally.rates.values()) == 0:
        rarest = tally.decided[tally.decided > 0].min() / tally.decided.sum()
        needed = min(max(math.ceil(MIN_PAIRS / rarest - tally.labels.sum()), MIN_PAIRS), _MOST_LABELS)
        return Outcome(
            "undecided", f"{why} Begin with {needed:,} more labels on items that it judges.", needed
        )
    left = tally.unlabelled_disagreements
    for needed in _steps(int(left.sum())):
        if _decided(tally.with_labels(left * needed / left.sum()), cost):
            then = f"Labels on about {needed:,} of the disagreements would decide."
            return Outcome("undecided", f"{why} {then}", needed)
    for needed in _steps(_MOST_LABELS):
        if _decided(tally.with_labels(tally.shares * needed), cost):
            then = f"About {needed:,} more labels, on items that it judges, would decide."
            return Outcome("undecided", f"{why} {then}", needed)
    return Outcome("undecided", f"{why} Even {_MOST_LABELS:,} more labels might not decide.")


def _steps(most: int) -> list[int]:
    round_numbers = (step * 10**power for power in range(4) for step in (10, 20, 30, 50, 70))
    return [*(number for number in round_numbers if number < most), *([most] if most else [])]
