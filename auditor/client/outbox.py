"""The bounded queue between the host's threads and the thread that sends."""

import os
import threading
import time
from collections import deque
from contextlib import suppress

from auditor.client.destinations import Away, File, Server, TooLarge
from auditor.client.spool import Spool
from auditor.client.tally import Tally

BATCH_EVENTS = 1000
BATCH_BYTES = 2**19
BATCH_SECONDS = 0.5
MAX_BACKOFF_SECONDS = 30


class Outbox:
    def __init__(self, destination: Server | File, spool: Spool | None, tally: Tally, max_bytes: int) -> None:
        self._destination, self._spool, self._tally, self._max_bytes = destination, spool, tally, max_bytes
        self._closed = False
        self.restart()

    def restart(self) -> None:
        """Forgets the queue, locks and threads, which after a fork are the parent's."""
        self._changed = threading.Condition()
        self._queue: deque[bytes] = deque()
        self._in_flight: list[bytes] = []
        self._bytes = 0
        self._threads: dict[str, threading.Thread] = {}
        # Flushes are numbered: the latest asked for, the latest tried, and the latest that succeeded.
        self._asked = self._tried = self._done = 0

    def start(self) -> None:
        self._ensure_thread("send")

    def put(self, line: bytes, durable: bool) -> None:
        """A `durable` line is on disk on return, for a process that may end without notice."""
        if (durable or self._closed) and self._save([line]):
            self.start()
            return
        with self._changed:
            fits = not self._closed and self._bytes + len(line) <= self._max_bytes
            if fits:
                self._queue.append(line)
                self._bytes += len(line)
                if len(self._queue) == BATCH_EVENTS:
                    self._changed.notify_all()
        if not fits:
            self._tally.drop(1, "the client is closed" if self._closed else "the queue is full")
        self.start()
        # The sender may be stuck in a request, so another thread makes room.
        if self._bytes > self._max_bytes // 2:
            self._ensure_thread("spill")

    def request_flush(self) -> int:
        self.start()
        with self._changed:
            self._asked += 1
            self._changed.notify_all()
            return self._asked

    def flush(self, seconds: float) -> bool:
        ticket = self.request_flush()
        with self._changed:
            self._changed.wait_for(lambda: self._tried >= ticket or self._closed, seconds)
            return self._done >= ticket

    def close(self, seconds: float) -> None:
        self.flush(seconds)
        with self._changed:
            self._closed = True
            # The request under way may never end. If it does, the server sees duplicates; a file would not.
            if self._spool:
                self._give_back(self._in_flight)
                self._in_flight = []
            self._changed.notify_all()
        if spiller := self._threads.get("spill"):
            spiller.join(1)
        self._spill()
        while batch := self._take():
            self._tally.drop(len(batch), "they could be neither sent nor saved")

    def _ensure_thread(self, job: str) -> None:
        with self._changed:
            if self._closed or (job in self._threads and self._threads[job].is_alive()):
                return
            target = self._run if job == "send" else self._spill
            thread = threading.Thread(target=target, name=f"auditor-{job}", daemon=True)
            # No thread starts while the interpreter exits. Closing saves the queue.
            with suppress(RuntimeError):
                thread.start()
                self._threads[job] = thread

    def _run(self) -> None:
        backoff = pause = BATCH_SECONDS
        not_before = 0.0
        while True:
            with self._changed:
                if self._asked == self._tried and not self._closed:
                    self._changed.wait(pause)
                ticket = self._asked
            # A flush cuts our own backoff short, but not the wait that the server asked for.
            while not self._closed and (left := not_before - time.monotonic()) > 0:
                self._spill()
                time.sleep(min(left, 0.1))
            if self._closed:
                return
            try:
                if not self._deliver():
                    time.sleep(0.05)
                    continue
                self._done, backoff, pause = ticket, BATCH_SECONDS, BATCH_SECONDS
            except Exception as error:
                self._tally.warn_once(
                    "away", f"cannot deliver events ({error}). Trying again in the background."
                )
                self._spill()
                not_before = time.monotonic() + (error.retry_after if isinstance(error, Away) else 0)
                backoff = min(backoff * 2, MAX_BACKOFF_SECONDS)
                pause = backoff * (0.5 + os.urandom(1)[0] / 510)
            with self._changed:
                self._tried = ticket
                self._changed.notify_all()

    def _deliver(self) -> bool:
        waiting = len(self._queue)
        while waiting > 0:
            with self._changed:
                batch = self._in_flight = self._take()
            if not batch:
                break
            waiting -= len(batch)
            try:
                self._destination.send(batch)
                self._in_flight = []
            except TooLarge as error:
                with self._changed:
                    # Unless closing has taken the batch meanwhile.
                    self._in_flight = self._in_flight and error.lines
                raise
            finally:
                with self._changed:
                    self._give_back(self._in_flight)
                    self._in_flight = []
        if spiller := self._threads.get("spill"):
            spiller.join()
        return self._spool.drain(self._destination.send) if self._spool else True

    def _take(self) -> list[bytes]:
        batch: list[bytes] = []
        with self._changed:
            before = self._bytes
            while self._queue and len(batch) < BATCH_EVENTS and before - self._bytes < BATCH_BYTES:
                batch.append(self._queue.popleft())
                self._bytes -= len(batch[-1])
        return batch

    def _give_back(self, lines: list[bytes]) -> None:
        with self._changed:
            self._queue.extendleft(reversed(lines))
            self._bytes += sum(map(len, lines))

    def _spill(self) -> None:
        """Moves the queue to disk. What does not fit stays queued."""
        while batch := self._take():
            if unsaved := batch[self._save(batch) :]:
                self._give_back(unsaved)
                return

    def _save(self, lines: list[bytes]) -> int:
        try:
            if not self._spool:
                self._destination.send(lines)
                return len(lines)
            kept = self._spool.add(lines)
        except (OSError, ValueError, Away) as error:
            self._tally.warn_once("disk", f"cannot write events to disk ({error}).")
            return 0
        self._tally.add("spooled", kept)
        return kept
