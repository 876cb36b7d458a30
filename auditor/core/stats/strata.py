"""Error rates from labels that need only be random within each stratum of what the judges said.

Stratum h holds a share W of the items, and a share p of its labels are good. Every figure is a ratio of sums
of W·p and W·(1 − p), and its limits come from draws of both with Jeffreys' prior.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, bdtrc

from auditor.core.estimates import Estimate, estimate
from auditor.core.stats import sequential
from auditor.core.stats.outcomes import MISSING, Codes, Floats
from auditor.core.stats.resampling import REPLICATES, fixed_random

MIN_LABELS = 10
# Labelling is uneven when a stratum's rate is off by this factor, at a level that allows for repeated looks.
_UNEVEN, _UNEVEN_ALPHA = 1.25, 0.001
_MERGE_ALPHA = 0.01
# A stratum with less of its side than this cannot move the result much, and may go without labels.
_SLIGHT = 0.05


@dataclass
class Stratum:
    accepted: bool
    items: int = 0
    labels: int = 0
    good: int = 0

    @property
    def lacks(self) -> int:
        return max(0, min(MIN_LABELS, self.items) - self.labels)


class Share(NamedTuple):
    value: float
    draws: Floats

    def estimate(self, n: int) -> Estimate:
        low, high = np.percentile(self.draws, [2.5, 97.5])
        return estimate(self.value, min(low, self.value), max(high, self.value), n)

    def lasting_limits(self) -> tuple[float, float]:
        """Valid under repeated looks: those of a plain sample that is as precise as the draws."""
        mean = float(self.draws.mean())
        n = mean * (1 - mean) / float(self.draws.var()) - 1
        low = sequential.limits(n * min(mean, self.value), n)[0]
        high = sequential.limits(n * max(mean, self.value), n)[1]
        # Draws that are far from a plain sample's in shape have a longer tail.
        return min(low, float(self.draws.min())), max(high, float(self.draws.max()))


class Rates:
    """`codes` numbers each item's stratum so that neighbours are alike. `good` is 1, 0 or MISSING.

    `traces` numbers the items that belong together, and `item_effect` is their design effect on W.
    """

    def __init__(
        self,
        codes: Codes,
        accepted: Codes,
        good: Codes,
        traces: Codes | None = None,
        item_effect: float = 1.0,
    ) -> None:
        width = int(codes.max(initial=0)) + 1
        cells = accepted.astype(np.intp) * width + codes
        counts = np.bincount(3 * cells + good + 1, minlength=6 * width).reshape(2, width, 3)
        self.strata = [one for side in (0, 1) for one in _merged(bool(side), counts[side])]
        self.good_labels, self.bad_labels = int(counts[..., 2].sum()), int(counts[..., 1].sum())
        effect = 1.0 if traces is None else _label_effect(cells, good, traces, counts)

        items, labels, hits = np.array([(one.items, one.labels, one.good) for one in self.strata], float).T
        random, shape = fixed_random(), (REPLICATES, len(self.strata))
        # The first row is the estimate, and the others are draws.
        sizes = np.vstack([items, random.gamma(items / item_effect + 0.5, size=shape)])
        drawn = random.beta(hits / effect + 0.5, (labels - hits) / effect + 0.5, shape)
        shares = np.vstack([np.where(labels > 0, hits / np.maximum(labels, 1), 0.5), drawn])
        sides = np.array([(one.accepted, not one.accepted) for one in self.strata], float)
        self._good_passed, self._good_failed = ((sizes * shares) @ sides).T
        self._bad_passed, self._bad_failed = ((sizes * (1 - shares)) @ sides).T

    def side(self, accepted: bool) -> Stratum:
        own = [(one.items, one.labels, one.good) for one in self.strata if one.accepted == accepted]
        return Stratum(accepted, *map(sum, zip(*own, strict=True)))

    def lacks(self, accepted: bool) -> int:
        """The labels that one side of the decision still needs."""
        whole = self.side(accepted)
        large = (one for one in self.strata if one.accepted == accepted and one.items > _SLIGHT * whole.items)
        return max(whole.lacks, sum(one.lacks for one in large))

    @property
    def true_pass_rate(self) -> Share:
        return _share(self._good_passed + self._good_failed, self._bad_passed + self._bad_failed)

    @property
    def false_accepts(self) -> Share:
        return _share(self._bad_passed, self._bad_failed)

    @property
    def false_rejects(self) -> Share:
        return _share(self._good_failed, self._good_passed)

    @property
    def precision(self) -> Share:
        return _share(self._good_passed, self._bad_passed)

    @property
    def accuracy(self) -> Share:
        return _share(self._good_passed + self._bad_failed, self._good_failed + self._bad_passed)

    @property
    def balanced_accuracy(self) -> Share:
        one, other = self.false_accepts, self.false_rejects
        return Share(1 - (one.value + other.value) / 2, 1 - (one.draws + other.draws) / 2)


def _share(part: Floats, rest: Floats) -> Share:
    whole = part + rest
    ratios = np.divide(part, whole, out=np.zeros_like(whole), where=whole > 0)
    return Share(float(ratios[0]), ratios[1:])


def _merged(accepted: bool, counts: Codes) -> list[Stratum]:
    """Thin neighbours become one, unless they were labelled at different rates. An empty side stays."""
    strata: list[Stratum] = []
    for unlabelled, bad, good in counts[counts.any(axis=1)].tolist():
        new = Stratum(accepted, unlabelled + bad + good, bad + good, good)
        if strata and _may_merge(last := strata[-1], new):
            last.items, last.labels, last.good = (
                last.items + new.items,
                last.labels + new.labels,
                last.good + good,
            )
        else:
            strata.append(new)
    return strata or [Stratum(accepted)]


def _may_merge(one: Stratum, other: Stratum) -> bool:
    if min(one.labels, other.labels) >= MIN_LABELS:
        return False
    return not is_uneven(
        np.array([one.items, other.items]), np.array([one.labels, other.labels]), alpha=_MERGE_ALPHA
    )


def is_uneven(items: Codes, labels: Codes, tests: int = 1, alpha: float = _UNEVEN_ALPHA) -> bool:
    """Whether being labelled depends on the stratum, both significantly and enough to matter."""
    items, labels = items[items > 0], labels[items > 0]
    total, given = int(items.sum()), int(labels.sum())
    if len(items) < 2 or given in (0, total):
        return False
    # The binomial is closest to the exact law for whichever is rarer, having a label or having none.
    rare = labels if 2 * given < total else items - labels
    tails = np.minimum(bdtr(rare, rare.sum(), items / total), bdtrc(rare - 1, rare.sum(), items / total))
    own, rest = labels / items, (given - labels) / (total - items)
    matters = (own > _UNEVEN * rest) | (rest > _UNEVEN * own)
    return bool((matters & (2 * tails * tests * (1 if len(items) == 2 else len(items)) < alpha)).any())


def _label_effect(cells: Codes, good: Codes, traces: Codes, counts: Codes) -> float:
    """How much less the labels are worth because those of one trace resemble each other.

    The largest of the design effects on the passed side, on the failed side and on both together.
    """
    rows = np.flatnonzero(good != MISSING)
    names, own = np.unique(traces[rows], return_inverse=True)
    if not 1 < len(names) < len(rows):
        return 1.0
    flat, cells = counts.reshape(-1, 3), cells[rows]
    labels = flat[:, 1:].sum(axis=1)[cells]
    residuals = (good[rows] - flat[cells, 2] / labels) * flat.sum(axis=1)[cells] / labels
    passed = cells >= counts.shape[1]
    effects = [
        float(np.square(np.bincount(own, part)).sum() / (part @ part))
        for part in (residuals, residuals * passed, residuals * ~passed)
        if part.any()
    ]
    # Where nothing varied, nothing shows that a trace is worth more than one label.
    return max(1.0, max(effects, default=len(rows) / len(names)) * len(names) / (len(names) - 1))
