"""A connection that gives up on a PostgreSQL that hangs. The server's own timeouts would hang with it."""

import time
from contextlib import suppress
from typing import Any, Self, TypeVar

import psycopg
from django.conf import settings
from psycopg.abc import PQGen

T = TypeVar("T")

# The least that libpq waits for a connection.
PROBE_S = 2
# A statement that is seen at work gets so many times the usual wait.
MOST_WAITS = 8
_IS_WORKING = """
    SELECT FROM pg_stat_activity
    WHERE pid = %s AND state = 'active' AND coalesce(wait_event_type, '') NOT IN ('Lock', 'Client')
"""


class WatchedConnection(psycopg.Connection[Any]):
    _address: tuple[str, dict[str, Any]]
    _is_probe = False

    @classmethod
    def connect(cls, conninfo: str = "", **options: Any) -> Self:
        connection = super().connect(conninfo, **options)
        connection._address = conninfo, options
        return connection

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, exchange: PQGen[T]) -> PQGen[T]:
        """Psycopg resumes an exchange ten times a second, with nothing when the socket is not ready."""
        patience = PROBE_S if self._is_probe else settings.DATABASE_TIMEOUT_S
        heard, waits = time.monotonic(), 0
        try:
            awaited = next(exchange)
            while True:
                if ready := (yield awaited):
                    heard = time.monotonic()
                elif time.monotonic() - heard > patience:
                    waits += 1
                    if self._is_probe or not self._goes_on(may=waits < MOST_WAITS):
                        self.pgconn.finish()
                        raise psycopg.OperationalError(f"PostgreSQL did not answer in {waits * patience} s")
                    heard = time.monotonic()
                awaited = exchange.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result

    def _goes_on(self, *, may: bool) -> bool:
        """Asks on another connection whether the statement is merely long."""
        conninfo, options = self._address
        with (
            suppress(psycopg.Error),
            self.connect(conninfo, **options | {"connect_timeout": PROBE_S}) as probe,
        ):
            probe._is_probe = True
            if may and probe.execute(_IS_WORKING, [self.info.backend_pid]).rowcount:
                return True
            # Or it would stay in the queue for its lock, and such leftovers would use up the connections.
            self.cancel_safe(timeout=PROBE_S)
        return False
