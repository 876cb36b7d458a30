"""Spreads a list of judgments inside a JSON row into one row each."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from auditor.readers.records import Caveat, Note, Rejected, Row
from auditor.readers.table.headers import DETAILS, JUDGED, TEXT_NAMES, header_key, usual_field
from auditor.readers.table.judges import is_named_judge
from auditor.readers.table.wide import SPENT
from auditor.readers.text import shorten

Json = dict[str, Any]

_JUDGMENTS = ("verdict", "score")
_ALSO_JUDGMENTS = ("winner", "grade", "passed", "pass", "rating")
# Retrieved passages have a score too, and unit tests pass.
_OF_JUDGES = re.compile(r"judg|grad|eval|vot|rating|review|score|metric|criteri|verdict", re.IGNORECASE)
# Each judgment repeats its row's cells, so a longer list stays one cell.
_MAX_JUDGMENTS = 100


class JudgmentLists:
    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._chosen = {header_key(name): field for name, field in chosen.items()}
        self._opened = {name.partition(".")[0] for name in chosen if re.match(r"[^.]*(?:$|\.\d)", name)}
        self._keys: dict[str, None] = {}
        self._counts: set[int] = set()
        self._has_votes_on_pairs = False

    def spread(self, rows: Iterable[Row | Rejected]) -> Iterator[Row | Rejected]:
        for place, row in enumerate(rows, 1):
            if isinstance(row, Row) and (key := self._list_in(row.fields)):
                yield from (Row(row.line, one) for one in self._rows(row.fields, key, place))
            else:
                yield row

    def notes(self) -> Iterator[Note]:
        if not self._keys:
            return
        names = shorten(", ".join(self._keys))
        yield Note(f"each member of the list {names} was read as a row")
        if self._has_votes_on_pairs and 2 in self._counts:
            yield Caveat(
                f"the judgments in {names} were taken to show the answers in one order; if the second swaps "
                "them, its A is the other answer, so turn it back and give each judgment an `order`"
            )

    def _list_in(self, row: Json) -> str | None:
        """A row that has a verdict of its own keeps its lists as they are."""
        lists = [key for key, value in row.items() if isinstance(value, list) and self._judges(key, value)]
        if len(lists) != 1 or "kind" in row:
            return None
        own = (key for key, value in row.items() if not isinstance(value, list))
        return None if any(self._is_judgment(key) or _is_judges_column(key) for key in own) else lists[0]

    def _judges(self, key: str, members: list[Any]) -> bool:
        if key in self._opened or len(members) > _MAX_JUDGMENTS:
            return False
        keys = {name for member in members if isinstance(member, dict) for name in member}
        if not any(map(self._is_judgment, keys)):
            return False
        is_plain = any(usual_field(name) in ("verdict", "component") for name in keys)
        is_chosen = not self._chosen.keys().isdisjoint(map(header_key, keys))
        return is_plain or is_chosen or "winner" in keys or bool(_OF_JUDGES.search(key))

    def _is_judgment(self, key: str) -> bool:
        if field := self._chosen.get(header_key(key)):
            return field in (*_JUDGMENTS, *JUDGED)
        return usual_field(key) in _JUDGMENTS or header_key(key) in _ALSO_JUDGMENTS

    def _rows(self, row: Json, key: str, place: int) -> Iterator[Json]:
        shared = {name: value for name, value in row.items() if name != key}
        if not any(map(self._names_item, shared)):
            shared["item"] = f"row {place}"
        self._keys[key] = None
        self._counts.add(len(row[key]))
        for member in row[key]:
            # A null in the list is a judgment that failed.
            own = member if isinstance(member, dict) else {}
            if "order" not in own and not {"component", "model"}.intersection(map(usual_field, own)):
                self._has_votes_on_pairs |= any(value in ("A", "B", "A>B", "B>A") for value in own.values())
            yield shared | {_own_name(name, key, row): value for name, value in own.items()}
            shared = {name: value for name, value in shared.items() if _meaning(name) not in SPENT}

    def _names_item(self, key: str) -> bool:
        field = self._chosen.get(header_key(key)) or _meaning(key)
        return field in ("item", "trace", "id") or header_key(key) in ("question", "taskid")


def _meaning(key: str) -> str | None:
    return DETAILS.get(header_key(key)) or TEXT_NAMES.get(header_key(key)) or usual_field(key)


def _is_judges_column(key: str) -> bool:
    return _meaning(key) is None and is_named_judge(key)


def _own_name(name: str, key: str, row: Json) -> str:
    """A judgment's `id` is not its item's, and its `model` is the judge's."""
    if name == "model" and name in row:
        return "judge_model"
    return f"{key}.{name}" if name in row or name == "id" else name
