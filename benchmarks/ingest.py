"""Native ingest over HTTP, beside inserting the same rows directly."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import workload
from benchmarks.results import Result
from benchmarks.running import SENDERS, auditor, send_events, settle
from tests.support.server import Server

EVENTS = 100_000
ROUNDS = 3


def directly(server: Server, *arguments: str) -> float:
    command = [sys.executable, "-m", "benchmarks.direct", *arguments]
    return float(subprocess.check_output(command, env=server.env, cwd=Path(__file__).parents[1]))


def warm_up(server: Server) -> None:
    api = server.api("warm-up")
    send_events(api, workload.bodies(workload.events(), 3 * workload.BATCH))
    settle(api)


def _over_http(database: str, senders: int) -> float:
    with auditor(database) as server:
        warm_up(server)
        return EVENTS / send_events(server.api("sent"), workload.bodies(workload.events(), EVENTS), senders)


def _direct(database: str) -> float:
    with auditor(database) as server:
        warm_up(server)
        return EVENTS / directly(server, "insert", str(EVENTS))


def measure(database: str) -> Iterator[Result]:
    rounds = [
        (_over_http(database, SENDERS), _over_http(database, 1), _direct(database)) for _ in range(ROUNDS)
    ]
    several, one, direct = map(median, zip(*rounds, strict=True))
    yield Result(f"Ingest by {SENDERS} senders", several, direct, "events/s", 0.6)
    yield Result("Ingest by one sender", one, direct, "events/s", 0.6)
