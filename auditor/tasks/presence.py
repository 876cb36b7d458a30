"""What a worker or scheduler does besides its jobs: it takes its priority, and says that it is there."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from celery import signals
from django.db import Error, connection
from django.utils import timezone

from auditor.store import heartbeats
from auditor.store.queues import SLOW

SLOW_NICENESS = 10

_stopping = threading.Event()
_threads: list[threading.Thread] = []


def start_beating(roles: Sequence[str]) -> None:
    """In a thread, so that a worker in a long job is not taken for dead."""
    _threads.append(threading.Thread(target=_beat, args=[roles], daemon=True))
    _threads[-1].start()


def stop_beating(**_: object) -> None:
    _stopping.set()
    for thread in _threads:
        # A database that hangs must not hold up the exit. The heartbeat then goes silent instead.
        thread.join(1)


def _beat(roles: Sequence[str]) -> None:
    started_at = timezone.now()
    with suppress(Error):
        heartbeats.forget_the_dead()
    while not _stopping.is_set():
        # The jobs log a database that is away.
        with suppress(Error):
            for role in roles:
                heartbeats.beat(role, started_at)
        connection.close()
        _stopping.wait(heartbeats.BEAT_EVERY.total_seconds())
    with suppress(Error):
        heartbeats.sign_off()
    connection.close()


def _worker_ready(sender: Any, **_: object) -> None:
    queues = list(sender.app.amqp.queues.consume_from)
    # First, since on Linux a thread keeps the priority with which it started.
    start_beating(queues)
    if queues == [SLOW]:
        # Analyses yield the processor to ingest and alerts.
        os.nice(SLOW_NICENESS)


def _scheduler_ready(**_: object) -> None:
    start_beating([heartbeats.SCHEDULER])


signals.worker_ready.connect(_worker_ready)
signals.worker_shutdown.connect(stop_beating)
signals.beat_init.connect(_scheduler_ready)
