"""Turns verdict events into a table. Everything is sorted by name, so their order leaves no mark."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from auditor.core.events import Verdict
from auditor.core.history import History, ItemKey
from auditor.core.identity import Identity
from auditor.core.panel.table import Judge, Table, blank_codes

T = TypeVar("T")

PICKED, RANDOM = "picked", "random"


def item_key(verdict: Verdict) -> ItemKey:
    return verdict.item, verdict.attempt or 0


def by_judge(verdicts: Iterable[Verdict]) -> dict[str, list[Verdict]]:
    judges = defaultdict(list)
    for verdict in verdicts:
        judges[verdict.component].append(verdict)
    return dict(sorted(judges.items()))


def pivot(history: History, verdicts: Sequence[Verdict]) -> Table:
    """`verdicts` are some of the history's, with each judge's in order."""
    trace_of = _traces(verdicts)
    keys = sorted(trace_of)
    rows = _places(keys)
    columns = [_column(history, name, own, rows) for name, own in by_judge(verdicts).items()]
    labels = {row: label for key, row in rows.items() if (label := history.truths.get(key))}
    truths = {row: label.value for row, label in labels.items() if label.sampling != PICKED}

    classes = sorted(set(truths.values()).union(*(votes.values() for _, votes in columns)))
    codes = _places(classes)
    answers = blank_codes((len(keys), len(columns)), len(classes))
    for column, (_, votes) in enumerate(columns):
        answers[list(votes), column] = [codes[answer] for answer in votes.values()]
    truth = blank_codes((len(keys),), len(classes))
    truth[list(truths)] = [codes[value] for value in truths.values()]

    traces = sorted(set(trace_of.values()))
    trace_codes = _places(traces)
    return Table(
        judges=[judge for judge, _ in columns],
        classes=classes,
        answers=answers,
        truth=truth,
        keys=keys,
        trace_codes=np.array([trace_codes[trace_of[key]] for key in keys], dtype=np.int32),
        traces=traces,
        unmarked_labels=sum(label.sampling not in (PICKED, RANDOM) for label in labels.values()),
        picked_labels=len(labels) - len(truths),
    )


def _places(values: Sequence[T]) -> dict[T, int]:
    return {value: place for place, value in enumerate(values)}


def _traces(verdicts: Iterable[Verdict]) -> dict[ItemKey, str]:
    """An item that was judged in several traces belongs to the first by name."""
    traces: dict[ItemKey, str] = {}
    for verdict in verdicts:
        key = item_key(verdict)
        if verdict.trace < traces.setdefault(key, verdict.trace):
            traces[key] = verdict.trace
    return traces


def _column(
    history: History, name: str, verdicts: Sequence[Verdict], rows: dict[ItemKey, int]
) -> tuple[Judge, dict[int, str]]:
    """The judge, and its first usable answer in each row."""
    votes: dict[int, str] = {}
    missing = only_scored = 0
    for verdict in verdicts:
        answer = history.vote(verdict)
        if answer is not None:
            votes.setdefault(rows[item_key(verdict)], answer)
        elif (
            verdict.error is None
            and verdict.verdict is None
            and (verdict.score is not None or verdict.scores)
        ):
            only_scored += 1
        else:
            missing += 1
    return Judge(name, _models(history, verdicts), missing, only_scored), votes


def _models(history: History, verdicts: Sequence[Verdict]) -> tuple[Identity, ...]:
    """One spelling for each model, the most used model first."""
    spellings = Counter(filter(None, map(history.model, verdicts)))
    calls: Counter[str] = Counter()
    models: dict[str, Identity] = {}
    for model in sorted(spellings, key=lambda model: model.name):
        calls[model.key] += spellings[model]
        models.setdefault(model.key, model)
    return tuple(sorted(models.values(), key=lambda model: -calls[model.key]))
