"""A retry copies the finished samples of a failed run, which must not count twice."""

import hashlib
import json

from auditor.core.clock import parse_time
from auditor.readers.inspect.logs import Json, Log, as_text, sample_events

_FAILED = ("error", "cancelled")


def start_of(sample: Json) -> str:
    times = (event.get("timestamp") for event in sample_events(sample))
    return as_text(sample.get("started_at") or next(times, None))


def shared_item(log: Log, sample: Json) -> str | None:
    """The item of a sample that another log of this task may hold too, or None if it is this run's alone."""
    task = as_text(log.spec.get("task_id"))
    if not task or not (log.status in _FAILED or _may_be_copied(log, sample)):
        return None
    # A sample that was run again has another uuid, and another answer.
    run = as_text(sample.get("uuid"))[:8]
    return f"{task}/{sample.get('id')}/{sample.get('epoch', 1)}" + (f"/{run}" if run else "")


def _may_be_copied(log: Log, sample: Json) -> bool:
    try:
        return parse_time(start_of(sample)) < parse_time(as_text(log.spec.get("created")))
    except ValueError:
        return bool(sample.get("uuid"))


def shared_id(fields: Json) -> str:
    """The same in every log that holds the event."""
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:32]
