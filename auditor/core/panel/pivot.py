"""Turns verdict events into a table. Everything is sorted by name, so their order leaves no mark."""

from collections import Counter

import numpy as np

from auditor.core.clock import EARLIEST
from auditor.core.columns import Array
from auditor.core.columns.rows import Rows, distinct
from auditor.core.columns.segments import Names
from auditor.core.events import Verdict
from auditor.core.history import History, ItemKey
from auditor.core.identity import Identity
from auditor.core.labels import PICKED, RANDOM
from auditor.core.panel.table import Judge, Table, blank_codes
from auditor.core.stats.outcomes import MISSING
from auditor.core.vocabulary import is_missing


def item_key(verdict: Verdict) -> ItemKey:
    return verdict.item, verdict.attempt or 0


def by_judge(verdicts: Rows[Verdict]) -> dict[str, Rows[Verdict]]:
    return dict(sorted(verdicts.by(lambda verdict: verdict.component).items()))


def _rows(verdicts: Rows[Verdict]) -> tuple[Array, Array]:
    return distinct(verdicts.columns.ranks[verdicts.column("item")], verdicts.column("attempt"))


def row_items(verdicts: Rows[Verdict]) -> Rows[Verdict]:
    """A verdict for each row of their table."""
    return verdicts[_rows(verdicts)[0]]


def pivot(history: History, verdicts: Rows[Verdict]) -> Table:
    """`verdicts` are some of the history's, with each judge's in order."""
    ranks = verdicts.columns.ranks
    firsts, rows = _rows(verdicts)
    items = verdicts[firsts]
    kinds, labels = history.truths.kinds, history.truths.of(items)
    given = +Counter(dict(zip(kinds, np.bincount(labels + 1)[1:].tolist(), strict=False)))
    truths = {label: label.value for label in given if label.sampling != PICKED}

    judges = by_judge(verdicts)
    said, votes = verdicts.coded(history.vote)
    is_vote = np.array([answer is not None for answer in said])[votes]
    names, columns = verdicts.coded(lambda verdict: verdict.component)
    columns = np.argsort(np.argsort(np.array(names, object)))[columns]
    # Each judge's first usable answer in each row.
    first = np.full(len(items) * len(judges), len(verdicts), np.int32)
    np.minimum.at(
        first, rows[is_vote] * len(judges) + columns[is_vote], np.flatnonzero(is_vote).astype(np.int32)
    )
    cast = np.append(votes, len(said))[first]

    used = {said[vote] for vote in np.flatnonzero(np.bincount(cast)[: len(said)]).tolist()}
    classes = sorted(filter(None, used | set(truths.values())))
    codes = {answer: code for code, answer in enumerate(classes)}
    truth = blank_codes((len(kinds) + 1,), len(classes))
    truth[:-1] = [codes[truths[kind]] if kind in truths else MISSING for kind in kinds]
    truth = truth[labels]
    recoded = np.array([*(codes.get(answer or "", MISSING) for answer in said), MISSING], truth.dtype)

    # An item that was judged in several traces belongs to the first by name.
    trace_of = np.full(len(items), len(ranks), np.int32)
    np.minimum.at(trace_of, rows, ranks[verdicts.column("trace")])
    is_used = np.bincount(trace_of, minlength=len(ranks)) > 0
    answers = recoded[cast].reshape(len(items), len(judges))
    erred = np.zeros(answers.shape, bool)
    erred[rows[~is_vote], columns[~is_vote]] = True
    same_item = np.diff(items.column("item")) == 0
    return Table(
        judges=[_judge(history, name, own) for name, own in judges.items()],
        classes=classes,
        answers=answers,
        truth=truth,
        times=_last_times(verdicts, rows, len(items)),
        trace_codes=(np.cumsum(is_used, dtype=np.int32) - 1)[trace_of],
        traces=Names(verdicts.columns.names, verdicts.columns.alphabetical[is_used]),
        unmarked_labels=sum(n for label, n in given.items() if label.sampling not in (PICKED, RANDOM)),
        picked_labels=sum(n for label, n in given.items() if label.sampling == PICKED),
        combine=history.declared.combine,
        false_accept_cost=history.declared.false_accept_cost,
        # A judge that never gave an answer, such as one that only scores, holds nothing up.
        erred=erred & (answers == MISSING) & (answers != MISSING).any(axis=0),
        retried=np.append(False, same_item),
        superseded=np.append(same_item, False),
    )


def _last_times(verdicts: Rows[Verdict], rows: Array, items: int) -> Array:
    times = np.full(items, EARLIEST, np.int64)
    np.maximum.at(times, rows, verdicts.column("at"))
    return times


def _judge(history: History, name: str, verdicts: Rows[Verdict]) -> Judge:
    silent = verdicts.where(lambda verdict: history.vote(verdict) is None)
    only_scored = len(silent.where(lambda one: not is_missing(one) and one.verdict is None))
    return Judge(name, _models(history, verdicts), len(silent) - only_scored, only_scored)


def _models(history: History, verdicts: Rows[Verdict]) -> tuple[Identity, ...]:
    """One spelling for each model, the most used model first."""
    spellings = {model: calls for model, calls in verdicts.tally(history.model).items() if model}
    calls: Counter[str] = Counter()
    models: dict[str, Identity] = {}
    for model in sorted(spellings, key=lambda model: model.name):
        calls[model.key] += spellings[model]
        models.setdefault(model.key, model)
    return tuple(sorted(models.values(), key=lambda model: -calls[model.key]))
