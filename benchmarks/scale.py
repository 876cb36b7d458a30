"""What changes as a project grows to a million events."""

import itertools
import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property, partial
from statistics import median
from typing import NamedTuple

from benchmarks import pages, workload
from benchmarks.ingest import directly, warm_up
from benchmarks.results import Result
from benchmarks.running import (
    auditor,
    cpu_seconds,
    database_cpu,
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
from tests.support.server import Api, Server

SMALL = 10_000
MOST_MIB = 400
ROUNDS = 3
# The first analysis after a lull does not rest, so traffic runs for a while before it is measured.
SETTLING_SECONDS, STEADY_SECONDS = 20, 120
_NAME = "growing"
_PROJECT = f"from auditor.store.models import *; project = Project.objects.get(name={_NAME!r}); "
_serial = itertools.count()


class Added(NamedTuple):
    # Events acknowledged a second.
    rate: float
    # Until all of them are analysed.
    seconds: float
    cpu_seconds: float


class Growing:
    """One project on a server of its own."""

    def __init__(self, server: Server, source: Iterator[workload.Fields]) -> None:
        warm_up(server)
        self.server, self.api, self._source = server, server.api(_NAME), source

    def add(self, count: int) -> Added:
        before = cpu_seconds(self.server.process.pid) + database_cpu(self.server)
        sending = send_events(self.api, workload.bodies(self._source, count))
        seconds = sending + settle(self.api)
        cpu = cpu_seconds(self.server.process.pid) + database_cpu(self.server) - before
        return Added(count / sending, seconds, cpu)

    def in_shell(self, code: str) -> str:
        return self.server.run("shell", "--no-imports", "--command", _PROJECT + code, check=True).stdout

    def ask_for_analysis(self) -> None:
        """Any new configuration has every point analysed again."""
        config = {"aliases": {f"unused-{next(_serial)}": "gpt-4o"}}
        self.api.put("/api/v1/config", json=config).raise_for_status()

    def label(self) -> None:
        item = self.in_shell("print(Trace.objects.filter(project=project, point='review').first())").strip()
        label = {"kind": "label", "point": "review", "item": item, "truth": "fail"}
        self.api.post("/api/v1/events", json=[label]).raise_for_status()

    def forget(self) -> None:
        """So that the next analysis finds no cache and no list of traces, as a first one does."""
        wait_until_idle(self.server)
        self.in_shell(
            "[one.objects.filter(project=project).delete() for one in (StoredSegment, Trace, TagSet)]"
        )

    def analysis(self, cause: Callable[[], None]) -> float:
        """The slow worker's and the database's CPU-seconds."""
        wait_until_idle(self.server)
        before = workers_cpu(self.server, "slow") + database_cpu(self.server)
        cause()
        settle(self.api)
        return workers_cpu(self.server, "slow") + database_cpu(self.server) - before

    def reading(self) -> float:
        before = database_cpu(self.server)
        return directly(self.server, "read", _NAME) + database_cpu(self.server) - before

    def peak_mib(self) -> float:
        """The highest resident memory that any process has reached so far."""
        return max(map(peak_mib, (one.pid for one in family(self.server.process.pid))))

    def steady(self, seconds: int) -> tuple[float, float]:
        """While three events arrive each second: the workers' CPU-seconds, and the median delay of a listing."""
        before = sum(workers_cpu(self.server, queue) for queue in ("quick", "slow"))
        start = time.monotonic()
        with ThreadPoolExecutor(1) as watcher:
            delays = []
            for second in range(seconds):
                self.api.post(
                    "/api/v1/events", json=list(itertools.islice(self._source, 3))
                ).raise_for_status()
                if second % 10 == 5:
                    delays.append(watcher.submit(self.listing_delay))
                time.sleep(max(0, start + second + 1 - time.monotonic()))
            used = sum(workers_cpu(self.server, queue) for queue in ("quick", "slow")) - before
        return used, median(delay.result() for delay in delays)

    @cached_property
    def browser(self) -> pages.Browser:
        return pages.Browser(self.server, _NAME)

    def listing_delay(self) -> float:
        """The seconds from sending a new trace until the list has it."""
        trace, api = f"awaited-{next(_serial)}", Api(self.api.url, self.api.key)
        vote = {
            "kind": "verdict",
            "component": "strict",
            "model": workload.JUDGES["strict"],
            "verdict": "pass",
        }
        api.post("/api/v1/events", json=[vote | {"point": "review", "trace": trace}]).raise_for_status()
        return seconds_until(partial(self.browser.lists, trace), every=0.2)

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


def _analyses(project: Growing) -> tuple[float, float, float, float]:
    """A shared machine's speed changes by the minute, so each round has its baseline in its middle."""
    project.forget()
    first = project.analysis(project.ask_for_analysis)
    reading = project.reading()
    return first, reading, project.analysis(project.ask_for_analysis), project.analysis(project.label)


def _analysis(what: str, project: Growing) -> Iterator[Result]:
    first, reading, again, labelled = map(
        median, zip(*(_analyses(project) for _ in range(ROUNDS)), strict=True)
    )
    yield Result(f"First analysis {what}", first, reading, "CPU-s", at_most=2)
    yield Result(f"Analysis {what} after a change of configuration", again, reading, "CPU-s", at_most=0.5)
    yield Result(f"Analysis {what} after a label", labelled, reading, "CPU-s", at_most=0.5)
    yield Result(f"Peak memory {what}", project.peak_mib(), MOST_MIB, "MiB", at_most=1)


def _from_empty(database: str, source: Iterator[workload.Fields], count: int) -> Added:
    with _growing(database, source) as project:
        return project.add(count)


def _ten_times(whole: Added, tenth: Added) -> Iterator[Result]:
    what = "Ten times the events, sent and analysed"
    yield Result(what, whole.seconds, tenth.seconds, "s", at_most=11)
    yield Result(what, whole.cpu_seconds, tenth.cpu_seconds, "CPU-s", at_most=11)


def growth(database: str, events: int) -> Iterator[Result]:
    """For a size at which the other measures would take too long. The events still fit into nine days."""
    source = partial(workload.events, apart=9 * 86_400 / events)
    with _growing(database, source()) as small, _growing(database, source()) as large:
        tenth = small.add(events // 10)
        wait_until_idle(small.server)
        yield from _ten_times(large.add(events), tenth)
        wait_until_idle(large.server)
        yield from pages.measure(large.browser, small.browser, large.api.audit()["findings"][0]["id"])


def _three_points(database: str, events: int) -> Iterator[Result]:
    tenth = events // 10
    with _growing(database, workload.events()) as project:
        whole, from_empty = project.add(events), _from_empty(database, workload.events(), tenth)
        yield from _ten_times(whole, from_empty)
        yield from _analysis("of three points", project)
        with _growing(database, workload.events()) as small:
            small.add(SMALL)
            yield from pages.measure(project.browser, small.browser, project.api.audit()["findings"][0]["id"])
        again = project.points_analysed_after_one_event()
        yield Result("Analysed again after one event", again, 1, "points", at_most=1)
        yield Result("Event to webhook during a full analysis", *project.alert_delays(), "s", at_most=2)
        empty = _from_empty(database, workload.events(), tenth)
        yield Result(
            "Ingest when full, time-ordered ids", project.add(tenth).rate, empty.rate, "events/s", 0.7
        )


def _one_point(database: str, events: int) -> Iterator[Result]:
    hashed = partial(workload.events, workload.ONE_PANEL, hashed=True)
    with _growing(database, hashed()) as project:
        project.add(events)
        yield from _analysis("of one point", project)
        with _growing(database, hashed()) as small:
            small.add(1000)
            # The first one also signs in.
            small.listing_delay()
            idle = median(small.listing_delay() for _ in range(5))
        project.steady(SETTLING_SECONDS)
        cpu, delay = project.steady(STEADY_SECONDS)
        yield Result("Three events a second into it", cpu, STEADY_SECONDS, "CPU-s", at_most=0.25)
        yield Result("A new trace is listed meanwhile", delay, idle, "s", at_most=2)
        empty = _from_empty(database, hashed(), events // 10)
        yield Result("Ingest when full, hashed ids", project.add(events // 10).rate, empty.rate, "events/s")


def measure(database: str, events: int) -> Iterator[Result]:
    yield from _three_points(database, events)
    yield from _one_point(database, events)
