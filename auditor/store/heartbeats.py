"""Which workers and schedulers are running. Each says so in the database, where any web process can read it."""

import os
import socket
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from auditor.store.models import Heartbeat

SCHEDULER = "scheduler"
BEAT_EVERY = timedelta(seconds=4)
# Room for a beat that waited out a busy database.
SILENT_AFTER = timedelta(seconds=15)
FORGOTTEN_AFTER = timedelta(days=1)


def beat(role: str, started_at: datetime) -> None:
    now = timezone.now()
    Heartbeat.objects.bulk_create(
        [
            Heartbeat(
                role=role, host=socket.gethostname(), pid=os.getpid(), started_at=started_at, seen_at=now
            )
        ],
        update_conflicts=True,
        unique_fields=["role", "host", "pid"],
        update_fields=["started_at", "seen_at"],
    )


def sign_off() -> None:
    Heartbeat.objects.filter(host=socket.gethostname(), pid=os.getpid()).delete()


def forget_the_dead() -> None:
    Heartbeat.objects.filter(seen_at__lt=timezone.now() - FORGOTTEN_AFTER).delete()


def alive() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gt=timezone.now() - SILENT_AFTER).order_by("started_at")
