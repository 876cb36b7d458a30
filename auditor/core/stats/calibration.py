"""Whether a judge is right as often as it says it is."""

from collections.abc import Sequence

import numpy as np

from auditor.core.estimates import proportion
from auditor.core.judges.flags import MIN_CONFIDENCES
from auditor.core.results.judges import Calibration
from auditor.core.stats.outcomes import Codes, Floats
from auditor.core.stats.resampling import REPLICATES, fixed_random

BINS = 10
# The simulation draws once for each slice of a bin and not for each verdict, so its cost is fixed.
_SLICES = 10


def calibration(
    confidences: Sequence[float], correct: Sequence[bool], minimum: int = MIN_CONFIDENCES
) -> Calibration:
    n = len(confidences)
    if n < minimum:
        return {
            "n": n,
            "ece": None,
            "reason": f"needs {minimum} labelled verdicts with a confidence; has {n}",
        }
    stated, right = np.array(confidences, dtype=float), np.array(correct, dtype=float)
    # Without the nudge, 0.29 × 100 falls into the slice below.
    slices = np.minimum((stated * BINS * _SLICES + 1e-9).astype(int), BINS * _SLICES - 1)
    sizes, claimed, hits = (np.bincount(slices // _SLICES, weights) for weights in (None, stated, right))
    return {
        "n": n,
        "brier": float(((stated - right) ** 2).mean()),
        "ece": float(np.abs(hits - claimed).sum() / n),
        "noise_floor": _noise_floor(stated, slices),
        "confidence": float(stated.mean()),
        "accuracy": proportion(int(right.sum()), n),
        "bins": [
            {"confidence": float(total / size), "accuracy": proportion(int(hit), int(size))}
            for size, total, hit in zip(sizes, claimed, hits, strict=True)
            if size
        ],
    }


def _noise_floor(stated: Floats, slices: Codes) -> float:
    """The 95th percentile of the error that a perfectly calibrated judge would show."""
    sizes, claimed = (np.bincount(slices, weights, BINS * _SLICES) for weights in (None, stated))
    chances = np.clip(claimed / np.maximum(sizes, 1), 0, 1)
    gaps = fixed_random().binomial(sizes, chances, (REPLICATES, len(sizes))) - claimed
    errors = np.abs(gaps.reshape(REPLICATES, BINS, _SLICES).sum(axis=2)).sum(axis=1)
    return float(np.quantile(errors, 0.95) / len(stated))
