"""Names each row's item: never after its prompt, and apart from other work on the same question."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from auditor import limits
from auditor.readers.fields import FIELDS
from auditor.readers.ids import item_of_text
from auditor.readers.table.contents import is_code, is_number, is_prose
from auditor.readers.table.headers import SEPARATING, TEXTS, header_key

Fields = dict[str, Any]

_OF_ONE_VOTE = ("component", "model", "criterion", "order", "prompt_version", "arm", "attempt")
_REPEAT = re.compile(r"run|trial|rep(?:eat|etition|licate|$)|seed|epoch|sample|time|date")


def part_of(item: str, *parts: str) -> str:
    """The name of one piece of the work that a table calls `item`."""
    name = " / ".join((item, *(item_of_text(part) if is_prose(part) else part for part in parts if part)))
    return name if len(name) <= limits.MAX_NAME_CHARS else item_of_text(name)


class Items:
    def __init__(
        self, sample: list[Fields], *, from_question: bool, is_wide: bool, variants: Sequence[str]
    ) -> None:
        """Changes `sample`. `variants` are the columns that the user says tell items apart."""
        self._from_question = from_question
        self._prose = {
            field: sum(is_prose(row[field]) for row in sample if field in row) * 2 > len(sample)
            for field in ("item", "trace")
        }
        names = self._names = dict.fromkeys(sorted(set().union(*sample)))
        for row in sample:
            self._without_prose(row)
        # Fields that tell one item from another of the same name, and those that may yet do so further down.
        self.separating = list(variants)
        self._watched: list[str] = []
        self._first: dict[tuple[Any, ...], tuple[str, ...]] = {}
        self.unexplained: str | None = None
        # A loop's attempts are one item, whoever wrote each.
        if "attempt" in names:
            return
        for name in names:
            if name not in variants and (name == "author_model" or header_key(name) in SEPARATING):
                (self.separating if self._differs(sample, name) else self._watched).append(name)
        # Judges that each have a criterion of their own still judge one piece of work.
        if self._differs(sample, "criterion", "component", "model"):
            self.separating.append("criterion")
        elif "criterion" in names and len({row.get("criterion") for row in sample}) == 1:
            self._watched.append("criterion")
        if self._differs(sample, "answer", "component", "model", "order") and (
            is_wide or self._judges_share_answers(sample)
        ):
            self.separating.append("answer")
        self._watched = [name for name in self._watched if name in names]
        self.unexplained = self._tells_repeats_apart(sample)

    def _tells_repeats_apart(self, sample: list[Fields]) -> str | None:
        """A column of a few names that alone differs wherever a judge seems to have voted again."""
        others = [
            name
            for name in self._names
            if not (
                name in FIELDS or name in TEXTS or name in self.separating or _REPEAT.search(header_key(name))
            )
        ]
        rows = [row for row in sample if row.get("item") or row.get("trace")] if others else []
        keys = [self._key(row, *_OF_ONE_VOTE) for row in rows]
        if len(set(keys)) >= len(rows) * 0.75:
            return None
        for name in others:
            cells = [row.get(name, "") for row in rows]
            words = set(cells)
            is_named = len(words) * 2 <= len(rows) and not all(map(is_number, words))
            if is_named and len(set(zip(keys, cells, strict=True))) > len(rows) * 0.98:
                return name
        return None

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

    def _without_prose(self, row: Fields) -> None:
        if self._from_question and (question := row.get("question")):
            row["item"] = question if is_code(question) else item_of_text(question)
        for field, is_text in self._prose.items():
            if (name := row.get(field)) and (not is_code(name) if is_text else is_prose(name)):
                row[field] = item_of_text(name)
                row.setdefault("question", name)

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
