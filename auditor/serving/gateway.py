"""Offers Django's WSGI application over ASGI, so that waiting for a slow client takes none of its turns."""

import asyncio
import io
import json
import sys
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.db import close_old_connections

from auditor.serving.arrivals import Arrivals, BusyError, Receive, StalledError

Message = dict[str, Any]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[dict[str, Any], Any], Iterable[bytes]]

# Enough that requests which wait for a busy database leave room for the others.
TURNS = 32
# A long download gives up its turn, but keeps its thread.
THREADS = 512
PART_BYTES = 256 * 1024


class Gateway:
    def __init__(self, application: Application, largest_body: int, longest_wait: float) -> None:
        self._application, self._longest_wait = application, longest_wait
        self._arrivals = Arrivals(largest_body)
        self._turns = asyncio.Semaphore(TURNS)
        self._threads = ThreadPoolExecutor(THREADS, "request")

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        environ = _environ(scope)
        declared = int(environ.get("CONTENT_LENGTH") or 0)
        # A form is read all the same, since only its fields let the page say what is wrong.
        is_form = environ.get("CONTENT_TYPE", "").startswith("multipart/")
        with self._arrivals.place() as body:
            try:
                if declared <= self._arrivals.largest or is_form:
                    await self._arrivals.fill(body, receive, declared or None)
                await self._take_turn()
            except StalledError:
                return await _refuse(send, 408, "The rest of the request did not arrive. Send it again.")
            except BusyError:
                return await _refuse(send, 503, "The server is busy. Try again.")
            environ |= {"wsgi.input": body, "CONTENT_LENGTH": str(declared or body.tell())}
            body.seek(0)
            answer = _Answer(receive, send, self._turns.release)
            try:
                rest = await answer.loop.run_in_executor(
                    self._threads, answer.make, self._application, environ
                )
            finally:
                answer.end_turn()
        return await answer.send(rest, has_more=False)

    async def _take_turn(self) -> None:
        try:
            async with asyncio.timeout(self._longest_wait):
                await self._turns.acquire()
        except TimeoutError:
            raise BusyError from None


class _Answer:
    def __init__(self, receive: Receive, send: Send, end_turn: Callable[[], None]) -> None:
        self.loop = asyncio.get_running_loop()
        self._receive, self._send = receive, send
        self._end_turn: Callable[[], None] | None = end_turn
        self._start: Message | None = None
        self._departure: asyncio.Task[None] | None = None

    def make(self, application: Application, environ: dict[str, Any]) -> bytes:
        """Runs in a thread. Returns what is not sent yet, which is all of an answer that is not streamed."""
        parts = application(environ, self._start_response)
        waiting = io.BytesIO()
        try:
            for part in parts:
                if waiting.tell() >= PART_BYTES:
                    # PostgreSQL's pool is small, and a client may take any time. Exports hold no cursor.
                    close_old_connections()
                    sending = self.send(waiting.getvalue(), has_more=True)
                    asyncio.run_coroutine_threadsafe(sending, self.loop).result()
                    waiting = io.BytesIO()
                    if self._departure and self._departure.done():
                        break
                waiting.write(part)
        finally:
            if close := getattr(parts, "close", None):
                close()
        return waiting.getvalue()

    def _start_response(self, status: str, headers: list[tuple[str, str]], *_: object) -> None:
        self._start = _start(int(status[:3]), headers)

    def end_turn(self) -> None:
        if self._end_turn:
            self._end_turn()
            self._end_turn = None

    async def send(self, part: bytes, *, has_more: bool) -> None:
        self.end_turn()
        if self._start:
            await self._send(self._start)
            self._start = None
            if has_more:
                self._departure = asyncio.create_task(self._until_departure())
        await self._send({"type": "http.response.body", "body": part, "more_body": has_more})

    async def _until_departure(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass


def _start(status: int, headers: Iterable[tuple[str, str]]) -> Message:
    encoded = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]
    return {"type": "http.response.start", "status": status, "headers": encoded}


async def _refuse(send: Send, status: int, detail: str) -> None:
    headers = {"Content-Type": "application/json", "Retry-After": "2", "Connection": "close"}
    await send(_start(status, headers.items()))
    await send({"type": "http.response.body", "body": json.dumps({"detail": detail}).encode()})


def _environ(scope: Message) -> dict[str, Any]:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
    }
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1").upper(), raw_value.decode("latin-1")
        # With an underscore it could pass for a header that a proxy vouches for.
        if "_" in name or name == "TRANSFER-ENCODING":
            continue
        key = name.replace("-", "_")
        if key in ("CONTENT_TYPE", "CONTENT_LENGTH"):
            environ[key] = value
        elif (key := f"HTTP_{key}") in environ:
            environ[key] += ("; " if name == "COOKIE" else ",") + value
        else:
            environ[key] = value
    return environ
