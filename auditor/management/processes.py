"""The module and arguments of each kind of process, whether `serve` supervises it or it runs alone."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

_CELERY = ("celery", "--quiet", "--app", "auditor.tasks")


def web(host: str, port: int, workers: int = 1) -> list[str]:
    return [
        *("granian", "auditor.wsgi:application", "--interface", "wsgi", "--http", "1", "--no-ws"),
        *("--host", host, "--port", str(port), "--log-level", "error", "--workers-kill-timeout", "3"),
        *("--workers", str(workers), "--respawn-failed-workers"),
        # Enough threads that requests which wait for a busy database leave room for the others.
        *("--blocking-threads", "32", "--backpressure", "512"),
    ]


def worker(queue: str) -> list[str]:
    alone = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    return [*_CELERY, "worker", *alone, "--queues", queue, "--hostname", f"{queue}@%h"]


def beat() -> list[str]:
    # The schedule is one fixed entry, so it needs no file to remember it.
    return [*_CELERY, "beat", "--scheduler", "celery.beat.Scheduler"]


def become(command: Sequence[str]) -> NoReturn:
    """Replaces this process, so that a container's signals reach the real one."""
    os.execv(sys.executable, [sys.executable, "-P", "-m", *command])
