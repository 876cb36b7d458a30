"""Names each row's item: never after its prompt, and apart from other work on the same question."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from auditor import limits
from auditor.readers.ids import item_of_text
from auditor.readers.table.contents import is_code, is_prose
from auditor.readers.table.headers import SEPARATING, header_key

Fields = dict[str, Any]


def part_of(item: str, *parts: str) -> str:
    """The name of one piece of the work that a table calls `item`."""
    name = " / ".join((item, *(item_of_text(part) if is_prose(part) else part for part in parts if part)))
    return name if len(name) <= limits.MAX_NAME_CHARS else item_of_text(name)


class Items:
    def __init__(self, sample: list[Fields], *, from_question: bool, is_wide: bool) -> None:
        self._from_question = from_question
        self._prose = {
            field: sum(is_prose(row.get(field) or "") for row in sample) * 2 > len(sample)
            for field in ("item", "trace")
        }
        names = self._names = dict.fromkeys(sorted({name for row in sample for name in row}))
        sample = [self._without_prose(dict(row)) for row in sample]
        # Fields that tell one item from another of the same name, and those that may yet do so further down.
        self.separating: list[str] = []
        self._watched: list[str] = []
        self._first: dict[tuple[Any, ...], tuple[str, ...]] = {}
        # A loop's attempts are one item, whoever wrote each.
        if "attempt" in names:
            return
        for name in (name for name in names if name == "author_model" or header_key(name) in SEPARATING):
            (self.separating if self._differs(sample, name) else self._watched).append(name)
        # Judges that each have a criterion of their own still judge one piece of work.
        if self._differs(sample, "criterion", "component", "model"):
            self.separating.append("criterion")
        elif len({row.get("criterion") for row in sample}) == 1:
            self._watched.append("criterion")
        if self._differs(sample, "answer", "component", "model", "order") and (
            is_wide or self._judges_share_answers(sample)
        ):
            self.separating.append("answer")
        self._watched = [name for name in self._watched if name in names]

    def _key(self, row: Fields, *also: str) -> tuple[Any, ...]:
        return tuple(map(row.get, ("point", "trace", "item", *self.separating, *also)))

    def _values(self, sample: Iterable[Fields], name: str, *within: str) -> Iterable[set[Any]]:
        values = defaultdict(set)
        for row in sample if name in self._names else ():
            if row.get(name) and (row.get("item") or row.get("trace")):
                values[self._key(row, *within)].add(row[name])
        return values.values()

    def _differs(self, sample: list[Fields], name: str, *within: str) -> bool:
        return any(len(values) > 1 for values in self._values(sample, name, *within))

    def _judges_share_answers(self, sample: list[Fields]) -> bool:
        """If each judge has its own, the column holds what the judges replied, and not what they judged."""
        for judge in ("component", "model"):
            if self._differs(sample, judge):
                shared = [len(judges) > 1 for judges in self._values(sample, judge, "answer")]
                return sum(shared) * 2 > len(shared)
        return self._from_question or self._differs(sample, "truth")

    def _without_prose(self, row: Fields) -> Fields:
        if self._from_question and (question := row.get("question")):
            row["item"] = question if is_code(question) else item_of_text(question)
        for field, is_text in self._prose.items():
            if (name := row.get(field)) and (not is_code(name) if is_text else is_prose(name)):
                row[field] = item_of_text(name)
                row.setdefault("question", name)
        return row

    def name(self, row: Fields) -> None:
        self._without_prose(row)
        field = "item" if row.get("item") else "trace"
        if not row.get(field) or not (self.separating or self._watched):
            return
        parts = [_part(row, name) for name in self.separating]
        if self._watched:
            own = tuple(_part(row, name) for name in self._watched)
            first = self._first.setdefault(self._key(row), own)
            parts += [part for part, usual in zip(own, first, strict=True) if usual and part != usual]
        if any(parts):
            row["item"] = part_of(row[field], *parts)


def _part(row: Fields, name: str) -> str:
    value: str = row.get(name) or ""
    if value and name == "answer":
        return item_of_text(value)
    return f"{name} {value}" if value.isdigit() else value
