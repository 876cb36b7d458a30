"""Bootstrap draws whose cost does not grow with the number of items.

Items are gathered into at most 1,000 units. A statistic is summed once a unit, and a replicate is a
weighted sum of those.
"""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from auditor.core.stats.outcomes import MISSING, WRONG, Codes, Floats, Outcomes

REPLICATES = 1000
MAX_UNITS = 1000
BUCKETS = 500
# Resampling fewer clusters than this understates the spread; with one there is none at all.
MIN_CLUSTERS = 20

_SEED = 0


class Resample(NamedTuple):
    # The rows that each unit stands for.
    units: list[Codes]
    # Replicates × units: how often each was drawn.
    weights: Floats


def fixed_random() -> np.random.Generator:
    """The same data must always give the same interval."""
    return np.random.default_rng(_SEED)


def resample_items(outcomes: Outcomes, random: np.random.Generator) -> Resample:
    # The first rows usually settle that there are too many patterns, which saves sorting them all.
    if len(_patterns(outcomes[: 10 * MAX_UNITS])[0]) <= MAX_UNITS:
        examples, counts = _patterns(outcomes)
        if len(examples) <= MAX_UNITS:
            return _draw(list(examples[:, None]), counts, random)
    return resample_clusters(np.arange(len(outcomes)), random)


def resample_clusters(clusters: Codes, random: np.random.Generator) -> Resample:
    """Draw whole clusters. `clusters` numbers them from 0, without gaps."""
    count = int(clusters.max()) + 1
    unit = clusters if count <= MAX_UNITS else (random.permutation(count) % BUCKETS)[clusters]
    units = np.split(np.argsort(unit, kind="stable"), np.cumsum(np.bincount(unit))[:-1])
    return _draw(list(units), np.ones(len(units), dtype=np.int64), random)


def limits_of(
    statistic: Callable[..., Floats], columns: Sequence[Floats], clusters: Codes | None = None
) -> tuple[float, float]:
    """Percentile limits of a statistic of the columns' means. Few clusters never make them narrower."""
    random = fixed_random()
    groupings = [] if clusters is None else [clusters]
    if clusters is None or clusters.max() + 1 < MIN_CLUSTERS:
        groupings.append(np.arange(len(columns[0])))
    limits = []
    for grouping in groupings:
        units, weights = resample_clusters(grouping, random)
        sums = np.array([[len(rows), *(column[rows].sum() for column in columns)] for rows in units])
        sizes, *totals = (weights @ sums).T
        limits += list(np.percentile(statistic(*(total / sizes for total in totals)), [2.5, 97.5]))
    return float(min(limits)), float(max(limits))


def mean_limits(values: Floats, clusters: Codes | None = None) -> tuple[float, float]:
    return limits_of(lambda mean: mean, [values], clusters)


def _patterns(outcomes: Outcomes) -> tuple[Codes, Codes]:
    """One row for each distinct pattern, and how often the pattern occurs."""
    bits = np.hstack([np.packbits(outcomes == outcome, axis=1) for outcome in (WRONG, MISSING)])
    rows = np.ascontiguousarray(bits).view(f"V{bits.shape[1]}").ravel()
    _, examples, counts = np.unique(rows, return_index=True, return_counts=True)
    return examples, counts


def _draw(units: list[Codes], counts: Codes, random: np.random.Generator) -> Resample:
    weights, random.bit_generator.state = _weights(
        json.dumps(random.bit_generator.state), tuple(counts.tolist())
    )
    return Resample(units, weights)


@lru_cache(maxsize=4)
def _weights(state: str, counts: tuple[int, ...]) -> tuple[Floats, Any]:
    """Several statistics of one table begin with the same draw, which takes longer than the rest of each."""
    random, total = fixed_random(), sum(counts)
    random.bit_generator.state = json.loads(state)
    weights = random.multinomial(total, np.array(counts) / total, REPLICATES).astype(np.float32)
    weights.flags.writeable = False
    return weights, random.bit_generator.state
