"""Copies any Python value into plain JSON, without raising and without consuming it."""

import dataclasses
import hashlib
import json
import math
from collections.abc import Mapping, Set
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Any

# The server takes 64 levels.
MAX_DEPTH = 60


def snapshot(value: object, parents: tuple[int, ...] = ()) -> Any:
    if id(value) in parents:
        return "<circular>"
    if len(parents) >= MAX_DEPTH:
        return "<too deep>"
    try:
        return _copy(value, (*parents, id(value)))
    except Exception:
        return f"<unreadable {type(value).__name__}>"


def _copy(value: Any, parents: tuple[int, ...]) -> Any:
    if isinstance(value, Enum):
        return snapshot(value.value, parents)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int):
        # Python refuses to print very long integers in decimal.
        return value if value.bit_length() <= 1024 else hex(value)
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): snapshot(member, parents) for key, member in list(value.items())}
    if isinstance(value, list | tuple):
        return [snapshot(member, parents) for member in value]
    if isinstance(value, Set):
        return sorted((snapshot(member, parents) for member in value), key=repr)
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="backslashreplace")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, BaseException):
        return f"{type(value).__name__}: {value}"
    if dataclasses.is_dataclass(value):
        shown = (field.name for field in dataclasses.fields(value) if field.repr)
        return {name: snapshot(getattr(value, name), parents) for name in shown}
    # Pydantic models and arrays.
    for method in ("model_dump", "tolist"):
        if hasattr(type(value), method):
            return snapshot(getattr(value, method)(), parents)
    return str(value)


def to_json(value: object) -> str:
    return json.dumps(snapshot(value), sort_keys=True, separators=(",", ":"))


def prompt_hash(prompt: object) -> str:
    """The SHA-256 of a final request: text, messages or a whole body. The order of keys does not count."""
    return hashlib.sha256(to_json(prompt).encode()).hexdigest()
