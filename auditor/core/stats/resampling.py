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
            return Resample(list(examples[:, None]), _draw(tuple(counts.tolist()), random))
    return resample_clusters(np.arange(len(outcomes)), random)


def resample_clusters(clusters: Codes, random: np.random.Generator) -> Resample:
    """Draw whole clusters. `clusters` numbers them from 0, without gaps."""
    unit = _units(clusters, random)
    units = np.split(np.argsort(unit, kind="stable"), np.cumsum(np.bincount(unit))[:-1])
    return Resample(list(units), _draw((1,) * len(units), random))


def _units(clusters: Codes, random: np.random.Generator) -> Codes:
    count = int(clusters.max()) + 1
    return clusters if count <= MAX_UNITS else (random.permutation(count) % BUCKETS)[clusters]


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
        unit = _units(grouping, random)
        sums = np.column_stack([np.bincount(unit, column) for column in (None, *columns)])
        sizes, *totals = (_draw((1,) * len(sums), random) @ sums).T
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


def _draw(counts: tuple[int, ...], random: np.random.Generator) -> Floats:
    weights, random.bit_generator.state = _weights(json.dumps(random.bit_generator.state), counts)
    return weights


@lru_cache(maxsize=4)
def _weights(state: str, counts: tuple[int, ...]) -> tuple[Floats, Any]:
    """Several statistics of one table begin with the same draw, which takes longer than the rest of each."""
    random, total = fixed_random(), sum(counts)
    random.bit_generator.state = json.loads(state)
    weights = random.multinomial(total, np.array(counts) / total, REPLICATES).astype(np.float32)
    weights.flags.writeable = False
    return weights, random.bit_generator.state
