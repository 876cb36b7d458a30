"""Turns a notebook's columns into a table. Judges and items are sorted, so their order leaves no mark."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from auditor import limits
from auditor.core.panel.table import Judge, Table, blank_codes
from auditor.core.stats.outcomes import MISSING, Codes
from auditor.core.vocabulary import Usage, Vocabulary

# A column's distinct words, with None for a missing one, and each item's place among them.
Column = tuple[list[str | None], Codes]


def table_of(verdicts: Any, truth: Any = None) -> Table:
    judges = _judges(verdicts)
    given = {f"verdicts[{name!r}]": values for name, values in judges.items()}
    if truth is not None:
        given["truth"] = truth
    columns = [_column(place, values) for place, values in given.items()]
    _check_alignment(given, columns)

    words = {word for own, _ in columns for word in own if word}
    vocabulary = Vocabulary(Usage(_uses(columns[: len(judges)]), _uses(columns[len(judges) :])))
    read = {word: answer for word in words if (answer := vocabulary.read(word)) is not None}
    classes = sorted(set(read.values()))
    codes = {answer: code for code, answer in enumerate(classes)}
    grid = blank_codes((len(columns[0][1]), len(judges) + 1), len(classes))
    for number, (own, places) in enumerate(columns):
        grid[:, number] = np.array([codes[read[word]] if word in read else MISSING for word in own])[places]
    grid.view(f"V{grid.shape[1] * grid.itemsize}").sort(axis=0)

    answers, truths = grid[:, :-1], grid[:, -1]
    missing = (answers == MISSING).sum(axis=0).tolist()
    return Table(
        judges=[Judge(name, missing=count) for name, count in zip(judges, missing, strict=True)],
        classes=classes,
        answers=answers,
        truth=truths,
        unmarked_labels=int((truths != MISSING).sum()),
    )


def _uses(columns: Sequence[Column]) -> Counter[str]:
    uses: Counter[str] = Counter()
    for words, places in columns:
        for word, count in zip(words, np.bincount(places, minlength=len(words)).tolist(), strict=True):
            if word:
                uses[word] += count
    return uses


def _judges(verdicts: Any) -> dict[str, Any]:
    if hasattr(verdicts, "items"):
        pairs = list(verdicts.items())
    elif hasattr(verdicts, "columns"):
        pairs = [(name, verdicts[name]) for name in verdicts.columns]
    elif isinstance(verdicts, np.ndarray) and verdicts.ndim == 2:
        pairs = list(enumerate(verdicts.T))
    else:
        raise TypeError("verdicts: expected a mapping of judge to answers, a data frame or a 2-D array")
    judges = {str(name): values for name, values in pairs}
    if not judges:
        raise ValueError("verdicts: needs at least one judge")
    if len(judges) < len(pairs):
        raise ValueError("verdicts: two judges have the same name")
    if len(judges) > limits.MAX_JUDGES:
        raise ValueError(
            f"verdicts: has {len(judges):,} judges, and AUDITOR_MAX_JUDGES allows {limits.MAX_JUDGES}. "
            "Each column must be a judge and each row an item."
        )
    return {name: judges[name] for name in sorted(judges)}


def _column(place: str, values: Any) -> Column:
    # Left to itself, numpy would turn a NaN among words into the word "nan".
    array = np.asanyarray(values, dtype=None if hasattr(values, "dtype") else object)
    if array.ndim != 1:
        raise TypeError(f"{place}: expected a sequence with one answer for each item")
    if array.dtype.kind in "biuf" and not np.ma.isMaskedArray(array):
        distinct, places = np.unique(array, return_inverse=True)
        words = [_word(value) for value in distinct]
    else:
        seen: dict[Any, int] = {}
        try:
            places = np.array([seen.setdefault(value, len(seen)) for value in array.tolist()], dtype=np.intp)
        except TypeError:
            raise TypeError(f"{place}: each answer must be a word, a number or a boolean") from None
        words = [_word(value) for value in seen]
    return words, places.astype(np.min_scalar_type(-len(words) - 1))


def _word(value: Any) -> str | None:
    try:
        if value is None or value != value:
            return None
    except TypeError:
        # The NA of pandas is neither equal nor unequal to itself.
        return None
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _check_alignment(given: dict[str, Any], columns: Sequence[Column]) -> None:
    first, items = next(iter(given)), len(columns[0][1])
    for place, (_, places) in zip(given, columns, strict=True):
        if len(places) != items:
            raise ValueError(f"{place}: has {len(places):,} items, but {first} has {items:,}")
    indexed = [(place, own.index) for place, own in given.items() if hasattr(own, "reindex")]
    for place, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            raise ValueError(f"{place}: its index differs from that of {indexed[0][0]}; reindex it first")
