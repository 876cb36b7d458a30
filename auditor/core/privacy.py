"""Hashes or drops the free text of an event, and keeps what the rules need of it."""

import hashlib
import re
from collections.abc import Collection
from typing import Any

import msgspec

from auditor.core.defects import fingerprint
from auditor.core.events import Defect, Event, Repair, Tool, Verdict, Watchdog
from auditor.core.watchdog.calls import value_hash

KEEP, HASH, DROP = "keep", "hash", "drop"
_HASHED = re.compile(r"sha256:[0-9a-f]{64}")


def hashed(text: str) -> str:
    return (
        text
        if _HASHED.fullmatch(text)
        else f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
    )


def _without_text(value: Any, policy: str) -> Any:
    """Nobody knows what an unknown field holds, so every string in it counts as a prompt."""
    if isinstance(value, dict):
        return {key: _without_text(one, policy) for key, one in value.items()}
    if isinstance(value, list):
        return [_without_text(one, policy) for one in value]
    return (hashed(value) if policy == HASH else None) if isinstance(value, str) else value


def _fingerprints(defects: list[Defect] | None) -> list[Defect] | None:
    """A defect is a judge's own words. Its fingerprint is enough to follow it through a loop."""
    return defects and [
        {"fingerprint": fingerprint(one)}
        | ({"target": one["target"]} if isinstance(one, dict) and "target" in one else {})
        for one in defects
    ]


def redact_event(event: Event, policy: str, volatile: Collection[str] = ()) -> Event:
    """Doing it twice changes nothing more."""
    if policy == KEEP:
        return event
    changes = {"text": _without_text(event.text, policy), "attrs": _without_text(event.attrs, policy)}
    if isinstance(event, Verdict | Watchdog) and event.error:
        changes["error"] = hashed(event.error) if policy == HASH else "error"
    if isinstance(event, Verdict):
        changes["defects"] = _fingerprints(event.defects)
    elif isinstance(event, Repair):
        changes["addressed"] = _fingerprints(event.addressed)
    elif isinstance(event, Tool):
        # Even when dropping: without hashes no tool loop could be found.
        for name, value, digest in (
            ("args", event.args, event.args_hash),
            ("result", event.result, event.result_hash),
        ):
            if value is not None:
                changes |= {
                    name: None,
                    f"{name}_hash": digest if digest and not volatile else value_hash(value, volatile),
                }
    return msgspec.structs.replace(event, **changes)
