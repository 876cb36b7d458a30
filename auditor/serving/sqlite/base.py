"""SQLite that still reads on a full disk.

Even a reader needs 32 KiB for the log's index, in a file that the last connection deletes. When there is no room
for it, a read-only connection keeps the index in memory, and stays safe beside writers that come later.
"""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from typing import Any
from weakref import WeakSet

from django.db.backends.sqlite3 import base

_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_SHMOPEN", "SQLITE_IOERR_SHMSIZE")

_opening = threading.Lock()
_read_only: WeakSet["DatabaseWrapper"] = WeakSet()


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        with _opening:
            # A process has one index, so while that is read-only, no connection of it could write.
            if not _read_only:
                try:
                    # Django would leave a connection that failed open, and with it the index that has no room.
                    with closing(sqlite3.connect(**conn_params)) as probe:
                        probe.execute("PRAGMA schema_version").fetchall()
                        return super().get_new_connection(conn_params)
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorname not in _NO_ROOM:
                        raise
            path = Path(conn_params["database"]).absolute()
            for empty in "wal", "shm":
                # Only if missing, since closing a file drops every lock that this process has on it.
                if not (beside := path.with_name(f"{path.name}-{empty}")).exists():
                    beside.touch()
            address = f"{path.as_uri()}?mode=ro&readonly_shm=1"
            connection = super().get_new_connection(conn_params | {"database": address})
            _read_only.add(self)
            # It lasts for one request or job, and the next looks for room again.
            self.close_at = 0
            return connection

    def close(self) -> None:
        super().close()
        if self.connection is None:
            _read_only.discard(self)
