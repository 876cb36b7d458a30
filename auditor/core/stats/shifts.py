"""Finds the places in one judge's verdicts at which a rate moved to another level.

Error rates are weighted by what the judges said, within each stretch, so a change in which verdicts people
label moves nothing. The bar rises with the sample, so that looking after every batch stays safe.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from auditor.core.columns import Array
from auditor.core.estimates import Estimate, estimate, unknown, wilson
from auditor.core.results.drift import Rate
from auditor.core.stats.accuracy import among

BAD, GOOD, UNLABELLED = range(3)
# Verdicts are told apart by whether none, one or more of the other judges failed the item.
STRATA = 3
# What each side of a cut must hold, of the items that the rate counts.
MIN_SIDE = 10
MAX_CUTS = 12
# A cut whose log likelihood is within this of the best one's is as plausible.
PLAUSIBLE = 4.0
COUNTS: dict[Rate, str] = {
    "false_accepts": "labelled bad items",
    "false_rejects": "labelled good items",
    "pass_rate": "verdicts",
}
# The rates share 5% of false alarms. The pass rate gets least, since it may move either way and says least.
_CAUTION: dict[Rate, int] = {"false_accepts": 3, "false_rejects": 3, "pass_rate": 12}
_GRID = np.unique(np.concatenate([steps := np.geomspace(1e-6, 1, 200), 1 - steps, np.linspace(0, 1, 100)]))

Span = tuple[int, int]


class Level(NamedTuple):
    value: Array
    # The size of a plain random sample that is as precise; 0 when the rate cannot be told.
    worth: Array
    n: Array


class Move(NamedTuple):
    """`before` ends where the rate left its level, and `after` holds the level that it has now."""

    before: Span
    after: Span
    plausible: Span


@dataclass(frozen=True, eq=False)
class Stream:
    """One judge's verdicts, in order of time."""

    times: Array
    passed: Array
    truth: Array
    others_failed: Array
    # Codes, or None when each verdict has its own.
    traces: Array | None = None
    items: Array | None = None

    @cached_property
    def _places(self) -> list[Array]:
        cells = ((self.passed * STRATA + self.others_failed) * 3 + self.truth).astype(np.uint8)
        ends = np.cumsum(np.bincount(cells, minlength=6 * STRATA))
        return np.split(np.argsort(cells, kind="stable"), ends[:-1])

    def counts(self, edges: Array) -> Array:
        """Edges × (fail, pass) × stratum × truth: the verdicts before each edge."""
        found = np.array([places.searchsorted(edges) for places in self._places], float)
        return found.T.reshape(-1, 2, STRATA, 3)

    def level(self, rate: Rate, span: Span) -> Level:
        return _level(np.diff(self.counts(np.array(span)), axis=0), rate)

    def counted(self, rate: Rate, span: Span) -> Array:
        """The rows behind a rate."""
        if rate == "pass_rate":
            return np.arange(*span)
        return span[0] + np.flatnonzero(
            self.truth[slice(*span)] == (BAD if rate == "false_accepts" else GOOD)
        )

    def estimate(self, rate: Rate, span: Span) -> Estimate:
        return self.estimates(rate, span)[0]

    def estimates(self, rate: Rate, edges: Sequence[int]) -> list[Estimate]:
        """Between each edge and the next."""
        levels = _level(np.diff(self.counts(np.array(edges)), axis=0), rate)
        return [_estimate(rate, *one) for one in np.transpose(levels).tolist()]

    def edges(self, places: Array) -> Array:
        """Moved back so that the verdicts of one moment stay together."""
        inside = np.clip(places.astype(np.int64), 0, len(self.times) - 1)
        return np.unique(self.times.searchsorted(self.times[inside]))


def _estimate(rate: Rate, value: float, worth: float, n: float) -> Estimate:
    if n < MIN_SIDE:
        return unknown(f"needs {MIN_SIDE} {COUNTS[rate]}; has {n:.0f}")
    if not worth:
        return unknown("needs labels on both passes and failures")
    low, high = wilson(value * worth, worth)
    return estimate(value, min(low, value), max(high, value), int(n))


def _level(counts: Array, rate: Rate) -> Level:
    judged = counts.sum(axis=3)
    total = judged.sum(axis=(1, 2))
    if rate == "pass_rate":
        return Level(judged[:, 1].sum(axis=1) / np.maximum(total, 1), total * (total >= MIN_SIDE), total)
    truth, wrong = (BAD, 1) if rate == "false_accepts" else (GOOD, 0)
    found, labelled = counts[..., truth], judged - counts[..., UNLABELLED]
    n = found.sum(axis=(1, 2))
    sides = (judged * found / np.maximum(labelled, 1)).sum(axis=2)
    value = sides[:, wrong] / np.maximum(sides.sum(axis=1), 1)

    # The delta method, with half a label added to each count so that none seems certain.
    share = (found + 0.5) / (labelled + 1)
    fails, passes = (judged * share).sum(axis=2).T
    variances = (judged**2 * share * (1 - share) / (labelled + 1) + judged * share**2).sum(axis=2).T
    spread = passes**2 * variances[0] + fails**2 * variances[1]
    worth = np.divide(fails * passes * (fails + passes) ** 2, spread, out=n.copy(), where=spread > 0)

    due = judged * (labelled.sum(axis=(1, 2)) / np.maximum(total, 1))[:, None, None]
    passed_over = ((labelled < MIN_SIDE) & (due >= 3) & (4 * labelled < due)).any(axis=(1, 2))
    return Level(value, np.minimum(worth, n) * ((n >= MIN_SIDE) & ~passed_over), n)


