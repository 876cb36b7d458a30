"""What one more item costs at a large point, beside the release that analysed every event again."""

import io
import itertools
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import workload
from benchmarks.results import Result
from benchmarks.running import auditor, send_events, settle, wait_until_idle, workers_cpu
from tests.support.server import Api, Server

RELEASE = "156f61d"
EVENTS = 100_000
ROUNDS = 3


class _Point:
    def __init__(self, server: Server, run: workload.Run) -> None:
        self.server, self.api = server, server.api("large")
        source = workload.events((run,))
        send_events(self.api, workload.bodies(source, EVENTS))
        self._items = (list(own) for _, own in itertools.groupby(source, lambda event: event["trace"]))
        self.one_more()

    def one_more(self) -> float:
        wait_until_idle(self.server)
        before = workers_cpu(self.server, "slow")
        _send(self.api, next(self._items))
        return workers_cpu(self.server, "slow") - before


def _send(api: Api, events: list[workload.Fields]) -> None:
    api.post("/api/v1/events", json=events).raise_for_status()
    # The release has no other route for it.
    settle(api, "status")


def measure(database: str) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parents[1])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(release, filter="data")
        for what, run in (("panel", workload.review), ("repair loop", workload.forge)):
            with auditor(database) as ours, auditor(database, PYTHONPATH=release) as theirs:
                points = [_Point(server, run) for server in (ours, theirs)]
                rounds = [[point.one_more() for point in points] for _ in range(ROUNDS)]
            now, then = map(median, zip(*rounds, strict=True))
            yield Result(
                f"One more item at a {what}, slow worker", now, then, "CPU-s", at_most=round(1 / 6, 3)
            )
