"""Whether a judge is softer on its own model's bad work than neutral peers are."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auditor.core.estimates import Estimate, Z, estimate, unknown
from auditor.core.results.judges import AcceptRates, PreferenceFigures
from auditor.core.stats.outcomes import Floats
from auditor.core.stats.resampling import MIN_CLUSTERS
from auditor.core.stats.sequential import ONE_SIDED, widened

MIN_EACH = 30


class Judged(NamedTuple):
    """One bad output."""

    accepted: bool
    # The share of neutral peers that accepted it.
    peers: float
    trace: str


class _Group:
    def __init__(self, outputs: Sequence[Judged]) -> None:
        self.judge = np.array([output.accepted for output in outputs], dtype=float)
        self.peers = np.array([output.peers for output in outputs])
        traces, clusters = np.unique([output.trace for output in outputs], return_inverse=True)
        self._clusters = clusters if len(traces) >= MIN_CLUSTERS else np.arange(len(outputs))
        self.units = int(self._clusters.max()) + 1
        self.excess = float((self.judge - self.peers).mean())
        residuals = (self.judge - self.peers - self.excess) / len(outputs)
        self.variance = self._squares(residuals) * self.units / max(1, self.units - 1)

    def _squares(self, terms: Floats) -> float:
        return float((np.bincount(self._clusters, weights=terms) ** 2).sum())

    def log_odds(self) -> tuple[float, float] | None:
        """The log of how much more often the judge alone accepts than its peers alone, and its variance."""
        softer, harder = self.judge * (1 - self.peers), (1 - self.judge) * self.peers
        if not softer.any() or not harder.any():
            return None
        influence = softer / softer.sum() - harder / harder.sum()
        return math.log(softer.sum() / harder.sum()), self._squares(influence)

    def rates(self) -> AcceptRates:
        return {"n": len(self.judge), "judge": float(self.judge.mean()), "peers": float(self.peers.mean())}


def self_preference(
    own: Sequence[Judged], others: Sequence[Judged], minimum: int = MIN_EACH
) -> PreferenceFigures:
    if min(len(own), len(others)) < minimum:
        reason = (
            f"needs {minimum} labelled bad outputs of its own model and {minimum} of others, each also judged "
            f"by a peer of another family; has {len(own)} and {len(others)}"
        )
        return {"own": {"n": len(own)}, "others": {"n": len(others)}, "effect": unknown(reason)}
    mine, theirs = _Group(own), _Group(others)
    n = len(own) + len(others)
    effect, odds = _welch(mine, theirs, n), _odds(mine, theirs, n)
    return {
        "own": mine.rates(),
        "others": theirs.rates(),
        "effect": effect,
        "log_odds": odds,
        # A judge that is merely lenient shows an effect too, but not on the odds scale.
        "confirmed": _is_positive(effect) and (odds["value"] is None or _is_positive(odds)),
    }


def _is_positive(figure: Estimate) -> bool:
    return widened(figure, 2 * MIN_EACH, ONE_SIDED)[0] > 0


def _welch(own: _Group, others: _Group, n: int) -> Estimate:
    from scipy.special import stdtrit

    value, variance, spread = own.excess - others.excess, own.variance + others.variance, 0.0
    if variance > 0:
        freedom = 1 / sum((group.variance / variance) ** 2 / (group.units - 1) for group in (own, others))
        spread = float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
    return estimate(value, value - spread, value + spread, n)


def _odds(own: _Group, others: _Group, n: int) -> Estimate:
    mine, theirs = own.log_odds(), others.log_odds()
    if mine is None or theirs is None:
        return unknown("the judge and its peers do not differ in both directions, so the effect stands alone")
    value, spread = mine[0] - theirs[0], Z * math.sqrt(mine[1] + theirs[1])
    return estimate(value, value - spread, value + spread, n)
