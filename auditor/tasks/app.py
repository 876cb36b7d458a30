import os
import ssl
import sys
from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.db import close_old_connections

from auditor.store.queues import QUEUES, QUICK

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "auditor.settings")
# Django's checks would load every page into each worker.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

SWEEP_EVERY_S = 1.0


def _broker() -> dict[str, Any]:
    if settings.BROKER_URL:
        timeouts = {"socket_connect_timeout": 3, "socket_timeout": 10}
        # Kombu would take any certificate. Options in the address, such as `ssl_ca_certs`, replace these.
        checked = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
        tls = {"broker_use_ssl": checked} if settings.BROKER_URL.lower().startswith("rediss:") else {}
        return {"broker_url": settings.BROKER_URL, **tls, "broker_transport_options": timeouts}
    folder = settings.HOME / "queue"
    folder.mkdir(exist_ok=True)
    folders = dict.fromkeys(("data_folder_in", "data_folder_out"), str(folder))
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "auditor.tasks.file_broker:Transport",
        "broker_transport_options": {
            **folders,
            "control_folder": str(folder / "control"),
            "polling_interval": 0.1,
        },
    }


app = Celery("auditor", include=["auditor.tasks.jobs", "auditor.tasks.presence"])
app.conf.update(
    **_broker(),
    task_default_queue=QUICK,
    task_queues={queue: {} for queue in QUEUES},
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # One job at a time in each process. The other pools were twenty times slower on the file broker.
    worker_pool="solo",
    # A worker that stops waits for its timer to wake.
    worker_timer_precision=0.2,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    # Celery would close the connection around each task, and SQLite reads the schema again for a new one.
    CELERY_DB_REUSE_MAX=sys.maxsize,
    beat_schedule={"sweep": {"task": "auditor.sweep", "schedule": SWEEP_EVERY_S}},
)


@signals.task_postrun.connect  # type: ignore[untyped-decorator]
def _end_as_a_request_does(**_: object) -> None:
    close_old_connections()


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def _keep_django_logging(**_: object) -> None:
    """Having a receiver stops Celery from replacing the logging that the settings set up."""