def _log_likelihood(hits: Array, n: Array) -> Array:
    parts = np.array([hits, n - hits])
    total: Array = (parts * np.log(np.maximum(parts, 1e-12) / np.maximum(n, 1e-12))).sum(axis=0)
    return total


def _ratio(one: Level, other: Level) -> Array:
    """The log likelihood ratio of two rates against one."""
    hits = one.value * one.worth, other.value * other.worth
    apart = _log_likelihood(hits[0], one.worth) + _log_likelihood(hits[1], other.worth)
    ratio: Array = apart - _log_likelihood(hits[0] + hits[1], one.worth + other.worth)
    return ratio


def evidence(stream: Stream, rate: Rate, before: Span, after: Span) -> float:
    ratio = float(_ratio(stream.level(rate, before), stream.level(rate, after))[0])
    return ratio / _design_effect(stream, rate, before, after) if ratio > 0 else 0.0


def _design_effect(stream: Stream, rate: Rate, before: Span, after: Span) -> float:
    """Items of one trace may resemble each other, and an item that is judged again is no new evidence."""
    if stream.traces is None and stream.items is None:
        return 1.0
    early, late = stream.counted(rate, before), stream.counted(rate, after)
    rows = np.concatenate([early, late])
    weights = np.repeat([-1 / len(early), 1 / len(late)], [len(early), len(late)])
    residuals = np.concatenate([stream.passed[own] - stream.passed[own].mean() for own in (early, late)])
    effect = 1.0
    if (items := among(stream.items, rows)) is not None:
        effect += max(0, _paired(items, weights)) / float(weights @ weights)
    if (traces := among(stream.traces, rows)) is not None:
        spread = float(np.mean(residuals**2)) * _paired(traces, np.ones(len(rows)))
        likeness = min(1, max(0, _paired(traces, residuals) / spread)) if spread else 0
        effect += likeness * max(0, _paired(traces, weights)) / float(weights @ weights)
    return effect


def _paired(clusters: Array, values: Array) -> float:
    """The sum of the products of two values from one cluster."""
    sums = np.bincount(clusters, weights=values)
    return float(sums @ sums - values @ values)


def bar(n: float, rate: Rate, judges: int) -> float:
    """There are about n places for a cut, and the squared logarithm lets the chances of all later looks sum."""
    n = max(n, 3 * MIN_SIDE)
    return math.log(n * math.log(n) ** 2 * judges * _CAUTION[rate])


def _scan(
    stream: Stream, rate: Rate, span: Span, known: Sequence[int] = (), least: float = 0
) -> tuple[Array, Array]:
    """Places at which to cut a span, closer together near its ends and near the best, with their ratios."""
    ends = stream.counts(np.array(span))

    def ratios(places: Array) -> tuple[Array, Array]:
        cuts = stream.edges(places)
        cuts = np.append(span[0], cuts[(span[0] < cuts) & (cuts < span[1])])
        counts = stream.counts(cuts)
        return cuts, _ratio(_level(counts - ends[0], rate), _level(ends[1] - counts, rate))

    cuts, found = ratios(np.append(span[0] + _GRID * (span[1] - span[0]), known))
    best = int(found.argmax())
    if found[best] < least / 2:
        return cuts, found
    near = np.linspace(cuts[max(best - 2, 0)], cuts[min(best + 2, len(cuts) - 1)], 200)
    return ratios(np.append(cuts, near))


def _levels(stream: Stream, rate: Rate, least: float) -> list[Span]:
    """Binary segmentation, the latest stretch first."""
    edges, waiting = [0, len(stream.times)], [(0, len(stream.times))]
    while waiting and len(edges) < MAX_CUTS + 2:
        start, end = waiting.pop()
        cuts, ratios = _scan(stream, rate, (start, end), least=least)
        cut = int(cuts[ratios.argmax()])
        if ratios.max() >= least and evidence(stream, rate, (start, cut), (cut, end)) >= least:
            edges.append(cut)
            waiting += [(start, cut), (cut, end)]
    return list(pairwise(sorted(edges)))


def find_move(stream: Stream, rate: Rate, judges: int = 1, known: Sequence[int] = ()) -> Move | None:
    """A rise in an error rate or any move of the pass rate, if it still stands. `known` are likely places."""
    n = float(stream.level(rate, (0, len(stream.times))).n[0])
    if n < 2 * MIN_SIDE:
        return None
    least = bar(n, rate, judges)
    *earlier, now = spans = _levels(stream, rate, least)
    value = float(stream.level(rate, now).value[0])
    gaps = {span: value - float(stream.level(rate, span).value[0]) for span in earlier}
    gaps = {
        span: abs(gap)
        for span, gap in gaps.items()
        if (gap > 0 or rate == "pass_rate") and evidence(stream, rate, span, now) >= least
    }
    # A pass rate that is back at its usual level has not moved.
    if not gaps or (rate == "pass_rate" and max(earlier, key=lambda span: span[1] - span[0]) not in gaps):
        return None
    # A late, small step must not hide the large one before it.
    before = max(span for span, gap in gaps.items() if 2 * gap >= max(gaps.values()))
    cuts, ratios = _scan(stream, rate, (before[0], spans[spans.index(before) + 1][1]), [before[1], *known])
    plausible = np.flatnonzero(ratios >= ratios.max() - PLAUSIBLE)
    # The change lies anywhere short of the nearest places that are ruled out.
    first, last = cuts[max(plausible[0] - 1, 0)], cuts[min(plausible[-1] + 1, len(cuts) - 1)]
    return Move(before, now, (min(int(first), before[1]), max(int(last), before[1])))
