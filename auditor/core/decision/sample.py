"""Which items have labels, and so what the labels can measure."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from auditor.core.config import CASCADE
from auditor.core.decision.combining import FAILED, PASSED, count, decide
from auditor.core.estimates import Estimate, unknown
from auditor.core.results.decision import Labelling
from auditor.core.stats.accuracy import among, design_effect, share
from auditor.core.stats.outcomes import MISSING, Codes, Mask
from auditor.core.stats.strata import MIN_LABELS, Rates, is_uneven

if TYPE_CHECKING:
    from auditor.core.panel.table import Table

UNEVEN = "the labels are no random sample, since having one depends on what the judges said"
LAST_ATTEMPTS = (
    "the labels are all on the last attempts of loops, so they describe the accepted work and not the judge; "
    "label some earlier attempts"
)
NO_COMMON_SAMPLE = (
    "a later stage sees only what the earlier ones passed; correlation needs a sample that every stage saw"
)
TILTS = {"even": None, "uneven": UNEVEN, "last-attempts": LAST_ATTEMPTS}
# With more, the answers are free text rather than classes that someone might choose items by.
_MAX_CLASSES = 20


class Sample:
    def __init__(self, table: "Table") -> None:
        self._table, self._traces = table, table.shared_traces
        self._has_label = table.truth != MISSING

    @cached_property
    def decisions(self) -> Codes:
        return decide(self._table.votes, self._table.combining.combine, self._table.erred)

    @cached_property
    def strata(self) -> Codes:
        """The stage that an item reached, or else the share of its judges that passed it."""
        votes, stages = self._table.votes, self._table.combining.stages
        if stages:
            reached = np.full(len(votes), len(stages), np.int16)
            for stage, column in reversed(list(enumerate(stages))):
                reached[votes[:, column] == FAILED] = stage
            return reached
        passes = count(votes == PASSED).astype(np.int32)
        shares: Codes = passes * votes.shape[1] // np.maximum(count(votes != MISSING), 1)
        return shares

    @cached_property
    def first_attempts_only(self) -> bool:
        """Repaired work is unlike first drafts, so labels on the one say nothing of the other."""
        return self._passed_over(self._table.retried) and not self._passed_over(self._table.superseded)

    def _passed_over(self, rows: Mask | None) -> bool:
        if rows is None or not rows.any():
            return False
        return bool(self._has_label[rows].sum() < MIN_LABELS) and self._depends_on(rows, less=True)

    def _depends_on(self, rows: Mask, *, less: bool = False) -> bool:
        items, labels = np.bincount(rows, minlength=2), np.bincount(rows[self._has_label], minlength=2)
        return is_uneven(items, labels) and not (less and labels[1] * items[0] > labels[0] * items[1])

    @cached_property
    def scope(self) -> Mask:
        """The rows that the labels can speak for."""
        retried = self._table.retried
        return ~retried if retried is not None and self.first_attempts_only else np.ones_like(self._has_label)

    @cached_property
    def _attempt_matters(self) -> Mask | None:
        """The kind of attempt that is labelled at a rate of its own."""
        kinds = () if self.first_attempts_only else (self._table.superseded, self._table.retried)
        return next((rows for rows in kinds if rows is not None and self._depends_on(rows)), None)

    @cached_property
    def labelling(self) -> Labelling:
        table = self._table
        if not self._has_label.any() or self._has_label.all():
            return "even"
        if (
            table.passes_and_fails
            and self._passed_over(table.superseded)
            and not self._explained_by_failing()
        ):
            return "last-attempts"
        splits = list(table.votes.T if table.passes_and_fails else table.answers.T)
        if len(table.classes) > _MAX_CLASSES:
            splits = []
        if len(table.judges) > 1 and not table.apart:
            splits += [self.strata, self.decisions] if table.passes_and_fails else [self._disagreed()]
        is_tilted = any(self._is_tilted(codes, len(splits)) for codes in splits)
        return "uneven" if is_tilted or self._attempt_matters is not None else "even"

    def _explained_by_failing(self) -> bool:
        """Hardly any failed item has a label, last attempt or not. That is a want of labels on failures."""
        assert self._table.superseded is not None
        last = (self.decisions == FAILED) & ~self._table.superseded
        return bool(last.sum() >= MIN_LABELS and not self._has_label[last].any())

    def _disagreed(self) -> Codes:
        answers = self._table.answers
        differs = (answers != answers.max(axis=1, keepdims=True)) & (answers != MISSING)
        return np.where((answers != MISSING).any(axis=1), differs.any(axis=1), MISSING)

    def _is_tilted(self, codes: Codes, tests: int) -> bool:
        codes = np.where(self.scope, codes, MISSING) + 1
        items = np.bincount(codes)
        return is_uneven(items[1:], np.bincount(codes[self._has_label], minlength=len(items))[1:], tests)

    @property
    def tilt(self) -> str | None:
        """Why plain shares of the labelled items would mislead."""
        return TILTS[self.labelling]

    @property
    def withheld(self) -> str | None:
        """Why figures that compare the judges, such as φ and the vote's accuracy, would mislead."""
        return NO_COMMON_SAMPLE if self.lacks_common_sample else self.tilt

    @cached_property
    def lacks_common_sample(self) -> bool:
        table = self._table
        if table.combining.combine != CASCADE or len(stages := list(table.combining.stages)) < 2:
            return False
        seen_by_all = (table.votes[:, stages] != MISSING).all(axis=1)
        items = np.bincount(self.strata)
        return is_uneven(items, np.bincount(self.strata[seen_by_all], minlength=len(items)))

    @cached_property
    def _item_effect(self) -> float:
        rows = self.scope & (self.decisions != MISSING)
        if self._traces is None or not rows.any():
            return 1.0
        passed = self.decisions[rows] == PASSED
        return max(1.0, design_effect(passed, float(passed.mean()), among(self._traces, rows)))

    def pass_rate(self, decisions: Codes) -> Estimate:
        rows = self.scope & (decisions != MISSING)
        if not rows.any():
            return unknown("needs an item that was passed or failed; has none")
        return share(decisions[rows] == PASSED, among(self._traces, rows))

    def rates(self, decisions: Codes, *, stratified: bool = True) -> Rates:
        """Of any way to pass or fail the table's rows, such as one judge's."""
        rows = self.scope & (decisions != MISSING)
        codes = self.strata if stratified and not self._table.apart else np.zeros(len(rows), np.int16)
        if self._attempt_matters is not None:
            codes = codes + (int(codes.max()) + 1) * self._attempt_matters
        traces = None if self._traces is None else self._traces[rows]
        return Rates(codes[rows], decisions[rows], self._table.good[rows], traces, self._item_effect)
