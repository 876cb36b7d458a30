"""One judge's share of right answers."""

import numpy as np

from auditor.core.estimates import Estimate, estimate, proportion, unknown, wilson
from auditor.core.stats.outcomes import MISSING, RIGHT, Codes, Outcomes


def accuracy(outcomes: Outcomes, clusters: Codes | None = None) -> Estimate:
    """Over the items that the judge answered. Clusters shrink the sample that Wilson's interval counts on."""
    answered, right = outcomes != MISSING, outcomes == RIGHT
    n, hits = int(answered.sum()), int(right.sum())
    if not n:
        return unknown("needs a verdict on a labelled item; has none")
    if clusters is None:
        return proportion(hits, n)
    share = hits / n
    sizes = np.bincount(clusters, weights=answered)
    count = np.count_nonzero(sizes)
    if count < 2:
        return proportion(hits, n)
    if 0 < hits < n:
        residuals = np.bincount(clusters, weights=right) - share * sizes
        design_effect = count / (count - 1) * float(residuals @ residuals) / (n * share * (1 - share))
    else:
        # Nothing varied, so nothing shows that a cluster is worth more than one item.
        design_effect = n / count
    worth = n / max(1.0, float(design_effect))
    low, high = wilson(share * worth, worth)
    return estimate(share, min(low, share), max(high, share), n)
