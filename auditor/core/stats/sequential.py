"""Evidence that stays valid although the server looks again after every batch.

An ordinary 95% interval, read often enough, excludes the truth sooner or later. Rules open on these instead.
"""

import math
from statistics import NormalDist

from auditor.core.estimates import Estimate, Z

ALPHA = 0.05
# For a rule that only one end of an interval can open.
ONE_SIDED = 2 * ALPHA
# The sample size at which most figures are first given.
FIRST_LOOK = 30


def limits(hits: float, n: float, alpha: float = ALPHA) -> tuple[float, float]:
    """The rates that the uniform mixture does not exclude. They hold at every sample size at once."""
    if n <= 0:
        return 0.0, 1.0
    return _lower_limit(hits, n, alpha), 1 - _lower_limit(n - hits, n, alpha)


def exceeds(share: Estimate, threshold: float) -> bool:
    """For a share that was counted. The mixture is over the rates above the threshold alone."""
    if share["value"] is None or share["value"] <= threshold:
        return False
    if threshold <= 0:
        return True
    from scipy.special import betaincc, betaln

    hits, misses = share["value"] * share["n"], (1 - share["value"]) * share["n"]
    above = betaincc(hits + 1, misses + 1, threshold) / (1 - threshold)
    at_threshold = hits * math.log(threshold) + misses * math.log1p(-threshold)
    return bool(betaln(hits + 1, misses + 1) + math.log(above) - at_threshold >= -math.log(ALPHA))


def level(n: float, first: float = FIRST_LOOK, alpha: float = ALPHA) -> float:
    """What a p-value on `n` items must fall below, for a test that is repeated from `first` items on.

    Each doubling of the sample gets less of `alpha`, and the shares allow for the looks within a doubling.
    """
    return alpha / (4 + math.log2(max(n / first, 1))) ** 2


def critical_z(n: float, first: float = FIRST_LOOK, alpha: float = ALPHA) -> float:
    """What takes the place of 1.96 at that level."""
    return -NormalDist().inv_cdf(level(n, first, alpha) / 2)


def widened(figure: Estimate, first: float = FIRST_LOOK, alpha: float = ALPHA) -> tuple[float, float]:
    """An ordinary interval's limits at that level, each side stretched alike. Unbounded without a value."""
    if figure["value"] is None:
        return -math.inf, math.inf
    value, stretch = figure["value"], critical_z(figure["n"], first, alpha) / Z
    return value - stretch * (value - figure["low"]), value + stretch * (figure["high"] - value)


def _lower_limit(hits: float, n: float, alpha: float) -> float:
    if hits <= 0:
        return 0.0
    misses = n - hits
    floor = math.lgamma(hits + 1) + math.lgamma(misses + 1) - math.lgamma(n + 2) + math.log(alpha)
    low, high = 0.0, hits / n
    for _ in range(40):
        rate = (low + high) / 2
        if hits * math.log(rate) + misses * math.log1p(-rate) <= floor:
            low = rate
        else:
            high = rate
    return low
