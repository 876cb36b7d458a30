"""The compose file's commands as plain processes, which share nothing but PostgreSQL and Redis."""

import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psycopg
from ruamel.yaml import YAML

from tests.support.processes import kill_tree
from tests.support.server import AUDITOR, Api, Shell, clean_environment
from tests.support.services import Postgres, Redis, free_port, wait_for

SERVICES = YAML(typ="safe").load(Path(__file__).parents[2] / "compose.yaml")["services"]
SECRET = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOP"
REPLICAS = {"web": 2, "slow": 2}

# The analysis of such a point waits for an advisory lock when it comes to save its traces.
_STALL = """
    CREATE OR REPLACE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END';
    CREATE OR REPLACE TRIGGER stall BEFORE INSERT ON store_trace
        FOR EACH ROW WHEN (NEW.point LIKE 'stalled%') EXECUTE FUNCTION stall();
    SELECT pg_advisory_lock(1);
"""


class Cluster:
    """Its processes are named `web-1`, `web-2`, `slow-1` and so on."""

    def __init__(self, folder):
        self.folder, self.postgres, self.redis = folder, Postgres(), Redis()
        self.database, self.processes = self.postgres.new_database(), {}
        self._commands = {
            f"{name}-{number + 1}": service["command"]
            for name, service in SERVICES.items()
            if "build" in service
            for number in range(REPLICAS.get(name, 1))
        }
        self.urls = []
        for name in "web-1", "web-2":
            port = free_port()
            self._commands[name] = [
                *self._commands[name],
                *f"--host 127.0.0.1 --port {port} --workers 1".split(),
            ]
            self.urls.append(f"http://127.0.0.1:{port}")
        self._shell = Shell(AUDITOR, self._env("command"), folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._shell.close()
        self.kill(*self.processes)
        self.redis.stop()
        self.postgres.stop()

    def _env(self, name):
        return clean_environment(
            DATABASE_URL=self.database,
            CELERY_BROKER_URL=self.redis.url,
            AUDITOR_SECRET_KEY=SECRET,
            AUDITOR_URL=self.urls[0],
            AUDITOR_DATABASE_TIMEOUT_S="3",
            AUDITOR_HOME=str(self.folder / name),
            # Lets the database say which process is on each connection.
            PGAPPNAME=name,
        )

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def run(self, *arguments):
        return self._shell.run(*arguments)

    def api(self, project):
        return Api(self.urls[0], self.run("keys", "create", "--project", project))

    def mend(self):
        """Starts whatever is not running, as a container engine would."""
        for service in self.postgres, self.redis:
            if service.process.poll() is not None:
                service.start()
        for name, command in self._commands.items():
            if name not in self.processes or self.processes[name].poll() is not None:
                (self.folder / name).mkdir(exist_ok=True)
                with (self.folder / f"{name}.log").open("a") as log:
                    self.processes[name] = subprocess.Popen(
                        [*AUDITOR, *command],
                        env=self._env(name),
                        cwd=self.folder / name,
                        stdout=log,
                        stderr=log,
                    )
        for url in self.urls:
            wait_for(lambda url=url: Api(url, "").get("/healthz").ok, "a web server", ignoring=OSError)
        return self

    def ended(self):
        """The names of the processes that are not running."""
        return [name for name, process in self.processes.items() if process.poll() is not None]

    def kill(self, *names):
        for name in names:
            if self.processes[name].poll() is None:
                kill_tree(self.processes[name])

    def kill_web(self):
        self.kill("web-1", "web-2")

    def kill_everything(self):
        self.postgres.kill()
        self.kill(*self.processes)
        self.redis.stop()

    def query(self, statement):
        with psycopg.connect(self.database) as connection:
            return [value for (value,) in connection.execute(statement)]

    @contextmanager
    def stalling(self):
        """Meanwhile no analysis of a point whose name starts with `stalled` can finish."""
        with psycopg.connect(self.database, autocommit=True) as connection:
            connection.execute(_STALL)
            yield

    def stalled_workers(self):
        return self.query(
            "SELECT application_name FROM pg_stat_activity "
            "WHERE wait_event = 'advisory' AND query LIKE '%store_trace%' ORDER BY 1"
        )

    @contextmanager
    def paused(self, *names):
        """They keep their connections, and do nothing."""
        try:
            for name in names:
                self.processes[name].send_signal(signal.SIGSTOP)
            yield
        finally:
            for name in names:
                self.processes[name].send_signal(signal.SIGCONT)

    @contextmanager
    def read_only(self):
        """Every write fails as it does on a standby."""
        reload = "SELECT pg_reload_conf()"
        self.postgres.execute("ALTER SYSTEM SET default_transaction_read_only = on", reload)
        try:
            yield
        finally:
            self.postgres.execute("ALTER SYSTEM RESET default_transaction_read_only", reload)
