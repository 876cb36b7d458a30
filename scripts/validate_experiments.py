"""Measures how often an experiment ever names a winner, when it is looked at again after every batch.

Usage: python -m scripts.validate_experiments [--runs N]
"""

import argparse
import math
from typing import Any

import numpy as np

from auditor.core.estimates import estimate
from auditor.core.experiments.winners import conclude
from auditor.core.stats.paired import MIN_PAIRS, Paired, paired_test, swap_test

BATCH = 10


def _test(differences: np.ndarray, *, scored: bool) -> Paired:
    n = len(differences)
    if not scored:
        return paired_test(int((differences > 0).sum()), int((differences < 0).sum()), n)
    # The bootstrap interval decides nothing, and would take nearly all of the time.
    return Paired(estimate(differences.mean(), -math.inf, math.inf, n), swap_test(differences.tolist()))


def _comparison(test: Paired) -> Any:
    return {
        "baseline": "control",
        "arm": "variant",
        "winner": None,
        "pairs": test.effect["n"],
        "identical_share": {"value": 0},
        "missing": {"p": None, "unbalanced": False},
        "measures": [{"effect": test.effect, "p": test.p}],
    }


def ever_wins(seed: int, *, arms: int, cases: int, gain: float = 0, scored: bool = False) -> bool:
    """Cases differ in difficulty. Every arm but the baseline is better by `gain`."""
    random = np.random.default_rng(seed)
    quality = random.uniform(0.2, 0.8, cases) + gain * (np.arange(arms) > 0)[:, None]
    results = random.normal(quality, 0.2) if scored else 1.0 * (random.random(quality.shape) < quality)
    differences = results[1:] - results[0]
    for n in range(MIN_PAIRS, cases + 1, BATCH):
        comparisons = [_comparison(_test(own[:n], scored=scored)) for own in differences]
        conclude(comparisons, canary_failed=False)
        if any(one["winner"] for one in comparisons):
            return True
    return False


WORLDS: list[dict[str, Any]] = [
    {"arms": 2, "cases": 2000},
    {"arms": 6, "cases": 2000},
    {"arms": 2, "cases": 2000, "scored": True},
    {"arms": 6, "cases": 1000, "scored": True},
    {"arms": 2, "cases": 100, "gain": 0.2},
    {"arms": 2, "cases": 300, "gain": 0.2},
    {"arms": 2, "cases": 1000, "gain": 0.1},
    {"arms": 2, "cases": 500, "gain": 0.05, "scored": True},
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    runs = parser.parse_args().runs
    for world in WORLDS:
        print(f"{world}: {sum(ever_wins(seed, **world) for seed in range(runs))} of {runs}", flush=True)
