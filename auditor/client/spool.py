"""Events that wait on disk, for any process with the same server and key to send."""

import fcntl
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from auditor.client.destinations import TooLarge

SEGMENT_BYTES = 2**19
LOCK_SECONDS = 0.5


def _private(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)


class Spool:
    """Writers append to an `.open` segment. A sender renames it `.full`, sends it and deletes it."""

    def __init__(self, root: str | os.PathLike[str] | None, url: str, key: str, max_bytes: int) -> None:
        cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
        root = root or os.environ.get("AUDITOR_SPOOL") or Path(cache, "byzantine-auditor", "spool")
        name = hashlib.sha256(f"{url}\n{key}".encode()).hexdigest()[:32]
        # Unlike `Path.expanduser`, this does not raise for a user without a home.
        self._folder = Path(os.path.expanduser(root), name).absolute()  # noqa: PTH111
        self._max_bytes = max_bytes

    def add(self, lines: list[bytes]) -> int:
        """Keeps as many of the first lines as fit, and says how many."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._locked("write", LOCK_SECONDS):
            sizes = {path: path.stat().st_size for path in self._segments()}
            # The leading newline parts these lines from one that a killed writer left unfinished.
            body, room, kept = bytearray(b"\n"), self._max_bytes - sum(sizes.values()), 0
            for line in lines:
                if len(body) + len(line) > room:
                    break
                body += line
                kept += 1
            if kept:
                usable = (path for path in sizes if path.suffix == ".open" and sizes[path] < SEGMENT_BYTES)
                path = next(usable, self._folder / f"{time.time_ns():016x}{os.urandom(4).hex()}.open")
                with open(path, "ab", opener=_private) as file:
                    file.write(body)
        return kept

    def drain(self, send: Callable[[list[bytes]], None]) -> bool:
        """Sends what is there now. False when another process is doing so."""
        if not self._segments():
            return True
        try:
            with self._locked("send", 0):
                with self._locked("write", LOCK_SECONDS):
                    full = [path.rename(path.with_suffix(".full")) for path in self._segments()]
                held_back = [line for path in full for line in self._send_segment(path, send)]
        except BlockingIOError:
            return False
        if held_back:
            raise TooLarge(held_back)
        return True

    def _send_segment(self, path: Path, send: Callable[[list[bytes]], None]) -> list[bytes]:
        """Lines that are too large for a proxy stay in it, and hold up no later segment."""
        try:
            if lines := [line + b"\n" for line in path.read_bytes().splitlines() if line]:
                send(lines)
        except TooLarge as error:
            if len(error.lines) < len(lines):
                with open(draft := path.with_suffix(".draft"), "wb", opener=_private) as file:
                    file.writelines(error.lines)
                draft.replace(path)
            return error.lines
        with self._locked("write", LOCK_SECONDS):
            path.unlink()
        return []

    def _segments(self) -> list[Path]:
        try:
            return sorted(path for path in self._folder.iterdir() if path.suffix in (".open", ".full"))
        except OSError:
            return []

    @contextmanager
    def _locked(self, name: str, seconds: float) -> Iterator[None]:
        status = self._folder.stat()
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            raise PermissionError(f"{self._folder} is not private to this user")
        deadline = time.monotonic() + seconds
        with open(self._folder / f"{name}.lock", "ab", buffering=0, opener=_private) as file:
            while True:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if time.monotonic() >= deadline:
                        raise
                    time.sleep(0.002)
            try:
                yield
            finally:
                # Closing is not enough when a child was forked meanwhile and holds a copy.
                fcntl.flock(file, fcntl.LOCK_UN)
