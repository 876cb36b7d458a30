"""Lays JSON objects out as a table, with nested keys as dotted columns."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from auditor import limits
from auditor.readers import values
from auditor.readers.records import UnknownFormatError, UnreadableError

Path = tuple[str, ...]

_MAX_COLUMNS = 2_000
# An object with more keys than this is keyed by data, not by names, and stays one cell.
_MAX_NESTED_COLUMNS = 250
# Event fields whose value is an object.
_WHOLE = ("scores", "attrs", "args")
_encode = json.JSONEncoder(ensure_ascii=False).encode


class JsonColumns:
    """Sees every row first, since a key may appear late, and then gives each row's cells."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._chosen = chosen
        parts = [name.split(".") for name in chosen]
        self._opened = {".".join(name[:end]) for name in parts for end in range(1, len(name))}
        self._whole = {*_WHOLE, *chosen} - self._opened
        self._paths: dict[str, dict[Path, bool]] = {}
        self._crowded: set[str] = set()
        self._count = 0

    def see(self, row: dict[str, Any]) -> None:
        for key, value in row.items():
            paths = self._paths.setdefault(key, {})
            for path, leaf in self._leaves((key,), value):
                if path in paths or len(paths) < _MAX_NESTED_COLUMNS or ".".join(path) in self._chosen:
                    self._count += path not in paths
                    paths[path] = paths.get(path) or leaf is not None
                else:
                    self._crowded.add(key)
        if len(self._paths) > _MAX_COLUMNS or self._count > 5 * _MAX_COLUMNS:
            raise UnknownFormatError(
                f"the JSON has more than {_MAX_COLUMNS:,} different keys, so it is no table; "
                "write one object a row, with keys such as item, judge and verdict"
            )

    def paths(self) -> list[Path]:
        found: list[Path] = []
        for key, paths in self._paths.items():
            if key in self._crowded:
                found += [(key,), *(path for path in paths if path[1:] and ".".join(path) in self._chosen)]
            else:
                # A null where other rows have an object is no column of its own.
                parents = {path[:end] for path in paths for end in range(1, len(path))}
                found += [path for path, is_filled in paths.items() if is_filled or path not in parents]
        return found

    def cells(self, row: dict[str, Any], paths: list[Path]) -> list[str]:
        leaves: dict[Path, Any] = {(key,): row.get(key) for key in self._crowded}
        for key, value in row.items():
            leaves.update(self._leaves((key,), value))
        return [_cell(leaves.get(path)) for path in paths]

    def _leaves(self, path: Path, value: Any) -> Iterator[tuple[Path, Any]]:
        """A list is one cell, unless `--column` names something within it by position."""
        if isinstance(value, dict | list) and len(path) < limits.MAX_NESTING:
            name = ".".join(path)
            if name in self._opened or (isinstance(value, dict) and name not in self._whole):
                for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                    yield from self._leaves((*path, str(key)), inner)
                return
        if path == ("scores",) and isinstance(value, dict):
            # A criterion's number often comes with its reason.
            value = {
                name: one.get("score", one) if isinstance(one, dict) else one for name, one in value.items()
            }
        yield path, value


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    try:
        return _encode(value)
    except RecursionError:
        raise UnreadableError(f"a row is {values.too_deep()}") from None
