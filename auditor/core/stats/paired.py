"""Whether B does better than A on the same items: the exact McNemar test, and its like for scores."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from auditor.core.estimates import Estimate, Z, estimate, unknown

MIN_PAIRS = 30


class Paired(NamedTuple):
    # B's share of wins minus A's.
    effect: Estimate
    # Only this decides: the interval is an approximation, and may disagree at the margin.
    p: float | None


def paired_test(only_b: int, only_a: int, n: int, *, minimum: int = MIN_PAIRS, of: str = "pairs") -> Paired:
    """Of `n` pairs, `only_b` were won by B alone and `only_a` by A alone."""
    if n < max(minimum, 1):
        return Paired(unknown(f"needs {max(minimum, 1)} {of}; has {n}"), None)
    from scipy.special import bdtr

    differing = only_b + only_a
    p = min(1.0, 2 * float(bdtr(min(only_b, only_a), differing, 0.5))) if differing else 1.0
    # Bonett and Price's interval adds one win to each side.
    centre = (only_b - only_a) / (n + 2)
    spread = Z * math.sqrt(((differing + 2) / (n + 2) - centre**2) / (n + 2))
    return Paired(estimate((only_b - only_a) / n, max(-1, centre - spread), min(1, centre + spread), n), p)


def swap_test(differences: Sequence[float]) -> float:
    """The p-value of paired scores, against the spread that swapping the sides at random would give."""
    spread = math.hypot(*differences)
    return math.erfc(abs(math.fsum(differences)) / spread / math.sqrt(2)) if spread else 1.0
