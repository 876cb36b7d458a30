"""The Kaplan–Meier estimate of the share to which something has happened by each time."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from auditor.core.estimates import Estimate, Z, estimate, wilson


class Spell(NamedTuple):
    """How long one subject was watched, and whether the event is what ended that."""

    length: int
    happened: bool


class CurvePoint(NamedTuple):
    time: int
    at_risk: int
    events: int
    share: Estimate


def cumulative_share(spells: Sequence[Spell], times: Iterable[int] = ()) -> Iterator[CurvePoint]:
    """A step at each event and at each of `times`, for as long as anyone is at risk."""
    lengths = sorted(spell.length for spell in spells)
    events = Counter(spell.length for spell in spells if spell.happened)
    surviving, greenwood, happened = 1.0, 0.0, 0
    for time in sorted({*times, *events}):
        at_risk = len(lengths) - bisect_left(lengths, time)
        if not at_risk:
            return
        now = events[time]
        happened += now
        surviving *= 1 - now / at_risk
        if not happened:
            low, high = 0.0, wilson(0, at_risk)[1]
        elif now == at_risk:
            low, high = wilson(happened, happened)[0], 1.0
        else:
            greenwood += now / (at_risk * (at_risk - now))
            low, high = _log_log_limits(surviving, greenwood)
        yield CurvePoint(time, at_risk, now, estimate(1 - surviving, low, high, len(spells)))


def _log_log_limits(surviving: float, greenwood: float) -> tuple[float, float]:
    factor = math.exp(Z * math.sqrt(greenwood) / -math.log(surviving))
    return 1 - surviving ** (1 / factor), 1 - surviving**factor
