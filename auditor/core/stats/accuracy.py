"""Shares of items, such as those that one judge got right."""

import numpy as np

from auditor.core.estimates import Estimate, estimate, unknown, wilson
from auditor.core.stats.outcomes import MISSING, RIGHT, Codes, Floats, Mask, Outcomes


def accuracy(outcomes: Outcomes, clusters: Codes | None = None) -> Estimate:
    """Over the items that the judge answered."""
    answered = outcomes != MISSING
    if not answered.any():
        return unknown("needs a verdict on a labelled item; has none")
    return share(outcomes[answered] == RIGHT, among(clusters, answered))


def among(clusters: Codes | None, rows: Mask | Codes) -> Codes | None:
    """The clusters of some rows, numbered afresh. None when each of them stands alone."""
    if clusters is None:
        return None
    sizes = np.bincount(own := clusters[rows])
    return (np.cumsum(sizes > 0) - 1)[own] if sizes.max(initial=0) > 1 else None


def share(hits: Mask | Floats, clusters: Codes | None = None) -> Estimate:
    """An item may count in part. Clusters shrink the sample that Wilson's interval counts on."""
    n = len(hits)
    value = float(hits.sum()) / n
    worth = n / max(1.0, design_effect(hits, value, clusters))
    low, high = wilson(value * worth, worth)
    return estimate(value, min(low, value), max(high, value), n)


def design_effect(hits: Mask | Floats, value: float, clusters: Codes | None) -> float:
    if clusters is None or (count := int(clusters.max()) + 1) < 2:
        return 1.0
    if not 0 < value < 1:
        # Nothing varied, so nothing shows that a cluster is worth more than one item.
        return len(hits) / count
    residuals = np.bincount(clusters, weights=hits - value)
    return count / (count - 1) * float(residuals @ residuals) / (len(hits) * value * (1 - value))
