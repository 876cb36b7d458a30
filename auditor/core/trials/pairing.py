"""Sets a candidate's answers beside the live decision and the truth, item by item."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from auditor.core.columns import Array
from auditor.core.columns.rows import Rows
from auditor.core.config import ALL, ANY, MAJORITY
from auditor.core.decision.combining import FAILED, PASSED, Combining, combining_of, count, decide
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.labels import PICKED
from auditor.core.panel.periods import split_periods
from auditor.core.stats.outcomes import MISSING, Codes, Mask
from auditor.core.trials.rates import NOT_ASKED
from auditor.core.vocabulary import FAIL, PASS, is_rare


class _Votes(NamedTuple):
    # A question and a judge each.
    columns: list[tuple[str, str]]
    answers: Codes
    asked: Mask


@dataclass(frozen=True, eq=False)
class Pairing:
    """A row for each item and attempt that the live judges decided. Codes are places in `classes`."""

    question: str
    # One live verdict on each.
    items: Rows[Verdict]
    classes: list[str]
    live: Codes
    candidate: Codes
    truth: Codes
    # Its label was not drawn at random from all items.
    is_picked: Mask
    judges: dict[str, Codes]
    combining: Combining

    @cached_property
    def is_gate(self) -> bool:
        return is_rare(int((self.live > PASSED).sum()), len(self.live))

    @cached_property
    def disagree(self) -> Mask:
        disagree: Mask = (self.candidate >= 0) & (self.candidate != self.live)
        return disagree


def pair(history: History, live: Rows[Verdict], verdicts: Rows[Verdict]) -> Pairing:
    """`verdicts` are one candidate's, and may be none. Only its current model and prompt count."""
    own, words = history.read_apart(split_periods(history, verdicts)[-1].verdicts if verdicts else verdicts)
    question = _question(history, own)
    live = _answering(history, live, question)
    keys, firsts = np.unique(live.keys if live else np.zeros(0, np.int64), return_index=True)
    items, codes = live[firsts], {FAIL: FAILED, PASS: PASSED}

    truths = history.standing_truths.get(question)
    kinds, labels = (truths.kinds, truths.of(items)) if truths else ([], np.full(len(items), -1))
    usable = question in history.truths_by_question
    truth = np.array(
        [*(codes.setdefault(one.value, len(codes)) if usable else MISSING for one in kinds), MISSING]
    )
    is_picked = np.array([*(one.sampling == PICKED for one in kinds), False])[labels]
    truth = truth[labels]

    votes = _votes(history, live, keys, history.vote, codes)
    decided, combining = _decided(votes, np.where(is_picked, MISSING, truth), history.declared.combine)
    said = _votes(history, _answering(history, own, question), keys, words.answer, codes)
    candidate = np.where(said.asked.any(axis=1), _decided(said, truth, ALL)[0], NOT_ASKED)
    kept = decided != MISSING
    judges = {
        judge: _decided(_of(votes, [one[1] == judge for one in votes.columns]), truth, ALL)[0][kept]
        for judge in sorted({judge for _, judge in votes.columns})
    }
    return Pairing(
        question,
        items[kept],
        list(codes),
        decided[kept],
        candidate[kept],
        truth[kept],
        is_picked[kept],
        judges,
        combining,
    )


def _question(history: History, verdicts: Rows[Verdict]) -> str:
    """The criterion, when the candidate checks only one of those that the live judges do."""
    asked = {history.question(one) for one in verdicts.forms}
    live = {history.question(one) for one in history.of(Verdict).forms}
    return min(asked) if len(asked) == 1 and (asked <= live or history.criteria) else ""


def _answering(history: History, verdicts: Rows[Verdict], question: str) -> Rows[Verdict]:
    """The work as a whole is answered by the verdicts on it, or else by all criteria together."""
    own = verdicts.where(lambda one: history.question(one) == question)
    return own if own or question else verdicts


def _votes(
    history: History,
    verdicts: Rows[Verdict],
    keys: Array,
    read: Callable[[Verdict], str | None],
    codes: dict[str, int],
) -> _Votes:
    """Each judge's first usable answer on each of `keys`. New answers are added to `codes`."""
    columns = verdicts.by(lambda one: (history.question(one), one.component)) if len(keys) else {}
    answers = np.full((len(keys), len(columns)), MISSING, np.int32)
    asked = np.zeros(answers.shape, bool)
    for column, own in enumerate(columns.values()):
        said, places = own.coded(read)
        given = np.array([codes.setdefault(word, len(codes)) if word else MISSING for word in said])[places]
        rows = np.minimum(np.searchsorted(keys, wanted := own.keys), len(keys) - 1)
        is_known = keys[rows] == wanted
        asked[rows[is_known], column] = True
        usable = np.flatnonzero(is_known & (given != MISSING))
        first = usable[np.unique(rows[usable], return_index=True)[1]]
        answers[rows[first], column] = given[first]
    return _Votes(list(columns), answers, asked)


def _of(votes: _Votes, chosen: list[bool]) -> _Votes:
    columns = [column for column, is_chosen in zip(votes.columns, chosen, strict=True) if is_chosen]
    return _Votes(columns, votes.answers[:, chosen], votes.asked[:, chosen])


def _decided(votes: _Votes, truth: Codes, declared: str | None) -> tuple[Codes, Combining]:
    answers = votes.answers
    if len(votes.columns) <= 1:
        return answers.max(axis=1, initial=MISSING), Combining(MAJORITY, "observed")
    if not is_rare(int((answers > PASSED).sum()), int((answers != MISSING).sum())):
        return _plurality(answers), Combining(MAJORITY, "declared" if declared == MAJORITY else "assumed")
    answers = np.where(answers > PASSED, MISSING, answers)
    erred = votes.asked & (answers == MISSING)
    if len(questions := sorted({question for question, _ in votes.columns})) == 1:
        combining = combining_of(answers, np.where(truth > PASSED, MISSING, truth), declared, erred)
        return decide(answers, combining.combine, erred), combining
    combine = ANY if declared == ANY else ALL
    parts = [_of(votes, [one[0] == question for one in votes.columns]) for question in questions]
    met = np.column_stack([_decided(part, truth, declared or MAJORITY)[0] for part in parts])
    erred = np.column_stack([part.asked.any(axis=1) for part in parts]) & (met == MISSING)
    return decide(met, combine, erred), Combining(combine, "declared" if declared else "observed")


def _plurality(answers: Codes) -> Codes:
    """The commonest class in each row. A tie decides nothing."""
    support = np.column_stack([count(answers == column[:, None]) for column in answers.T]) * (
        answers != MISSING
    )
    leads = support == support.max(axis=1, keepdims=True)
    return np.where(
        count(leads) == support.max(axis=1), np.where(leads, answers, MISSING).max(axis=1), MISSING
    )
