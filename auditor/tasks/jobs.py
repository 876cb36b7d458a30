"""A message only wakes a job. What there is to do, and who is doing it, is in the database."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError as BrokerError

from auditor.store.jobs import JOBS, LEASE, Claim, Job, Kind, LeaseLostError, claim, jobs_to_wake
from auditor.store.models import Project
from auditor.store.queues import QUICK
from auditor.tasks.app import app

logger = logging.getLogger(__name__)

Handler = Callable[[Project, Claim], None]


def _imported_on_first_use(path: str) -> Handler:
    """So that a process holds in memory only the code of the jobs that it runs."""

    def handle(project: Project, taken: Claim) -> None:
        with taken.handing_on():
            import_string(f"auditor.{path}")(project, taken)

    return handle


HANDLERS: dict[str, Handler] = {kind: _imported_on_first_use(job.handler) for kind, job in JOBS.items()}


@app.task(name="auditor.sweep")  # type: ignore[untyped-decorator]
def sweep() -> None:
    """Wake every job that is due: new ones, and those whose message or worker was lost."""
    for job in jobs_to_wake():
        run_job.apply_async(tuple(job), queue=JOBS[job.kind].queue)


@app.task(name="auditor.run_job")  # type: ignore[untyped-decorator]
def run_job(project_id: int, kind: str, subject: str) -> None:
    job = Job(project_id, kind, subject)
    if kind == Kind.DELIVERY:
        # A thread for each channel, so that a slow receiver delays no other. The lease allows only one.
        threading.Thread(target=_run_alongside, args=[job], daemon=True).start()
    else:
        _claim_and_run(job)
        if JOBS[kind].queue == QUICK:
            # What it has handed on need not wait for the scheduler, which remains the safety net.
            with suppress(Error, BrokerError, OSError):
                sweep()


def _run_alongside(job: Job) -> None:
    try:
        _claim_and_run(job)
    finally:
        connection.close()


def _claim_and_run(job: Job) -> None:
    try:
        # A wake-up that was sent twice must not cut a rest short.
        if not job.is_resting and (taken := claim(job)):
            _run(taken)
    except Error as error:
        logger.warning(
            "The database is busy or away, so the %s of %r waits: %s", job.kind, job.subject, error
        )


def _run(taken: Claim) -> None:
    project_id, kind, subject = taken.job
    try:
        with _renewing(taken):
            HANDLERS[kind](Project.objects.get(id=project_id), taken)
    except LeaseLostError:
        logger.warning("Another worker took over the %s of %r.", kind, subject)
    except Exception as error:
        logger.exception("The %s of %r failed, and will be tried again.", kind, subject)
        taken.fail(type(error).__name__)


@contextmanager
def _renewing(taken: Claim) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 4):
            with suppress(Error, LeaseLostError):
                taken.renew()
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()
