"""What changes as a project grows to a million events."""

import itertools
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median

from benchmarks import pages, workload
from benchmarks.ingest import directly, warm_up
from benchmarks.results import Result
from benchmarks.running import (
    auditor,
    family,
    peak_mib,
    seconds_until,
    send_events,
    settle,
    wait_until_idle,
    workers_cpu,
)
from tests.support.inputs import shared_pair
from tests.support.receivers import Receiver
from tests.support.server import Server

SMALL = 10_000
MOST_MIB = 400
STEADY_SECONDS = 45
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

    def analysis(self, *, first: bool) -> float:
        """The slow worker's CPU-seconds. A first analysis finds no cache and no list of traces."""
        wait_until_idle(self.server)
        if first:
            self.in_shell(
                "[one.objects.filter(project=project).delete() for one in (StoredSegment, Trace, TagSet)]"
            )
        before = workers_cpu(self.server, "slow")
        self.ask_for_analysis()
        settle(self.api)
        return workers_cpu(self.server, "slow") - before

    def peak_mib(self) -> float:
        """The highest resident memory that any process has reached so far."""
        return max(map(peak_mib, (one.pid for one in family(self.server.process.pid))))

    def steady_cpu(self) -> float:
        """The workers' CPU-seconds while three events arrive each second."""
        before = sum(workers_cpu(self.server, queue) for queue in ("quick", "slow"))
        for _ in range(STEADY_SECONDS):
            self.api.post("/api/v1/events", json=list(itertools.islice(self._source, 3))).raise_for_status()
            time.sleep(1)
        return sum(workers_cpu(self.server, queue) for queue in ("quick", "slow")) - before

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


@contextmanager
def _growing(database: str, source: Iterator[workload.Fields]) -> Iterator[Growing]:
    with auditor(database, AUDITOR_ALLOW_PRIVATE_WEBHOOKS="true") as server:
        yield Growing(server, source)


def _analysis(what: str, project: Growing) -> Iterator[Result]:
    first, again = project.analysis(first=True), project.analysis(first=False)
    reading = median(directly(project.server, "read", _NAME) for _ in range(3))
    yield Result(f"First analysis {what}", first, reading, "s", at_most=2)
    yield Result(f"Analysis {what} after a change of configuration", again, reading, "s", at_most=0.5)
    yield Result(f"Peak memory {what}", project.peak_mib(), MOST_MIB, "MiB", at_most=1)


def _from_empty(database: str, source: Iterator[workload.Fields], count: int) -> tuple[float, float]:
    with _growing(database, source) as project:
        return project.add(count)


def _three_points(database: str, events: int) -> Iterator[Result]:
    tenth = events // 10
    with _growing(database, workload.events()) as project:
        _, whole_s = project.add(events)
        _, tenth_s = _from_empty(database, workload.events(), tenth)
        yield Result("Ten times the events, sent and analysed", whole_s, tenth_s, "s", at_most=11)
        yield from _analysis("of three points", project)
        with _growing(database, workload.events()) as small:
            small.add(SMALL)
            browsers = (pages.Browser(one.server, _NAME) for one in (project, small))
            yield from pages.measure(*browsers, project.api.audit()["findings"][0]["id"])
        again = project.points_analysed_after_one_event()
        yield Result("Analysed again after one event", again, 1, "points", at_most=1)
        yield Result("Event to webhook during a full analysis", *project.alert_delays(), "s", at_most=2)
        empty_rate, _ = _from_empty(database, workload.events(), tenth)
        yield Result("Ingest when full, time-ordered ids", project.add(tenth)[0], empty_rate, "events/s", 0.7)


def _one_point(database: str, events: int) -> Iterator[Result]:
    hashed = partial(workload.events, workload.ONE_PANEL, hashed=True)
    with _growing(database, hashed()) as project:
        project.add(events)
        yield from _analysis("of one point", project)
        yield Result(
            "Three events a second into it", project.steady_cpu(), STEADY_SECONDS, "CPU-s", at_most=0.25
        )
        empty_rate, _ = _from_empty(database, hashed(), events // 10)
        yield Result("Ingest when full, hashed ids", project.add(events // 10)[0], empty_rate, "events/s")


def measure(database: str, events: int) -> Iterator[Result]:
    yield from _three_points(database, events)
    yield from _one_point(database, events)
