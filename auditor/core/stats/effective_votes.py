"""How many independent votes a panel is worth: Kish's design effect, on its judges' errors."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from auditor.core.estimates import Estimate, estimate, unknown
from auditor.core.stats.outcomes import Codes, Floats, Mask, Outcomes
from auditor.core.stats.phi import MIN_EACH, MIN_SHARED, PairCounts, pair_counts, phi
from auditor.core.stats.resampling import (
    MIN_CLUSTERS,
    REPLICATES,
    Resample,
    fixed_random,
    resample_clusters,
    resample_items,
)

MIN_ITEMS = 100
MIN_PERCENT_DEFINED = 80

# Keeps the replicates × pairs working arrays within the processor's cache.
_PAIRS_AT_ONCE = 128


class PanelWorth(NamedTuple):
    mean_phi: Estimate
    effective_votes: Estimate
    eigenvalue_votes: float | None = None


def effective_votes(judges: int, mean_phi: float) -> float:
    return judges / (1 + (judges - 1) * max(0.0, mean_phi))


def eigenvalue_votes(correlations: Floats) -> float:
    return len(correlations) / float(np.linalg.eigvalsh(correlations)[-1])


def panel_worth(
    outcomes: Outcomes, counts: PairCounts, clusters: Codes | None = None, minimum: int = MIN_ITEMS
) -> PanelWorth:
    """`counts` are those of `outcomes`. Judges that are not measurable take no part."""
    measured = counts.measurable
    judges = int(measured.sum())
    pairs = np.triu(counts.defined, 1)
    if reason := _shortfall(outcomes, judges, int(pairs.sum()), minimum):
        return PanelWorth(unknown(reason), unknown(reason))
    mean = float(counts.phi[pairs].mean())
    low, high = _interval(outcomes, pairs, clusters)
    low, high = min(low, mean), max(high, mean)
    votes, fewest, most = (effective_votes(judges, value) for value in (mean, high, low))
    among = np.ix_(measured, measured)
    return PanelWorth(
        estimate(mean, low, high, len(outcomes)),
        estimate(votes, fewest, most, len(outcomes)),
        eigenvalue_votes(counts.phi[among]) if counts.defined[among].all() else None,
    )


def _shortfall(outcomes: Outcomes, measurable: int, defined: int, minimum: int) -> str | None:
    items, judges = outcomes.shape
    if judges < 2:
        return f"needs 2 judges; has {judges}"
    if items < minimum:
        return f"needs {minimum} labelled items; has {items}"
    if measurable < 2:
        return f"needs 2 judges with {MIN_EACH} errors and {MIN_EACH} right answers each; has {measurable}"
    pairs = measurable * (measurable - 1) // 2
    if 100 * defined < MIN_PERCENT_DEFINED * pairs:
        return (
            f"needs {MIN_PERCENT_DEFINED}% of the pairs of judges to share {MIN_SHARED} labelled items, "
            f"with {MIN_EACH} errors and {MIN_EACH} right answers each; has {defined} of {pairs}"
        )
    return None


@dataclass(frozen=True)
class _Sample:
    digest: bytes
    # Emptied once it is used, so that the cache keeps only the digest.
    arrays: list[Any] = field(compare=False)


def _interval(outcomes: Outcomes, pairs: Mask, clusters: Codes | None) -> tuple[float, float]:
    """The past stretches of a trend are the same from one analysis to the next."""
    digest = hashlib.blake2b(repr((outcomes.shape, clusters is None)).encode())
    for array in (outcomes, pairs, *([] if clusters is None else [clusters.astype(np.int64)])):
        digest.update(array.tobytes())
    return _remembered(_Sample(digest.digest(), [outcomes, pairs, clusters]))


@lru_cache(maxsize=1024)
def _remembered(sample: _Sample) -> tuple[float, float]:
    limits = _bootstrap(*sample.arrays)
    sample.arrays.clear()
    return limits


def _bootstrap(outcomes: Outcomes, pairs: Mask, clusters: Codes | None) -> tuple[float, float]:
    """With too few clusters to go by, the interval is at least as wide as that of independent items."""
    random = fixed_random()
    resamples = [] if clusters is None else [resample_clusters(clusters, random)]
    if clusters is None or clusters.max() + 1 < MIN_CLUSTERS:
        resamples.append(resample_items(outcomes, random))
    limits = [_limits(outcomes, pairs, resample, random) for resample in resamples]
    return min(low for low, _ in limits), max(high for _, high in limits)


def _limits(
    outcomes: Outcomes, pairs: Mask, resample: Resample, random: np.random.Generator
) -> tuple[float, float]:
    first, second = np.nonzero(pairs)
    by_unit = np.empty((4, len(resample.units), len(first)), dtype=np.float32)
    for unit, rows in enumerate(resample.units):
        shared, errors, joint = pair_counts(outcomes[rows])
        by_unit[:, unit] = shared[pairs], errors[pairs], errors[second, first], joint[pairs]
    # A small sample misses rare shared failures, so the upper limit allows for part of one more.
    all_wrong = random.gamma(0.5, size=(REPLICATES, 1))
    plain, padded = np.zeros((2, REPLICATES))
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        drawn = (resample.weights @ by_unit[:, :, start : start + _PAIRS_AT_ONCE]).astype(np.float64)
        plain += phi(*drawn).sum(axis=1)
        padded += phi(*(drawn + all_wrong)).sum(axis=1)
    return float(np.percentile(plain, 2.5)) / len(first), float(np.percentile(padded, 97.5)) / len(first)
