"""OTLP ingest, start-up and idle memory, beside MLflow. Both run on SQLite, one after the other."""

import os
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

import requests

from benchmarks import spans
from benchmarks.results import Result
from benchmarks.running import (
    auditor,
    cpu_seconds,
    resident_mib,
    seconds_until,
    send,
    settle,
    wait_until_idle,
)
from tests.support.services import free_port

SPANS = 20_000
ROUNDS = 3
# Long enough for every process to finish starting.
IDLE_S = 10
_PROTOBUF = {"Content-Type": "application/x-protobuf"}


class Side(NamedTuple):
    ready_s: float
    idle_mib: float
    wall_s: float
    cpu_s: float


def _load(
    pid: int, url: str, headers: dict[str, str], stored: Callable[[], int], finish: Callable[[], object]
) -> tuple[float, float]:
    """Wall time until the spans can be queried, and CPU time until all work that they cause is done."""
    warm_up, bodies = spans.requests(spans.BATCH, seed=0), spans.requests(SPANS, seed=1)
    send(f"{url}/v1/traces", headers | _PROTOBUF, warm_up)
    seconds_until(lambda: stored() == spans.BATCH)
    finish()
    before = cpu_seconds(pid)
    # One sender, as one exporter is. MLflow on SQLite is no faster with more.
    wall = send(f"{url}/v1/traces", headers | _PROTOBUF, bodies, senders=1)
    wall += seconds_until(lambda: stored() == spans.BATCH + SPANS)
    finish()
    return wall, cpu_seconds(pid) - before


def _ours() -> Side:
    start = time.perf_counter()
    with auditor() as server:
        ready = time.perf_counter() - start
        api = server.api("spans")
        time.sleep(IDLE_S)
        idle = resident_mib(server.process.pid)

        def derived() -> int:
            return api.get("/api/v1/status").json()["events"] * spans.SPANS_A_TRACE // spans.EVENTS_A_TRACE

        def finish() -> None:
            settle(api)
            wait_until_idle(server)

        load = _load(server.process.pid, server.url, dict(api.headers), derived, finish)
        return Side(ready, idle, *load)


@contextmanager
def _mlflow_server(program: Path, folder: str, port: int) -> Iterator[int]:
    quiet = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_MODEL_CATALOG_URI": "",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    command = [program, "server", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    process = subprocess.Popen(
        [*command, "--backend-store-uri", f"sqlite:///{folder}/mlflow.db"],
        env=os.environ | quiet,
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
    try:
        yield process.pid
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _mlflow(program: Path) -> Side:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder, _mlflow_server(program, folder, port) as pid:
        ready = seconds_until(lambda: requests.get(f"{url}/health", timeout=60).ok, patience=180)
        time.sleep(IDLE_S)
        idle = resident_mib(pid)

        def stored() -> int:
            with closing(sqlite3.connect(f"{folder}/mlflow.db", timeout=60)) as database:
                return int(database.execute("SELECT COUNT(*) FROM spans").fetchone()[0])

        return Side(ready, idle, *_load(pid, url, {"x-mlflow-experiment-id": "0"}, stored, lambda: None))


def measure(mlflow: Path) -> Iterator[Result]:
    rounds = [(_ours(), _mlflow(mlflow)) for _ in range(ROUNDS)]
    ours, theirs = (Side(*map(median, zip(*side, strict=True))) for side in zip(*rounds, strict=True))
    yield Result("OTLP, durable and derived", SPANS / ours.wall_s, SPANS / theirs.wall_s, "spans/s", 10)
    yield Result(
        "OTLP, analysis included", SPANS / ours.cpu_s, SPANS / theirs.cpu_s, "spans a CPU-second", 10
    )
    yield Result("Time to ready, from an empty folder", ours.ready_s, theirs.ready_s, "s", at_most=1)
    yield Result("Idle memory of all processes", ours.idle_mib, theirs.idle_mib, "MiB", at_most=1)
