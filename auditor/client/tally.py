"""What became of the events, and the warnings that say why."""

import logging
import threading
from collections import Counter
from dataclasses import dataclass
from typing import Literal

log = logging.getLogger("auditor.client")


@dataclass(frozen=True)
class Stats:
    """Counts of events in this process. One that is `spooled` counts again once it is `sent`."""

    sent: int = 0
    spooled: int = 0
    rejected: int = 0
    dropped: int = 0


class Tally:
    def __init__(self) -> None:
        self._warned: set[str] = set()
        self.restart()

    def restart(self) -> None:
        self._lock = threading.RLock()
        self._counts: Counter[str] = Counter()

    def add(self, fate: Literal["sent", "spooled", "rejected", "dropped"], count: int = 1) -> None:
        with self._lock:
            self._counts[fate] += count

    def warn_once(self, cause: str, message: str) -> None:
        with self._lock:
            if cause in self._warned:
                return
            self._warned.add(cause)
        log.warning("Auditor: %s", message)

    def drop(self, count: int, reason: str) -> None:
        if count:
            self.add("dropped", count)
            self.warn_once(reason, f"dropping events, because {reason}. `stats.dropped` counts them.")

    @property
    def stats(self) -> Stats:
        with self._lock:
            return Stats(**self._counts)
