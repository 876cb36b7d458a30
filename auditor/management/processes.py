"""The module and arguments of each kind of process, whether `serve` supervises it or it runs alone."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from auditor import limits

# Each with the address at which this machine reaches it.
EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_CELERY = ("celery", "--quiet", "--app", "auditor.tasks")


def web(host: str, port: int, workers: int = 1) -> list[str]:
    return [
        *("granian", "auditor.asgi:application", "--interface", "asginl", "--http", "1", "--no-ws"),
        *("--host", host, "--port", str(port), "--log-level", "error", "--workers-kill-timeout", "3"),
        *("--workers", str(workers), "--respawn-failed-workers"),
        *("--backpressure", str(limits.MAX_CONNECTIONS)),
    ]


def admit_host(host: str) -> None:
    """Lets the web server answer to the name on which it listens, or on every address to any name."""
    if not os.environ.get("AUDITOR_ALLOWED_HOSTS", "").strip():
        name = f"[{host}]" if ":" in host else host
        os.environ["AUDITOR_ALLOWED_HOSTS"] = "*" if host in EVERY_ADDRESS else name


def worker(queue: str) -> list[str]:
    alone = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    return [*_CELERY, "worker", *alone, "--queues", queue, "--hostname", f"{queue}@%h"]


def beat() -> list[str]:
    # The schedule is one fixed entry, so it needs no file to remember it.
    return [*_CELERY, "beat", "--scheduler", "celery.beat.Scheduler"]


def become(command: Sequence[str]) -> NoReturn:
    """Replaces this process, so that a container's signals reach the real one."""
    os.execv(sys.executable, [sys.executable, "-P", "-m", *command])
