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
# From the auditor itself, these would be the same the next time. A proxy's may pass, as may any other status.
REFUSALS = (400, 401, 403, 413)
OWN_REFUSAL = "Auditor-Refused"


class Away(Exception):
    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class TooLarge(Away):
    """A proxy lets these lines through not even one at a time. The rest of their batch was delivered."""

    def __init__(self, lines: list[bytes]) -> None:
        super().__init__("a proxy answered 413 to a single event, so raise its limit on bodies")
        self.lines = lines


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
        if held_back := self._send(lines):
            raise TooLarge(held_back)

    def _send(self, lines: list[bytes]) -> list[bytes]:
        """Returns the lines that are too large for a proxy."""
        with closing(self._connect(self._host, self._port, timeout=REQUEST_SECONDS)) as connection:
            # A server may refuse a large body and hang up while it is still being written.
            with suppress(BrokenPipeError, ConnectionResetError):
                connection.request("POST", self._path, b"".join(lines), self._headers)
            response = connection.getresponse()
            status = response.status
            receipt = _receipt(response.read(MAX_ANSWER_BYTES)) if status in (200, 400) else None
        if receipt:
            self._count(len(lines), *receipt)
        elif status == 413 and len(lines) > 1:
            return self._send(lines[: len(lines) // 2]) + self._send(lines[len(lines) // 2 :])
        elif status in REFUSALS and response.getheader(OWN_REFUSAL):
            self._tally.add("rejected", len(lines))
            hint = " Check the key and its scope." if status in (401, 403) else ""
            self._tally.warn_once(str(status), f"the server refused events with status {status}.{hint}")
        elif status == 413:
            return lines
        else:
            raise Away(
                f"the answer was {status}{_hint(status)}",
                seconds_to_wait(response.getheader("Retry-After", "")),
            )
        return []

    def _count(self, total: int, stored: int, faults: dict[str, str]) -> None:
        self._tally.add("sent", stored)
        self._tally.add("rejected", total - stored)
        for field, message in faults.items():
            self._tally.warn_once(f"field {field}", f"an event was rejected: {field}: {message}")


def _receipt(body: bytes) -> tuple[int, dict[str, str]] | None:
    """How many events the auditor has, and a fault of each field. None for anyone else's answer."""
    try:
        answer = json.loads(body)
        faults = {fault["field"] or "event": fault["message"] for fault in reversed(answer["rejected"])}
        return int(answer["accepted"] + answer["duplicates"]), faults
    except (ValueError, LookupError, TypeError):
        return None


def _hint(status: int) -> str:
    if 300 <= status < 400:
        return ", and redirects are not followed"
    if status == 200 or status in REFUSALS:
        return ", but not from the auditor's API: check the URL, any proxy, and AUDITOR_ALLOWED_HOSTS"
    return ""
