"""One run at one decision point."""

import os
import threading
from collections.abc import Mapping
from typing import Any, Self

from auditor.client.recorder import Recorder
from auditor.client.snapshot import snapshot


class Trace(Recorder):
    """Fills in the point and the trace, numbers each item's attempts, and records the end."""

    def __init__(self, parent: Recorder, point: str, name: str, defaults: Mapping[str, object]) -> None:
        self.name = name
        self._parent = parent
        self._defaults = snapshot({**defaults, "point": point, "trace": name})
        self._attempts: dict[tuple[str, str], int] = {}
        self._ended = False
        self._pid = os.getpid()
        # One a process, since a fork may copy a lock that another thread holds.
        self._locks: dict[int, threading.RLock] = {}

    def record(self, kind: str, /, **fields: Any) -> None:
        event = self._defaults | {name: value for name, value in fields.items() if value is not None}
        subject = self._subject(event)
        with self._locks.setdefault(os.getpid(), threading.RLock()):
            latest = self._attempts.get(subject, 0)
            # A label without an attempt is about the last one that was judged.
            if kind != "label":
                attempt = event.setdefault("attempt", latest + (kind == "repair"))
                if isinstance(attempt, int) and attempt > latest:
                    self._attempts[subject] = attempt
            self._ended |= kind == "end" and subject == self._subject(self._defaults)
        self._parent.record(kind, **event)

    def _subject(self, event: Mapping[str, object]) -> tuple[str, str]:
        item = event.get("item")
        return str(snapshot(event["point"])), str(snapshot(self.name if item is None else item))

    def __enter__(self) -> Self:
        self._pid = os.getpid()
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        # A forked child that leaves the block does not end its parent's run.
        if self._ended or self._pid != os.getpid():
            return
        if raised:
            self.end("failure", text=raised.__name__)
        else:
            self.end()
