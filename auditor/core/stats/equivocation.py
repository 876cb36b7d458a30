"""How often a judge contradicts itself on identical input."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from auditor.core.estimates import Estimate, estimate, unknown, wilson
from auditor.core.stats.resampling import MIN_CLUSTERS, fixed_random, resample_clusters

MIN_INPUTS = 50


def disagreement(answers: Sequence[str]) -> float:
    """The share of pairs that differ. Unlike "ever disagreed", it does not grow with the repeats."""
    agreeing = sum(count * (count - 1) for count in Counter(answers).values())
    return 1 - agreeing / (len(answers) * (len(answers) - 1))


def equivocation(repeats: Sequence[Sequence[str]], traces: Sequence[str] = ()) -> Estimate:
    """`repeats` holds two answers or more for each input, and `traces` the trace that each input is from."""
    n = len(repeats)
    if n < MIN_INPUTS:
        return unknown(f"not enough repeats: needs {MIN_INPUTS} inputs that were judged twice; has {n}")
    shares = np.array([disagreement(answers) for answers in repeats])
    names, clusters = np.unique(traces, return_inverse=True)
    units, weights = resample_clusters(
        clusters if len(names) >= MIN_CLUSTERS else np.arange(n), fixed_random()
    )
    sums, sizes = np.array([(shares[unit].sum(), len(unit)) for unit in units]).T
    value = float(shares.mean())
    low, high = np.quantile(weights @ sums / (weights @ sizes), [0.025, 0.975])
    if shares.min() == shares.max():
        # Resampling equal values would claim certainty.
        low, high = wilson(value * n, n)
    return estimate(value, min(low, value), max(high, value), n)
