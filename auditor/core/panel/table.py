"""A panel's votes as arrays, at about a byte a vote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from auditor.core.config import MAJORITY
from auditor.core.decision.combining import FAILED, PASSED, Combining, combining_of
from auditor.core.decision.sample import Sample
from auditor.core.identity import Identity
from auditor.core.stats.outcomes import MISSING, Codes, Mask, Outcomes, grade
from auditor.core.stats.phi import PairCounts, pair_counts
from auditor.core.words import FAIL, PASS


@dataclass(frozen=True)
class Judge:
    name: str
    # The most used first.
    models: tuple[Identity, ...] = ()
    # Calls that erred or gave no answer.
    missing: int = 0
    # Calls that gave only a score, with no threshold to read it by.
    only_scored: int = 0

    @property
    def family(self) -> str | None:
        return self.models[0].family if self.models else None


@dataclass(frozen=True, eq=False)
class Table:
    """`answers` (items × judges) and `truth` hold places in `classes`, or MISSING."""

    judges: Sequence[Judge]
    classes: Sequence[str]
    answers: Codes
    truth: Codes
    # When each row's last verdict was given.
    times: Codes | None = None
    # Each row's place in `traces`. Without it, every item stands alone.
    trace_codes: Codes | None = None
    traces: Sequence[str] = ()
    # Labels that do not say how their items were chosen.
    unmarked_labels: int = 0
    # Labels that were left out of `truth`.
    picked_labels: int = 0
    # What the rows are called. With several criteria, an item has a row for each.
    rows_are: str = "items"
    # The judges answer different questions, so that a row's answers are no votes.
    apart: bool = False
    # The point's declared `combine`.
    combine: str | None = None
    false_accept_cost: float | None = None
    # Items × judges: asked, but gave no usable answer. Without it, a missing answer was never asked for.
    erred: Mask | None = None
    # The rows whose item was also judged at an earlier attempt, and at a later one.
    retried: Mask | None = None
    superseded: Mask | None = None

    @cached_property
    def passes_and_fails(self) -> bool:
        """Some judge passes and fails work, as opposed to giving classes or grades."""
        return bool((self.votes != MISSING).any())

    @cached_property
    def votes(self) -> Codes:
        """`answers` as PASSED, FAILED or MISSING. A third class, such as `partial`, is no pass."""
        votes = np.empty(self.answers.shape, np.int8, order="F")
        for column, answers in enumerate(self.answers.T):
            votes[:, column] = self._as_passes(answers)
        return votes

    @cached_property
    def good(self) -> Codes:
        """`truth` in the same way."""
        return self._as_passes(self.truth)

    def _as_passes(self, codes: Codes) -> Codes:
        """All MISSING unless at least half of them are a pass or a fail."""
        plain = sum(
            np.count_nonzero(codes == at) for at, name in enumerate(self.classes) if name in (PASS, FAIL)
        )
        if 2 * plain < np.count_nonzero(codes != MISSING):
            return np.full(len(codes), MISSING, np.int8)
        return np.array([*(PASSED if name == PASS else FAILED for name in self.classes), MISSING], np.int8)[
            codes
        ]

    @cached_property
    def sample(self) -> Sample:
        return Sample(self)

    @property
    def comparable(self) -> "Table":
        """For figures that compare the judges: itself, or with no labels where those would mislead."""
        if not self.sample.withheld:
            return self
        return replace(self, truth=blank_codes(self.truth.shape, len(self.classes)))

    @cached_property
    def combining(self) -> Combining:
        if self.passes_and_fails:
            return combining_of(self.votes, self.good, self.combine, self.erred)
        if self.combine:
            return Combining(self.combine, "declared")
        return Combining(MAJORITY, "assumed" if len(self.judges) > 1 else "observed")

    @cached_property
    def labelled(self) -> Codes:
        """The rows that have a truth and at least one answer."""
        return np.flatnonzero((self.truth != MISSING) & (self.answers != MISSING).any(axis=1))

    @cached_property
    def outcomes(self) -> Outcomes:
        """Of the labelled rows."""
        return grade(self.answers[self.labelled], self.truth[self.labelled])

    @cached_property
    def counts(self) -> PairCounts:
        return pair_counts(self.outcomes)

    @property
    def shared_traces(self) -> Codes | None:
        """`trace_codes`, or None when each row has a trace of its own."""
        return self.trace_codes if len(self.traces) < len(self.answers) else None

    @cached_property
    def clusters(self) -> Codes | None:
        """The labelled rows' traces, numbered from 0. None when no trace holds several of them."""
        if self.trace_codes is None:
            return None
        traces, clusters = np.unique(self.trace_codes[self.labelled], return_inverse=True)
        return clusters if len(traces) < len(clusters) else None


def blank_codes(shape: tuple[int, ...], classes: int) -> Codes:
    """All MISSING, in the smallest type that can tell so many classes apart."""
    return np.full(shape, MISSING, dtype=np.min_scalar_type(-classes - 1))
