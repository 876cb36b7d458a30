"""Kombu's folder transport, made safe for several processes and for sudden death."""

import os
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads

_LONGEST_WAIT_S = 0.2


class Channel(filesystem.Channel):
    # Fan-out keeps routing tables in files that can be read half-written, and only direct queues are used.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, message: Any, **_: object) -> None:  # type: ignore[override]
        """Kombu writes in place, and a worker that reads half a message dies."""
        path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")
        draft = path.with_suffix(".draft")
        draft.write_text(dumps(message))
        draft.rename(path)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for message in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            taken = message.with_suffix(f".{os.getpid()}")
            try:
                message.rename(taken)
                return loads(taken.read_text())
            except (OSError, ValueError):
                # Another worker took it, or a power cut emptied it. The sweep sends it again if need be.
                continue
            finally:
                taken.unlink(missing_ok=True)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        """A worker hears that it is to stop only between two of these, which Celery lets last two seconds."""
        super().drain_events(connection, min(timeout or _LONGEST_WAIT_S, _LONGEST_WAIT_S))  # type: ignore[no-untyped-call]
