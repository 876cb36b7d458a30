"""Starts `auditor serve` on loopback, sends to it, and reads what its processes use."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import requests

from tests.support import services
from tests.support.server import Api, Server

SENDERS = 3
MIB = 2**20
DATABASES = {"SQLite": "embedded", "PostgreSQL": "postgresql"}
JSON_LINES = {"Content-Type": "application/x-ndjson"}


@contextmanager
def auditor(database: str = "SQLite", **variables: str) -> Iterator[Server]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, DATABASES[database], is_first_start=True, **variables) as server,
    ):
        yield server.start()


def seconds_until(condition: Callable[[], object], every: float = 0.1, patience: float = 3600) -> float:
    start = time.perf_counter()
    while time.perf_counter() - start < patience:
        with suppress(requests.ConnectionError):
            if condition():
                return time.perf_counter() - start
        time.sleep(every)
    raise TimeoutError


def settle(api: Api, route: str = "progress") -> float:
    """The seconds until no work is outstanding."""
    return seconds_until(lambda: api.get(f"/api/v1/{route}").json().get("pending") is False, every=0.25)


def send(url: str, headers: dict[str, str], bodies: Iterable[bytes], senders: int = SENDERS) -> float:
    """The seconds until every body is acknowledged."""
    own = threading.local()

    def post(body: bytes) -> None:
        if not hasattr(own, "session"):
            own.session = requests.Session()
            own.session.trust_env = False
        while (answer := own.session.post(url, body, headers=headers, timeout=600)).status_code == 503:
            time.sleep(1)
        answer.raise_for_status()

    start = time.perf_counter()
    with ThreadPoolExecutor(senders) as pool:
        list(pool.map(post, bodies))
    return time.perf_counter() - start


def send_events(api: Api, bodies: Iterable[bytes], senders: int = SENDERS) -> float:
    return send(f"{api.url}/api/v1/events", {**api.headers, **JSON_LINES}, bodies, senders)


def family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def workers(server: Server, queue: str) -> list[psutil.Process]:
    found = []
    for one in family(server.process.pid):
        # The process for large jobs leaves when it is idle.
        with suppress(psutil.NoSuchProcess):
            if queue in one.cmdline():
                found.append(one)
    return found


def workers_cpu(server: Server, queue: str) -> float:
    """With that of a second process for large jobs, whether it is still there or has left."""
    return sum(sum(one.cpu_times()[:4]) for one in workers(server, queue))


def database_cpu(server: Server) -> float:
    """PostgreSQL works in processes of its own, and SQLite in those of its callers."""
    if "DATABASE_URL" not in server.env:
        return 0
    seconds = 0.0
    for one in family(services.postgres().process.pid):
        with suppress(psutil.NoSuchProcess):
            # The second pair are those of its children that have ended.
            seconds += sum(one.cpu_times()[:4])
    return seconds


def wait_until_idle(server: Server) -> None:
    """The search index, and the listing during a rest, go on after nothing is pending, and must not count later."""
    lists = "from auditor.store.models import Pending; print(Pending.objects.filter(kind='listing').count())"

    def is_idle() -> bool:
        before = workers_cpu(server, "slow")
        time.sleep(3)
        is_quiet = workers_cpu(server, "slow") - before < 0.1
        return (
            is_quiet and server.run("shell", "--no-imports", "--command", lists, check=True).stdout == "0\n"
        )

    seconds_until(is_idle)


def cpu_seconds(pid: int) -> float:
    return sum(times.user + times.system for times in (one.cpu_times() for one in family(pid)))


def resident_mib(pid: int) -> float:
    """Shared pages count in each process, which is the harder measure for the side with more processes."""
    return sum(one.memory_info().rss for one in family(pid)) / MIB


def peak_mib(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024
