"""The error rates of a candidate and of the live decision on the same items, and their differences.

Items are split by what the two sides said, and the labels tell what each part holds. With every item labelled
this is the paired comparison. It stays right when failures, or disagreements, are labelled more often.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from auditor.core.columns import Array
from auditor.core.results.trials import RateName
from auditor.core.stats.outcomes import MISSING, Codes

# In place of a candidate's answer. MISSING is a call that gave none.
NOT_ASKED = -2
# The last of the candidate's three places in a `Tally`.
_SILENT = 2
_DRAWS = 2000


class Layout(NamedTuple):
    """What each cell of a tally means. The arrays are indexed as its `labels` are."""

    # Each error rate, with the cells that it is a share of.
    rates: dict[RateName, Array]
    live_wrong: Array
    candidate_wrong: Array
    possible: Array
    # By what the two sides said.
    differ: Array


def _pass_or_fail() -> Layout:
    live, candidate, good = np.indices((2, 3, 2))
    rates: dict[RateName, Array] = {"false_accepts": good == 0, "false_rejects": good == 1}
    return Layout(rates, live != good, candidate != good, good >= 0, (candidate == 1 - live)[..., 0])


def _classes() -> Layout:
    """The candidate agrees, differs or is silent. The truth is with the live side, with it alone or with neither."""
    _, differs, truth = np.indices((1, 3, 3))
    possible = (truth != 1) | (differs == 1)
    return Layout({"errors": possible}, truth != 0, truth != differs, possible, differs[..., 0] == 1)


PASS_OR_FAIL, CLASSES = _pass_or_fail(), _classes()


class Drawn(NamedTuple):
    value: float
    low: float
    high: float
    # How many standard deviations it lies above zero.
    z: float


class Rate(NamedTuple):
    """On the items that both answered. `at_worst` is the difference with each missing answer taken as wrong."""

    labels: int
    live: Drawn
    candidate: Drawn
    difference: Drawn
    at_worst: Drawn


@dataclass(frozen=True, eq=False)
class Tally:
    layout: Layout
    # Every item that the live side decided, by its answer.
    decided: Array
    # Those that the candidate was asked about, by both answers.
    asked: Array
    # The labelled ones among them, by both answers and the truth.
    labels: Array

    @classmethod
    def of(cls, live: Codes, candidate: Codes, truth: Codes, *, is_gate: bool) -> "Tally":
        """A code for each item. At a gate 0 is a fail and 1 a pass."""
        layout = PASS_OR_FAIL if is_gate else CLASSES
        is_asked, is_labelled = candidate != NOT_ASKED, truth != MISSING
        said = candidate if is_gate else candidate != live
        said = np.where(candidate == MISSING, _SILENT, said)
        if not is_gate:
            live, truth = np.zeros_like(live), np.select([truth == live, truth == candidate], [0, 1], 2)
        shape = layout.possible.shape
        cells = live.astype(np.int64) * shape[1] + said
        labelled = (cells * shape[2] + truth)[is_asked & is_labelled]
        return cls(
            layout,
            np.bincount(live, minlength=shape[0]),
            np.bincount(cells[is_asked], minlength=shape[0] * shape[1]).reshape(shape[:2]),
            np.bincount(labelled, minlength=layout.possible.size).reshape(shape),
        )

    @property
    def unanswered(self) -> int:
        return int(self.asked[:, _SILENT].sum())

    @property
    def labelled(self) -> Array:
        labelled: Array = self.labels.sum(axis=2)
        return labelled

    @property
    def unlabelled_disagreements(self) -> Array:
        left: Array = (self.asked - self.labelled) * self.layout.differ
        return left

    def with_labels(self, more: Array) -> "Tally":
        """Had so many more items been labelled, by both answers, and turned out like those so far."""
        labels = self.labels + more[..., None] * self._truths
        asked = np.maximum(self.asked, labels.sum(axis=2))
        return replace(self, decided=np.maximum(self.decided, asked.sum(axis=1)), asked=asked, labels=labels)

    @cached_property
    def shares(self) -> Array:
        """Of all items, by both answers."""
        shares: Array = _shares(self.decided)[:, None] * _shares(self.asked)
        return shares

    @cached_property
    def _truths(self) -> Array:
        return _shares(np.where(self.labelled[..., None] > 0, self.labels, self.layout.possible))

    @cached_property
    def _masses(self) -> Array:
        """The share of all items in each cell: the estimate first, then seeded draws under Jeffreys' prior."""
        dice = np.random.default_rng(0)

        def drawn(counts: Array, possible: Array) -> Array:
            return _shares(dice.gamma(np.where(possible, counts + 0.5, 0), size=(_DRAWS, *counts.shape)))

        answers = (self.asked > 0) | (np.arange(3) != _SILENT)
        draws = (
            drawn(self.decided, self.decided > 0)[..., None, None]
            * drawn(self.asked, answers)[..., None]
            * drawn(self.labels, self.layout.possible)
        )
        return np.concatenate([[self.shares[..., None] * self._truths], draws])

    def _mass(self, cells: Array) -> Array:
        mass: Array = self._masses[:, cells].sum(axis=1)
        return mass

    def _rate(self, wrong: Array, among: Array) -> Array:
        rate: Array = self._mass(wrong & among) / np.maximum(self._mass(among), 1e-12)
        return rate

    def _both(self, among: Array) -> tuple[Array, Array]:
        return self._rate(self.layout.live_wrong, among), self._rate(self.layout.candidate_wrong, among)

    @cached_property
    def _answered(self) -> dict[RateName, Array]:
        answered = (np.arange(3) != _SILENT)[:, None]
        return {name: cells & answered for name, cells in self.layout.rates.items()}

    @cached_property
    def rates(self) -> dict[RateName, Rate]:
        rates = {}
        for name, among in self._answered.items():
            (live, candidate), (whole, worst) = self._both(among), self._both(self.layout.rates[name])
            figures = map(_summed_up, (live, candidate, candidate - live, worst - whole))
            rates[name] = Rate(round(self.labels[among].sum()), *figures)
        return rates

    def cost(self, false_accept_cost: float | None, *, at_worst: bool = False) -> Drawn:
        """How much more the candidate's errors cost. Without a price, each error rate weighs the same."""
        total = np.zeros(_DRAWS + 1)
        for name, among in (self.layout.rates if at_worst else self._answered).items():
            live, candidate = self._both(among)
            price = false_accept_cost if name == "false_accepts" else 1
            total += (candidate - live) * (self._mass(among) * price if false_accept_cost and price else 1)
        return _summed_up(total)


def _shares(counts: Array) -> Array:
    shares: Array = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-300)
    return shares


def _summed_up(figures: Array) -> Drawn:
    value, draws = float(figures[0]), figures[1:]
    low, high = np.percentile(draws, [2.5, 97.5]).tolist()
    return Drawn(value, min(low, value), max(high, value), float(draws.mean() / max(draws.std(), 1e-12)))
