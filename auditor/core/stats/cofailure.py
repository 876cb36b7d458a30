"""Tests whether judges fail together more often than their error rates explain.

The statistic counts the pairs of judges that are wrong on the same item. Errors are shuffled within each
truth class, since judges that merely find the same class hard are still independent.
"""

import math
from functools import lru_cache

import numpy as np

from auditor.core.results.panel import Cofailure
from auditor.core.stats.outcomes import Codes, Floats, Mask
from auditor.core.stats.resampling import fixed_random

MIN_ITEMS = 30
SHUFFLES = 1999
# About a second's work. It takes dozens of judges or of classes to need more, and the statistic is then
# a sum of so many terms that its first three moments describe it well.
MAX_DRAWS = 4000


def cofailure(wrong: Mask, truth: Codes) -> Cofailure:
    """`wrong` is items × judges, over the items that every judge answered."""
    reason = shortfall(wrong)
    return _untested(reason) if reason else shuffle_test(wrong, truth)


def shortfall(wrong: Mask) -> str | None:
    items, judges = wrong.shape
    erring = int(wrong.any(axis=0).sum())
    if judges < 2:
        return f"needs 2 judges; has {judges}"
    if items < MIN_ITEMS:
        return f"needs {MIN_ITEMS} labelled items that every judge answered; has {items}"
    if erring < 2:
        return f"too few failures: needs 2 judges that erred; has {erring}"
    return None


def shuffle_test(wrong: Mask, truth: Codes, max_draws: int = MAX_DRAWS) -> Cofailure:
    failing = wrong.sum(axis=1)
    observed = int((failing * (failing - 1) // 2).sum())
    _, classes, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    errors = np.column_stack([np.bincount(classes[own], minlength=len(sizes)) for own in wrong.T])
    by_class = _pair_sums(errors) / sizes
    expected = float(by_class.sum())
    # No shuffle changes a class in which fewer than two judges have both errors and successes.
    varying = np.count_nonzero((errors > 0) & (errors < sizes[:, None]), axis=1) >= 2
    fixed = round(float(by_class[~varying].sum()))
    errors, sizes = errors[varying], sizes[varying]
    if exact := _draws_needed(errors, sizes) <= max_draws:
        shuffled = fixed + _shuffles(tuple(map(tuple, errors.tolist())), tuple(sizes.tolist()))
    else:
        shuffled = np.rint(expected + _matched_deviations(errors, sizes, fixed_random()))
    return {
        "observed": observed,
        "expected": expected,
        "p": (1 + int((shuffled >= observed).sum())) / (SHUFFLES + 1),
        "n": len(wrong),
        "judges": wrong.shape[1],
        "method": "shuffle" if exact else "moments",
    }


def _untested(reason: str) -> Cofailure:
    return {"observed": None, "expected": None, "p": None, "reason": reason}


def _pair_sums(values: Floats | Codes) -> Floats:
    """For each row, the sum of products over its pairs."""
    return np.asarray((values.sum(axis=1) ** 2 - (values**2).sum(axis=1)) / 2)


def _draws_needed(errors: Codes, sizes: Codes) -> float:
    """Roughly: a draw for each judge and for each number of failures that an item is likely to have."""
    rates = errors / sizes[:, None]
    judges = np.count_nonzero(errors, axis=1)
    levels = np.minimum(judges / 2, 2 + 6 * np.sqrt((rates * (1 - rates)).sum(axis=1)))
    return float(judges @ levels)


@lru_cache(maxsize=64)
def _shuffles(errors: tuple[tuple[int, ...], ...], sizes: tuple[int, ...]) -> Floats:
    """They change only with the labelled items, and most analyses come after unlabelled ones."""
    random, pairs = fixed_random(), np.zeros(SHUFFLES)
    for own, size in zip(errors, sizes, strict=True):
        pairs += _shuffled_pairs(np.array(own), size, random)
    return pairs


def _shuffled_pairs(errors: Codes, items: int, random: np.random.Generator) -> Codes:
    """Deal out each judge's errors in turn, tracking only how many items have failed how often."""
    errors = errors[errors > 0]
    levels = np.zeros((len(errors) + 1, SHUFFLES), dtype=np.int64)
    levels[0] = items
    for count in errors:
        to_deal, others = np.full(SHUFFLES, count), np.full(SHUFFLES, items)
        # From the top down, so that an item that has just moved up is not dealt to again.
        for level in np.flatnonzero(levels.any(axis=1))[::-1]:
            others -= levels[level]
            dealt = random.hypergeometric(levels[level], others, to_deal)
            to_deal -= dealt
            levels[level] -= dealt
            levels[level + 1] += dealt
    failures = np.arange(len(levels))
    return failures * (failures - 1) // 2 @ levels


def _matched_deviations(errors: Codes, sizes: Codes, random: np.random.Generator) -> Floats:
    """Draws from the centred gamma distribution with the exact variance and skew of the shuffles.

    Each pair's overlap is hypergeometric. Any two overlaps are independent, so the variances add; the third
    moment also has a term for each triangle of judges.
    """
    n = sizes.astype(np.float64)
    rates = errors / n[:, None]
    spreads = rates * (1 - rates)
    scale = n**2 / (n - 1)
    variance = float(scale @ _pair_sums(spreads))
    sums, squares, cubes = ((spreads**power).sum(axis=1) for power in (1, 2, 3))
    of_pairs = scale * n / np.maximum(n - 2, 1) @ _pair_sums(spreads * (1 - 2 * rates))
    of_triangles = scale * n / (n - 1) @ (sums**3 - 3 * sums * squares + 2 * cubes)
    skew = float(of_pairs + of_triangles) / variance**1.5
    shape = 4 / max(abs(skew), 1e-3) ** 2
    return (random.gamma(shape, size=SHUFFLES) - shape) * math.copysign(math.sqrt(variance / shape), skew)
