"""Where a batch of lines goes: a server or a file."""

import http.client
import json
import os
import time
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import urlsplit

from auditor.client.tally import Tally

REQUEST_SECONDS = 30
MAX_ANSWER_BYTES = 4 * 2**20
MAX_RETRY_AFTER_SECONDS = 3600
# Sending the same events again would get the same answer. Any other status may pass, so they are kept.
REFUSALS = (400, 401, 403, 413, 415, 422)


class Away(Exception):
    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


def seconds_to_wait(retry_after: str) -> float:
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        is_count = retry_after.strip().isdigit()
        seconds = (
            float(retry_after) if is_count else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    return min(max(seconds, 0), MAX_RETRY_AFTER_SECONDS)


class File:
    def __init__(self, path: str | os.PathLike[str], tally: Tally) -> None:
        self._path, self._tally = Path(path).expanduser().absolute(), tally

    def send(self, lines: list[bytes]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # One appending write, so that the lines of several processes stay whole.
        with self._path.open("ab", buffering=0) as file:
            body = b"".join(lines)
            if file.write(body) != len(body):
                raise Away("the disk is full")
        self._tally.add("sent", len(lines))


class Server:
    """Uses `http.client`, which follows neither redirects nor proxies: the key goes to one host."""

    def __init__(self, url: str, key: str, tally: Tally) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("the URL must start with http:// or https:// and name a host")
        if not (key and key.isascii() and key.isprintable()):
            raise ValueError("the key is missing or malformed (AUDITOR_KEY)")
        secure = parts.scheme == "https"
        self._connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        self._host, self._port = parts.hostname, parts.port or (443 if secure else 80)
        self._path = f"{parts.path.rstrip('/')}/api/v1/events"
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/x-ndjson"}
        self._tally = tally

    def send(self, lines: list[bytes]) -> None:
        with closing(self._connect(self._host, self._port, timeout=REQUEST_SECONDS)) as connection:
            # A server may refuse a large body and hang up while it is still being written.
            with suppress(BrokenPipeError, ConnectionResetError):
                connection.request("POST", self._path, b"".join(lines), self._headers)
            response = connection.getresponse()
            status = response.status
            body = response.read(MAX_ANSWER_BYTES) if status in (200, 400) else b""
        if status == 413 and len(lines) > 1:
            self.send(lines[: len(lines) // 2])
            self.send(lines[len(lines) // 2 :])
        elif status == 200 or status in REFUSALS:
            self._count(status, body, len(lines))
        else:
            hint = ", and redirects are not followed" if 300 <= status < 400 else ""
            raise Away(
                f"the answer was {status}{hint}", seconds_to_wait(response.getheader("Retry-After", ""))
            )

    def _count(self, status: int, body: bytes, total: int) -> None:
        try:
            faults = json.loads(body)["rejected"] if body else []
        except (ValueError, LookupError, TypeError):
            if status == 200:
                raise Away("the answer was not an auditor's receipt") from None
            faults = []
        rejected = len({fault["line"] for fault in faults}) if status == 200 else total
        self._tally.add("sent", total - rejected)
        self._tally.add("rejected", rejected)
        for fault in faults:
            field = fault["field"] or "event"
            self._tally.warn_once(f"field {field}", f"an event was rejected: {field}: {fault['message']}")
        if rejected and not faults:
            hint = " Check the key and its scope." if status in (401, 403) else ""
            self._tally.warn_once(str(status), f"the server refused events with status {status}.{hint}")
