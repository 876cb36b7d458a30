"""When two tool calls are the same call."""

import hashlib
from collections.abc import Collection
from contextlib import suppress

import msgspec

from auditor.core.events import Tool, canonical_json


def _stripped(value: object, path: str, volatile: Collection[str]) -> object:
    if isinstance(value, list):
        return [_stripped(one, path, volatile) for one in value]
    if not isinstance(value, dict):
        return value
    endings = tuple(f".{name}" for name in volatile)
    return {
        key: _stripped(one, f"{path}.{key}", volatile)
        for key, one in value.items()
        if not f"{path}.{key}".endswith(endings)
    }


def _comparable(name: str, value: object, digest: str | None, volatile: Collection[str]) -> object:
    """The sender's hash wins, since a value may be cut short, unless fields must come out of the value."""
    if digest is not None and (value is None or not volatile):
        return digest
    # Tracing libraries send arguments and results as JSON in a string.
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(msgspec.DecodeError, RecursionError):
            decoded = msgspec.json.decode(value)
            return _stripped(decoded, f".{name}", volatile)
    return _stripped(value, f".{name}", volatile) if volatile else value


def has_result(call: Tool) -> bool:
    return call.result is not None or call.result_hash is not None


def is_comparable(call: Tool) -> bool:
    """A tool's name alone says nothing: healthy runs often call one tool many times running."""
    return has_result(call) or call.args is not None or call.args_hash is not None


def call_hash(call: Tool, volatile: Collection[str] = ()) -> bytes:
    """A volatile field is a key at any depth, or the end of a dotted path such as `result.meta.time`."""
    args = _comparable("args", call.args, call.args_hash, volatile)
    result = _comparable("result", call.result, call.result_hash, volatile)
    return hashlib.sha256(canonical_json([call.tool, args, result])).digest()


def value_hash(value: object, volatile: Collection[str] = ()) -> str:
    """Stands in for arguments or a result that must not be stored."""
    plain = _comparable("result", _comparable("args", value, None, volatile), None, volatile)
    return hashlib.sha256(canonical_json(plain)).hexdigest()
