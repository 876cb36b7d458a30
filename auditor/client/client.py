"""The object that an application holds."""

import json
import os
from typing import Any, Self, Unpack

from auditor.client import lifecycle
from auditor.client.destinations import File, Server
from auditor.client.fields import Common
from auditor.client.outbox import Outbox
from auditor.client.recorder import Recorder
from auditor.client.snapshot import snapshot
from auditor.client.spool import Spool
from auditor.client.stamps import stamp
from auditor.client.tally import Stats, Tally
from auditor.client.trace import Trace


class Auditor(Recorder):
    """Sends events to `url` in the background, or appends them to `file`. Only `canary` raises.

    `url` and `key` default to AUDITOR_URL and AUDITOR_KEY. Make one for the whole application.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        file: str | os.PathLike[str] | None = None,
        env: str | None = None,
        spool: str | os.PathLike[str] | None = None,
        max_queue_bytes: int = 32 * 2**20,
        max_spool_bytes: int = 128 * 2**20,
    ) -> None:
        self._env, self._tally = env, Tally()
        self._outbox: Outbox | None = None
        try:
            url = (os.environ.get("AUDITOR_URL", "") if url is None else url).strip().rstrip("/")
            key = (os.environ.get("AUDITOR_KEY", "") if key is None else key).strip()
            if file:
                outbox = Outbox(File(file, self._tally), None, self._tally, max_queue_bytes)
            elif url:
                server = Server(url, key, self._tally)
                outbox = Outbox(server, Spool(spool, url, key, max_spool_bytes), self._tally, max_queue_bytes)
            else:
                raise ValueError("there is neither a URL (AUDITOR_URL) nor a file")
        except Exception as error:
            self._tally.warn_once("setup", f"no events will be sent, because {error}.")
            return
        self._outbox = outbox
        lifecycle.open_outboxes[outbox] = self._tally
        outbox.start()

    def trace(self, point: str, name: str | None = None, /, **defaults: Unpack[Common]) -> Trace:
        """A run at a decision point, for a `with` block. `defaults` go on each of its events."""
        return Trace(self, point, str(stamp()["id"]) if name is None else name, defaults)

    def record(self, kind: str, /, **fields: Any) -> None:
        if not self._outbox:
            self._tally.add("dropped")
            return
        try:
            event = {"kind": kind, **stamp()} | ({"env": self._env} if self._env else {})
            event |= {name: value for name, value in fields.items() if value is not None}
            line = json.dumps(snapshot(event), separators=(",", ":")).encode() + b"\n"
            self._outbox.put(line, durable=lifecycle.may_end_abruptly())
        except Exception as error:
            self._tally.drop(1, f"recording raised {type(error).__name__}")

    def flush(self, timeout: float = 10) -> bool:
        """Sends what is waiting. False when some of it still waits, after a failure or `timeout` seconds."""
        return self._outbox.flush(timeout) if self._outbox else True

    def close(self, timeout: float = lifecycle.EXIT_SECONDS) -> None:
        """Flushes, spools what is left and stops the thread. Exit does this by itself."""
        if self._outbox:
            self._outbox.close(timeout)
            lifecycle.open_outboxes.pop(self._outbox, None)

    @property
    def stats(self) -> Stats:
        return self._tally.stats

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
