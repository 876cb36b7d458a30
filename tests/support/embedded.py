"""`auditor serve` on SQLite, with the ways to break it. It answers to the same names as `Cluster`."""

import resource
import sqlite3
from contextlib import closing, contextmanager, suppress

from tests.support.processes import is_alive, kill_tree
from tests.support.server import Api, Server
from tests.support.services import wait_for

# The analysis of such a point counts for ever when it comes to save its traces.
_STALL = """
    CREATE TRIGGER stall BEFORE INSERT ON store_trace WHEN NEW.point LIKE 'stalled%' BEGIN
        SELECT count(*) FROM (WITH RECURSIVE ever(n) AS (SELECT 1 UNION ALL SELECT 1 FROM ever) SELECT n FROM ever);
    END
"""
_SLOW_WORKER = "slow@"


class Embedded(Server):
    def __init__(self, folder):
        super().__init__(folder, AUDITOR_DATABASE_TIMEOUT_S="3")
        self.urls = [self.url]

    def mend(self):
        """Starts `serve` if it is not running. The rest is its own job."""
        if self.process is None or self.ended():
            self.start()
        wait_for(lambda: Api(self.url, "").get("/healthz").ok, "the web server", ignoring=OSError)
        return self

    def ended(self):
        return [] if self.process.poll() is None else ["serve"]

    def kill_web(self):
        self.kill("granian")

    def kill_everything(self):
        children = kill_tree(self.process)
        wait_for(lambda: not any(map(is_alive, children)), "the children to end")

    def _connect(self):
        return closing(sqlite3.connect(self.folder / "home" / "auditor.db", 60, isolation_level=None))

    def query(self, statement):
        with self._connect() as connection:
            return [value for (value,) in connection.execute(statement)]

    @contextmanager
    def stalling(self):
        """Meanwhile no analysis of a point whose name starts with `stalled` can finish. Only a kill ends one."""
        self.query(_STALL)
        try:
            yield
        except BaseException:
            self.kill(_SLOW_WORKER)
            raise
        finally:
            self.query("DROP TRIGGER stall")

    def stalled_workers(self):
        held = self.query(
            "SELECT 1 FROM store_lease WHERE kind = 'analysis' AND subject LIKE 'stalled%' AND token > ''"
        )
        return [_SLOW_WORKER] if held else []

    @contextmanager
    def write_locked(self):
        with self._connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def disk_full(self):
        """No process of the server can write a byte to any file: the database, the queue or the log."""
        usual, most = resource.getrlimit(resource.RLIMIT_FSIZE)
        try:
            self._limit_files(0, most)
            yield
        finally:
            self._limit_files(usual, most)

    def _limit_files(self, *limits):
        # The supervisor comes first, since a child that it starts meanwhile inherits its limit.
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, limits)
        for pid in self.processes():
            with suppress(ProcessLookupError):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
