"""Keeps the web server and the workers running, and does the scheduler's job for them."""

import http.client
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import Error, connection
from kombu.exceptions import OperationalError as BrokerError

from auditor.management import processes
from auditor.store.heartbeats import SCHEDULER
from auditor.store.queues import QUEUES
from auditor.tasks.jobs import sweep
from auditor.tasks.presence import start_beating, stop_beating

logger = logging.getLogger(__name__)

TICK_S = 0.2
RESTART_AFTER_S = 1.0
# Requests in flight get this long. An interrupted job is taken up again at the next start.
STOP_WITHIN_S = 4.0


class Child:
    def __init__(self, name: str, *arguments: str) -> None:
        self.name = name
        self._command = [sys.executable, "-P", "-m", "auditor.management.child", *arguments]
        self._start()

    def _start(self) -> None:
        # In a group of its own, so that it can be ended together with whatever it started.
        self.process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=sys.stderr, process_group=0
        )
        self._started = time.monotonic()

    def restart_if_dead(self) -> None:
        if self.process.poll() is not None and time.monotonic() - self._started > RESTART_AFTER_S:
            logger.warning(
                "The %s stopped with status %s. Restarting it.", self.name, self.process.returncode
            )
            self.kill()
            self._start()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


class Supervisor:
    def __init__(self, host: str, port: int) -> None:
        self._stopping = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._request_stop)
        self._web = Child("web server", *processes.web(host, port))
        self._children = [
            self._web,
            *(Child(f"{queue} worker", *processes.worker(queue)) for queue in QUEUES),
        ]

    def _request_stop(self, *_: object) -> None:
        self._stopping = True

    def run(self, address: tuple[str, int], on_ready: Callable[[], None]) -> bool:
        """Returns when told to stop; False when the web server never came up."""
        try:
            # In a thread, so that a broker or database that hangs cannot hold up Ctrl-C.
            threading.Thread(target=self._sweep_forever, daemon=True).start()
            start_beating([SCHEDULER])
            while not self._stopping and not _is_ready(address):
                if self._web.process.poll() is not None:
                    return False
                time.sleep(0.05)
            if not self._stopping:
                on_ready()
            while not self._stopping:
                for child in self._children:
                    child.restart_if_dead()
                time.sleep(TICK_S)
            return True
        finally:
            self._stop()

    def _sweep_forever(self) -> None:
        failing = False
        while not self._stopping:
            try:
                sweep()
                failing = False
            except (Error, BrokerError, OSError) as error:
                if not failing:
                    logger.warning("Background work is waiting: %s", error)
                failing = True
                connection.close()
            except Exception:
                # Nothing restarts this thread, and the heartbeat would go on without it.
                if not failing:
                    logger.exception("The scheduler failed, and goes on trying.")
                failing = True
            time.sleep(TICK_S)

    def _stop(self) -> None:
        self._stopping = True
        deadline = time.monotonic() + STOP_WITHIN_S
        for child in self._children:
            child.process.terminate()
        stop_beating()
        for child in self._children:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(0, deadline - time.monotonic()))
            child.kill()


def _is_ready(address: tuple[str, int]) -> bool:
    probe = http.client.HTTPConnection(*address, timeout=2)
    try:
        probe.request("GET", "/healthz", headers={"Host": "localhost"})
        return probe.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False
    finally:
        probe.close()
