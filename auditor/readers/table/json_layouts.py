"""Finds the rows in one JSON object: a wrapped list, rows keyed by id, or columns as pandas writes them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from auditor.readers.fields import FIELDS
from auditor.readers.records import ColumnsError, ForeignTableError, Rejected, Row
from auditor.readers.table.columns import count_recognised
from auditor.readers.table.headers import KEEP, header_key, usual_field
from auditor.readers.text import shorten

Json = dict[str, Any]

_KEY = "key"
_ITEM_TEXTS = {
    "question",
    "prompt",
    "input",
    "instruction",
    "taskid",
    "sample",
    "example",
    "testcase",
    "case",
}
_SETTINGS = ("config", "settings", "metadata", "meta")
_ROWS_LOOKED_AT = 50
_WRAPPED_WITHIN_LEVELS = 3


def rows_of(document: Json, columns: Mapping[str, str]) -> Iterator[Row | Rejected]:
    """A row's line is its position, counted from 1."""
    for place, row in enumerate(_rows(document, columns), 1):
        yield Row(place, row) if isinstance(row, dict) else Rejected(place, None, _fault(row))


def wraps_judgments(document: Json) -> bool:
    return any(names_a_judgment(_keys(rows)) for rows in _lists(document).values())


def names_a_judgment(keys: Iterable[str]) -> bool:
    return any(usual_field(key) in ("verdict", "score") for key in keys)


def _fault(row: object) -> str:
    return "the row is not as long as the columns" if isinstance(row, list) else "expected a JSON object"


def _rows(document: Json, columns: Mapping[str, str]) -> Iterable[Any]:
    names, data, members = document.get("columns"), document.get("data"), list(document.values())
    if isinstance(names, list) and isinstance(data, list) and any(isinstance(row, list) for row in data):
        return _split(list(map(str, names)), data, document.get("index"))
    is_row = names_a_judgment(key for key, value in document.items() if not isinstance(value, dict | list))
    lists = {} if _has_like_objects(members) else _lists(document)
    if lists := {name: rows for name, rows in lists.items() if not is_row or _likeness(rows, columns)[0]}:
        return _wrapped(document, lists, columns)
    if is_row or not members:
        return [document]
    if all(isinstance(member, list) for member in members) and len(set(map(len, members))) == 1:
        return (dict(zip(document, row, strict=True)) for row in zip(*members, strict=True))
    if sum(isinstance(member, dict) for member in members) > len(members) * 0.9:
        if len(members) == 1 and _has_like_objects(list(members[0].values())):
            return _rows(members[0], columns)
        return _keyed(_turned(document) if _is_by_column(document, columns) else document)
    is_flat = not any(isinstance(member, dict | list) for member in members)
    if is_flat and not count_recognised(list(document), {}) and columns.keys().isdisjoint(document):
        # One answer an id, under a name that makes the table's reader ask whether it is a verdict or the truth.
        return ({"id": key, "label": value} for key, value in document.items())
    return [document]


def _has_like_objects(members: list[Any]) -> bool:
    """Rows keyed by id may hold lists of their own, which are not what the document wraps."""
    shown = members[:_ROWS_LOOKED_AT]
    return (
        len(shown) > 1
        and all(isinstance(member, dict) for member in shown)
        and bool(set.intersection(*map(set, shown)))
    )


def _split(names: list[str], data: list[Any], index: Any) -> Iterable[Any]:
    rows = [
        dict(zip(names, row, strict=True)) if isinstance(row, list) and len(row) == len(names) else row
        for row in data
    ]
    if isinstance(index, list) and len(set(map(str, index))) == len(rows) == len(index):
        return _keyed(dict(zip(map(str, index), rows, strict=True)))
    return rows


def _lists(node: Json, levels: int = _WRAPPED_WITHIN_LEVELS) -> dict[str, list[Any]]:
    """The lists of objects, and the rows keyed by id, by their dotted names."""
    found = {}
    for key, value in node.items():
        if isinstance(value, list) and any(isinstance(row, dict) for row in value[:_ROWS_LOOKED_AT]):
            if key not in FIELDS or names_a_judgment(_keys(value)) or len(node) == 1:
                found[key] = value
        elif isinstance(value, dict) and _holds_rows_by_id(value) and "item" not in map(usual_field, node):
            found[key] = list(_keyed(value))
        elif isinstance(value, dict) and levels > 1:
            found |= {f"{key}.{name}": rows for name, rows in _lists(value, levels - 1).items()}
    return found


def _holds_rows_by_id(node: Json) -> bool:
    rows = list(node.values())
    return _has_like_objects(rows) and names_a_judgment(_keys(rows))


def _keys(rows: list[Any]) -> list[str]:
    return list({key: None for row in rows[:_ROWS_LOOKED_AT] if isinstance(row, dict) for key in row})


def _likeness(rows: list[Any], columns: Mapping[str, str]) -> tuple[bool, bool]:
    keys = _keys(rows)
    chosen = {name.partition(".")[0] for name in columns}
    return names_a_judgment(keys) or not chosen.isdisjoint(keys), count_recognised(keys, columns) > 0


def _wrapped(document: Json, lists: dict[str, list[Any]], columns: Mapping[str, str]) -> Iterator[Any]:
    likeness = {name: _likeness(rows, columns) for name, rows in lists.items()}
    best = max(likeness.values())
    names = [name for name in lists if likeness[name] == best]
    chosen = set(map(header_key, columns))
    if len(names) > 1 and _KEY not in chosen:
        raise (ColumnsError if best[0] else ForeignTableError)(
            f"the JSON holds several lists of rows ({shorten(', '.join(names), 300)}); to read them all, say "
            f"what their names are, as in --column {_KEY}=component, {_KEY}=author_model or {_KEY}={KEEP}",
            [(_KEY, KEEP)],
        )
    # A summary beside the rows, such as their mean score, is not true of each row. Who judged them is.
    settings = [document[key] for key in _SETTINGS if isinstance(document.get(key), dict)]
    about = {key: value for one in settings for key, value in one.items() if "judge" in key.lower()}
    shared = {
        key: value
        for key, value in (about | document).items()
        if not isinstance(value, dict | list) and (header_key(key) in chosen or _holds_for_each_row(key))
    }
    for name in names:
        beside = shared | {_KEY: name} if len(names) > 1 else shared
        yield from (beside | row if isinstance(row, dict) else row for row in lists[name])


def _holds_for_each_row(key: str) -> bool:
    return usual_field(key) in ("item", "component", "model") and not header_key(key).startswith("model")


def _is_by_column(document: Json, columns: Mapping[str, str]) -> bool:
    inner = _keys(list(document.values()))
    across, down = count_recognised(list(document), columns), count_recognised(inner, columns)
    if not all(isinstance(member, dict) for member in document.values()):
        return False
    return across > down or (across == down and len(inner) > len(document))


def _turned(document: Json) -> Json:
    rows: Json = {}
    for name, column in document.items():
        for key, value in column.items():
            rows.setdefault(key, {})[name] = value
    return rows


def _keyed(rows: Json) -> Iterator[Any]:
    """The key names the item, unless the rows do so themselves."""
    keys = _keys(list(rows.values()))
    own = {"item", "trace", "id"}.intersection(map(usual_field, keys))
    # pandas numbers its rows, and several of them may ask one question.
    is_count = all(map(str.isdigit, rows)) and not _ITEM_TEXTS.isdisjoint(map(header_key, keys))
    name = _KEY if own or is_count else "id"
    return ({name: key} | row if isinstance(row, dict) else row for key, row in rows.items())
