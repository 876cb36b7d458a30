"""The decision of a point whose verdicts are on different criteria, against the labels of the whole."""

from dataclasses import replace

import numpy as np

from auditor.core.columns.rows import Rows, distinct
from auditor.core.config import ALL, ANY, MAJORITY
from auditor.core.decision.block import decision_block, informedness
from auditor.core.decision.combining import FAILED, PASSED, from_counts
from auditor.core.estimates import unknown
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.panel.periods import split_periods
from auditor.core.panel.pivot import pivot
from auditor.core.panel.table import Judge, Table
from auditor.core.results.decision import Decision
from auditor.core.stats.outcomes import MISSING, Codes, Mask
from auditor.core.words import FAIL, PASS

_NO_LABELS = "needs labels of the work as a whole, without a criterion"


def criteria_decision(whole: History, questions: Table) -> Decision:
    """`questions` has a row for each item and criterion, and measures each judge against its own labels."""
    declared = whole.declared.combine
    # Criteria are never votes, so a declared majority is that of one criterion's judges.
    across = declared if declared and declared != MAJORITY else None
    _, table, undecided = decision_table(whole)
    block = decision_block(table, undecided)
    if any(whole.truths_by_question.values()) and not whole.truths and block["items"]:
        for key in ("true_pass_rate", "false_accepts", "false_rejects", "precision"):
            block[key] = unknown(_NO_LABELS)
        block["labels_needed"]["reason"] = f"A first estimate {_NO_LABELS}."
    return block | {
        "combine": across or ALL,
        "source": "declared" if across else "observed",
        "labelling": questions.sample.labelling if questions.sample.tilt else block["labelling"],
        "informedness": informedness(questions),
    }


def decision_table(whole: History) -> tuple[Rows[Verdict], Table, Mask]:
    """The current verdicts, a table whose one column is each item's decision, and the items left undecided."""
    verdicts = split_periods(whole, whole.of(Verdict))[-1].verdicts
    items = pivot(whole, verdicts)
    decisions, undecided = _decisions(whole, verdicts, whole.declared.combine)
    table = replace(
        items,
        judges=[Judge("")],
        classes=[FAIL, PASS],
        answers=decisions[:, None],
        truth=items.good,
        erred=None,
    )
    return verdicts, table, undecided


def _decisions(whole: History, verdicts: Rows[Verdict], declared: str | None) -> tuple[Codes, Mask]:
    """For each item, in the order of `pivot`: its decision, and whether a missing answer left that open."""
    firsts, rows = distinct(verdicts.columns.ranks[verdicts.column("item")], verdicts.column("attempt"))
    criteria = verdicts.coded(lambda one: one.criterion)[1]
    seats = verdicts.coded(lambda one: (one.criterion, one.component))[1]
    words, codes = verdicts.coded(whole.vocabulary.answer)
    votes = np.array([MISSING if word is None else word == PASS for word in words], np.int8)[codes]
    is_plain = np.array([word in (PASS, FAIL) for word in words])[codes]
    # A grade or a measurement beside the checks, such as latency, decides nothing.
    plain, answered = (np.bincount(seats, marks) for marks in (is_plain, votes != MISSING))
    counted = ((plain > 0) & (2 * plain >= answered))[seats]
    if not counted.any():
        return np.full(len(firsts), MISSING, np.int8), np.zeros(len(firsts), bool)

    # Each judge's first usable answer on each criterion, or else its first call.
    calls = np.flatnonzero(counted)
    calls = calls[np.argsort(votes[calls] == MISSING, kind="stable")]
    calls = calls[distinct(rows[calls], seats[calls])[0]]
    checks, check_of = distinct(rows[calls], criteria[calls])
    met = _grouped(votes[calls], check_of, len(checks), declared or MAJORITY)
    decisions = _grouped(met, rows[calls][checks], len(firsts), ANY if declared == ANY else ALL)
    return decisions, (decisions == MISSING) & (
        np.bincount(rows[votes != MISSING], minlength=len(firsts)) > 0
    )


def _grouped(votes: Codes, groups: Codes, size: int, combine: str) -> Codes:
    passes, fails, erred = (
        np.bincount(groups[votes == one], minlength=size) for one in (PASSED, FAILED, MISSING)
    )
    return from_counts(passes, fails, erred, combine)
