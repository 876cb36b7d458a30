"""Knight and Leveson's count of the items on which two or more judges fail.

It is given for comparison with the literature and raises no alarm: where errors are common, correlation packs
them into fewer items, and the count falls.
"""

import math

from scipy.special import bdtrc

from auditor.core.results.panel import Coincident
from auditor.core.stats.outcomes import Mask

# Of items expected with, and without, a coincident failure. Below it the normal approximation fails.
MIN_EXPECTED = 10


def coincident(wrong: Mask, min_expected: float = MIN_EXPECTED) -> Coincident:
    """`wrong` is items × judges, over the items that every judge answered."""
    items = len(wrong)
    none, one, more = 1.0, 0.0, 0.0
    for rate in wrong.mean(axis=0).tolist():
        none, one, more = none * (1 - rate), one * (1 - rate) + none * rate, min(1.0, more + one * rate)
    observed, expected = int((wrong.sum(axis=1) >= 2).sum()), items * more
    normal = min(expected, items - expected) >= min_expected
    return {
        "observed": observed,
        "expected": expected,
        "z": (observed - expected) / math.sqrt(expected * (1 - more)) if normal else None,
        "p": float(bdtrc(observed - 1, items, more)) if observed else 1.0,
        "n": items,
    }
