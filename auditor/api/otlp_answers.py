"""The bodies of OTLP's answers."""

import json
from typing import Any

from auditor.readers.records import Rejected

JSON, PROTOBUF = "application/json", "application/x-protobuf"


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _sized(field: int, content: bytes) -> bytes:
    return bytes([field << 3 | 2]) + _varint(len(content)) + content


def status_answer(message: str, is_json: bool) -> bytes:
    """A `google.rpc.Status`. It is written by hand, since its package would be a dependency for one field."""
    return (
        json.dumps({"message": message}).encode() if is_json else _sized(2, message.encode(errors="replace"))
    )


def export_answer(signal: str, rejected: list[Rejected], is_json: bool) -> bytes:
    """Empty on full success. The partial success of traces and of logs differs only in a JSON name."""
    if not rejected:
        return b"{}" if is_json else b""
    message = "; ".join(f"number {one.line}: {one.message}" for one in rejected[:5])
    if is_json:
        count: dict[str, Any] = {
            "rejectedSpans" if signal == "traces" else "rejectedLogRecords": str(len(rejected))
        }
        return json.dumps({"partialSuccess": {**count, "errorMessage": message}}).encode()
    return _sized(1, b"\x08" + _varint(len(rejected)) + _sized(2, message.encode(errors="replace")))
