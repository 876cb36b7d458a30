"""How well one set of grades follows another: Spearman's correlation, weighted kappa and the mean offset."""

import math

import numpy as np

from auditor.core.estimates import Estimate, Z, estimate, unknown
from auditor.core.stats.outcomes import Codes, Floats
from auditor.core.stats.resampling import MIN_CLUSTERS

MIN_ITEMS = 30
# Labels other than the commonest one.
MIN_VARIED = 10


def _ranked(values: Floats) -> tuple[Codes, Floats]:
    """Each value's place among the distinct ones, and its mid-rank, centred on a scale of width 1."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return codes, ((np.cumsum(counts) - counts / 2) / len(values) - 0.5)[codes]


def _pull(codes: Codes, weights: Floats) -> Floats:
    """What each item adds to the mean of rank × weight, by raising the ranks of those above it."""
    sums = np.bincount(codes, weights=weights)
    pull: Floats = (sums.sum() - np.cumsum(sums) + sums / 2)[codes] / len(codes)
    return pull


def _standard_error(influence: Floats, clusters: Codes | None) -> float:
    """Clusters never make it smaller."""
    centred = influence - influence.mean()
    squares = float(centred @ centred)
    if clusters is not None and clusters.max() + 1 >= MIN_CLUSTERS:
        sums = np.bincount(clusters, weights=centred)
        squares = max(squares, float(sums @ sums))
    return math.sqrt(squares) / (len(influence) - 1)


def _fisher(value: float, error: float, n: int) -> Estimate:
    """Limits on Fisher's scale, never closer than they are for normal data."""
    bounded = max(-1 + 1 / n, min(1 - 1 / n, value))
    spread = Z * max(error / (1 - bounded**2), 1 / math.sqrt(n - 3))
    low, high = (math.tanh(math.atanh(bounded) + sign * spread) for sign in (-1, 1))
    return estimate(value, min(low, value), max(high, value), n)


def shortfall(labels: Floats) -> str | None:
    if len(labels) < MIN_ITEMS:
        return f"needs {MIN_ITEMS} labelled items; has {len(labels)}"
    varied = len(labels) - int(np.unique(labels, return_counts=True)[1].max())
    if varied < MIN_VARIED:
        return f"needs {MIN_VARIED} labels other than the commonest one; has {varied}"
    return None


def spearman(scores: Floats, labels: Floats, clusters: Codes | None = None) -> Estimate:
    """The error comes from each item's influence, since the usual formula does not hold among many ties."""
    if reason := shortfall(labels):
        return unknown(reason)
    (x, u), (y, v) = _ranked(scores), _ranked(labels)
    if not x.any():
        return _fisher(0, 0, len(x)) | {"note": "the judge gave every labelled item the same score"}
    var_u, var_v = float(np.mean(u * u)), float(np.mean(v * v))
    scale = math.sqrt(var_u * var_v)
    value = max(-1.0, min(1.0, float(np.mean(u * v)) / scale))
    spreads = (u * u + 2 * _pull(x, u)) / var_u + (v * v + 2 * _pull(y, v)) / var_v
    influence = (u * v + _pull(x, v) + _pull(y, u)) / scale - value / 2 * spreads
    return _fisher(value, _standard_error(influence, clusters), len(x))


def rank_ceiling(labels: Floats) -> float:
    """Spearman's correlation of untied scores that never put a worse item above a better one."""
    return math.sqrt(12 * float(np.mean(_ranked(labels)[1] ** 2)))


def weighted_kappa(scores: Floats, labels: Floats, clusters: Codes | None = None) -> Estimate:
    """Cohen's kappa with quadratic weights: 1 − the squared distance over what chance would give."""
    apart = (scores - labels) ** 2
    by_chance = scores.var() + labels.var() + (scores.mean() - labels.mean()) ** 2
    ratio = float(apart.mean() / by_chance)
    chance_influence = (scores - labels.mean()) ** 2 + (labels - scores.mean()) ** 2
    influence = (ratio * chance_influence - apart) / by_chance
    return _fisher(1 - ratio, _standard_error(influence, clusters), len(scores))


def mean_offset(scores: Floats, labels: Floats, clusters: Codes | None = None) -> Estimate:
    offsets = scores - labels
    value, spread = float(offsets.mean()), Z * _standard_error(offsets, clusters)
    return estimate(value, value - spread, value + spread, len(offsets))
