"""Collects request bodies in memory, without a thread and within one budget for all of them."""

import asyncio
import io
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from auditor import limits

Receive = Callable[[], Awaitable[dict[str, Any]]]

# The budget, in bodies of the largest size.
LARGEST_AT_ONCE = 4


class StalledError(Exception):
    """The sender fell silent or left, so a part of the body is missing."""


class BusyError(Exception):
    """There is no room for the request now."""


class Arrivals:
    def __init__(self, largest: int) -> None:
        self.largest = largest
        self._room = LARGEST_AT_ONCE * largest
        self._sizes: dict[io.BytesIO, int] = {}
        self._unfinished: set[io.BytesIO] = set()

    @contextmanager
    def place(self) -> Iterator[io.BytesIO]:
        """An empty body, which counts against the budget until the block ends."""
        body = io.BytesIO()
        self._sizes[body] = 0
        try:
            yield body
        finally:
            self._release(body)

    async def fill(self, body: io.BytesIO, receive: Receive, length: int | None) -> None:
        """Stops early once the body is past the largest size, which each route refuses in its own words."""
        self._unfinished.add(body)
        has_more = True
        while has_more and not body.closed and body.tell() <= self.largest and body.tell() != length:
            try:
                async with asyncio.timeout(limits.MAX_PAUSE_S):
                    message = await receive()
            except TimeoutError:
                raise StalledError from None
            if message["type"] != "http.request":
                raise StalledError
            has_more = message.get("more_body", False)
            if not body.closed:
                self._add(body, message.get("body", b""))
        if body.closed:
            raise BusyError
        self._unfinished.remove(body)

    def _add(self, body: io.BytesIO, part: bytes) -> None:
        self._sizes[body] += body.write(part)
        self._room -= len(part)
        # The largest gives way, so that a few huge bodies that never end cannot keep the others out.
        while self._room < 0:
            largest = max(self._unfinished, key=self._sizes.__getitem__)
            self._release(largest)
            largest.close()

    def _release(self, body: io.BytesIO) -> None:
        self._room += self._sizes.pop(body, 0)
        self._unfinished.discard(body)
