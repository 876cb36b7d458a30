"""A message only wakes a job. What there is to do, and who is doing it, is in the database."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection

from auditor.alerts.sending import deliver
from auditor.audits.analysis import analyse_point
from auditor.audits.derivation import derive_traces
from auditor.audits.exploration import explore
from auditor.audits.imports import run_import
from auditor.audits.lineup import audit_lineup
from auditor.audits.project import audit_every_point
from auditor.reports.stored.archive import make_requested
from auditor.reports.stored.weekly import send_weekly
from auditor.store.jobs import LEASE, Claim, Job, Kind, LeaseLostError, claim, jobs_to_wake
from auditor.store.models import Project
from auditor.tasks.app import ALERTS, QUICK, SLOW, app

logger = logging.getLogger(__name__)

HANDLERS: dict[str, tuple[str, Callable[[Project, Claim], None]]] = {
    Kind.PROJECT: (QUICK, audit_every_point),
    Kind.DELIVERY: (ALERTS, deliver),
    Kind.EXPLORE: (SLOW, explore),
    Kind.DERIVE: (QUICK, derive_traces),
    Kind.LINEUP: (QUICK, audit_lineup),
    Kind.ANALYSIS: (SLOW, analyse_point),
    Kind.IMPORT: (SLOW, run_import),
    Kind.REPORT: (SLOW, make_requested),
    Kind.WEEKLY: (SLOW, send_weekly),
}


@app.task(name="auditor.sweep")  # type: ignore[untyped-decorator]
def sweep() -> None:
    """Wake every job that is due: new ones, and those whose message or worker was lost."""
    for job in jobs_to_wake():
        run_job.apply_async(tuple(job), queue=HANDLERS[job.kind][0])


@app.task(name="auditor.run_job")  # type: ignore[untyped-decorator]
def run_job(project_id: int, kind: str, subject: str) -> None:
    job = Job(project_id, kind, subject)
    if kind == Kind.DELIVERY:
        # A thread for each channel, so that a slow receiver delays no other. The lease allows only one.
        threading.Thread(target=_run_alongside, args=[job], daemon=True).start()
    else:
        _claim_and_run(job)


def _run_alongside(job: Job) -> None:
    try:
        _claim_and_run(job)
    finally:
        connection.close()


def _claim_and_run(job: Job) -> None:
    try:
        if taken := claim(job):
            _run(taken)
    except Error as error:
        logger.warning(
            "The database is busy or away, so the %s of %r waits: %s", job.kind, job.subject, error
        )


def _run(taken: Claim) -> None:
    project_id, kind, subject = taken.job
    try:
        with _renewing(taken):
            HANDLERS[kind][1](Project.objects.get(id=project_id), taken)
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
