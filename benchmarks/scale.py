"""What changes as a project grows to a million events."""

import itertools
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks import workload
from benchmarks.ingest import directly, warm_up
from benchmarks.pages import Browser
from benchmarks.results import Result
from benchmarks.running import MIB, auditor, family, seconds_until, send_events, settle
from tests.support.inputs import shared_pair
from tests.support.receivers import Receiver
from tests.support.server import Server

SMALL = 10_000
GIGABYTE_MIB = 10**9 / MIB
_NAME = "growing"
_PROJECT = f"from auditor.store.models import *; project = Project.objects.get(name={_NAME!r}); "
_serial = itertools.count()


class Growing:
    """One project on a server of its own."""

    def __init__(self, server: Server, source: Iterator[workload.Fields]) -> None:
        warm_up(server)
        self.server, self.api, self._source = server, server.api(_NAME), source

    def add(self, count: int) -> tuple[float, float]:
        """The events acknowledged a second, and the seconds until all of them are analysed."""
        sending = send_events(self.api, workload.bodies(self._source, count))
        return count / sending, sending + settle(self.api)

    def in_shell(self, code: str) -> str:
        return self.server.run("shell", "--no-imports", "--command", _PROJECT + code, check=True).stdout

    def ask_for_analysis(self) -> None:
        """Any new configuration has every point analysed again."""
        config = {"aliases": {f"unused-{next(_serial)}": "gpt-4o"}}
        self.api.put("/api/v1/config", json=config).raise_for_status()

    def full_analysis(self) -> tuple[float, float]:
        """Its seconds, and the highest resident memory that any process has reached so far."""
        self.ask_for_analysis()
        seconds = settle(self.api)
        return seconds, max(map(_peak_mib, (one.pid for one in family(self.server.process.pid))))

    def points_analysed_after_one_event(self) -> int:
        times = "print(*project.results.filter(lane='analysis').values_list('analysed_at'), sep='\\n')"
        before = set(self.in_shell(times).splitlines())
        self.api.post("/api/v1/events", json=[{"kind": "end", "point": "agent"}]).raise_for_status()
        settle(self.api)
        return len(set(self.in_shell(times).splitlines()) - before)

    def alert_delay(self, receiver: Receiver) -> float:
        point = f"offending-{next(_serial)}"
        start = time.perf_counter()
        self.api.post("/api/v1/events", json=shared_pair(point=point, trace=point)).raise_for_status()
        seconds_until(lambda: any(json.dumps(point).encode() in one.body for one in receiver.requests))
        return time.perf_counter() - start

    def alert_delays(self) -> tuple[float, float]:
        """During a full analysis, and when idle."""
        busy, idle = [], []
        with Receiver() as receiver:
            self.in_shell(
                "from auditor.alerts.channels import KINDS; project.channels.create("
                f"kind='webhook', target={receiver.url!r}, secret=KINDS['webhook'].new_secret())"
            )
            for _ in range(3):
                idle.append(self.alert_delay(receiver))
                settle(self.api)
                self.ask_for_analysis()
                time.sleep(1.5)
                busy.append(self.alert_delay(receiver))
                settle(self.api)
        return median(busy), median(idle)


def _peak_mib(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


@contextmanager
def _growing(database: str, source: Iterator[workload.Fields]) -> Iterator[Growing]:
    with auditor(database, AUDITOR_ALLOW_PRIVATE_WEBHOOKS="true") as server:
        yield Growing(server, source)


def _analysis(what: str, project: Growing) -> Iterator[Result]:
    seconds, peak = project.full_analysis()
    reading = directly(project.server, "read", _NAME)
    yield Result(f"Full analysis {what}, against reading the rows", seconds, reading, "s", at_most=4)
    yield Result(f"Peak memory {what}, against 1 GB", peak, GIGABYTE_MIB, "MiB", at_most=1)


def _pages(small: Browser, large: Browser) -> Iterator[Result]:
    before, after = small.p95_ms(), large.p95_ms()
    for kind, pages in after.items():
        worst = max(pages, key=lambda page: pages[page] / before[kind][page])
        name = f"{kind}, worst of {len(pages)} (`{worst.partition('?')[2][:30]}`)" if len(pages) > 1 else kind
        yield Result(f"{name}, against 10,000 events", pages[worst], before[kind][worst], "p95 ms", at_most=2)
    searches = large.whole_search_ms(), small.whole_search_ms()
    yield Result("Searching to the end for a word that is absent", *searches, "ms", at_most=2)


def measure(database: str, events: int) -> Iterator[Result]:
    tenth = events // 10
    with _growing(database, workload.events()) as project:
        empty_rate, tenth_s = project.add(tenth)

    with _growing(database, workload.events()) as project:
        _, whole_s = project.add(events)
        yield Result(
            "Sending and analysing, against a tenth of the events", whole_s, tenth_s, "s", at_most=12
        )
        yield from _analysis("of three points", project)
        with _growing(database, workload.events()) as small:
            small.add(SMALL)
            yield from _pages(*(Browser(one.server, one.api, _NAME) for one in (small, project)))
        yield Result(
            "Analysed again after one event",
            project.points_analysed_after_one_event(),
            1,
            "points",
            at_most=1,
        )
        yield Result(
            "Event to webhook during a full analysis, against idle", *project.alert_delays(), "s", at_most=2
        )
        yield Result("Ingest when full, against empty", project.add(tenth)[0], empty_rate, "events/s", 0.7)

    with _growing(database, workload.events(workload.ONE_PANEL, hashed=True)) as project:
        empty_rate, _ = project.add(tenth)
        project.add(events - tenth)
        yield from _analysis("of one point", project)
        yield Result("The same ingest with hashed ids", project.add(tenth)[0], empty_rate, "events/s")
