"""Tells people's labels from judges' verdicts and from reference answers."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from auditor.readers.records import OwnLabel
from auditor.readers.table.contents import Column
from auditor.readers.table.items import part_of
from auditor.readers.table.judges import criterion_name, judge_name, split_criteria

_OF_THE_ITEM = ("env", "point", "trace", "item", "attempt", "time", "criterion")


def holds_answers(truths: Column, judged: list[Column], answers: list[Column]) -> bool:
    """Whether a column such as `ground_truth` holds the right answers, which no judge's word could match."""
    if truths.is_prose and not any(column.answers_like(truths) for column in judged):
        return True
    if not judged or not truths.counts or truths.is_yes_no:
        return False
    if any(
        truths.answers_like(one) or (one.is_numeric and truths.is_numeric)
        for one in judged
        if not one.is_yes_no
    ):
        return False
    is_varied = not truths.has_classes or len(truths.counts) > max(4, truths.counts.total() / 2)
    if not is_varied and any(truths.answers_like(one) for one in judged):
        return False
    return is_varied or any(one.answers_like(truths) for one in answers)


class People:
    """The columns that each hold one person's labels."""

    def __init__(self, headers: dict[int, str], criteria: set[str]) -> None:
        self._columns: dict[int, tuple[str, str | None]] = {}
        by_key = {criterion.casefold(): criterion for criterion in criteria}
        split = split_criteria(list(headers.values()))
        several = len({criterion for person, criterion in split if person}) > 1
        for (place, header), (person, criterion) in zip(headers.items(), split, strict=True):
            if person and (several or criterion.casefold() in by_key):
                self._columns[place] = person, by_key.get(criterion.casefold(), criterion_name(criterion))
            else:
                self._columns[place] = judge_name(header), None

    def labels(self, shared: dict[str, Any], cells: dict[int, Any]) -> Iterator[dict[str, Any]]:
        """The most common label comes last, since an item's latest label is its truth."""
        given = [(*self._columns[place], cells[place]) for place in self._columns if cells.get(place)]
        counts = Counter((criterion, truth.casefold()) for _, criterion, truth in given)
        for person, criterion, truth in sorted(given, key=lambda one: counts[one[1], one[2].casefold()]):
            label = about_item(shared) | {"by": person, "truth": truth}
            if criterion:
                label |= {"criterion": criterion, "item": part_of(item_of(shared), criterion)}
            yield label


def item_of(fields: dict[str, Any]) -> str:
    return str(fields.get("item") or fields.get("trace"))


def about_item(fields: dict[str, Any]) -> dict[str, Any]:
    return {"kind": "label"} | {name: fields[name] for name in _OF_THE_ITEM if name in fields}


def as_label(line: int, verdict: dict[str, Any]) -> OwnLabel | None:
    """A row of a long table whose judge is a person."""
    truth = verdict.get("verdict") or verdict.get("score")
    fields = about_item(verdict) | {"by": verdict["component"], "truth": truth, "text": verdict.get("text")}
    return OwnLabel(line, fields) if truth else None
