"""A message only wakes a worker. What there is to do, and who is doing it, is in the database."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError as BrokerError

from auditor import limits
from auditor.store.deletion import CLEARING_UP, give_way
from auditor.store.jobs import JOBS, LEASE, Claim, Job, Kind, LeaseLostError, claim
from auditor.store.models import Project
from auditor.store.queues import LARGE, SLOW, queue_of
from auditor.store.turns import answer, is_large, lines_to_wake, move_to_large, projects_waiting, ready_jobs
from auditor.tasks.app import app
from auditor.tasks.large import LargeJobs

logger = logging.getLogger(__name__)

# A worker goes back to the broker this often, where it hears of a sweep or of its own shutdown.
TURN_S = 1.0
# A project's share of a turn ends with the job in which this time is up.
SHARE_S, JOBS_A_SHARE = 0.2, 20

Handler = Callable[[Project, Claim], None]


def _imported_on_first_use(path: str) -> Handler:
    """So that a process holds in memory only the code of the jobs that it runs."""

    def handle(project: Project, taken: Claim) -> None:
        if project.is_deleted and taken.job.kind not in CLEARING_UP:
            give_way(taken)
            return
        with taken.handing_on():
            import_string(f"auditor.{path}")(project, taken)

    return handle


HANDLERS: dict[str, Handler] = {kind: _imported_on_first_use(job.handler) for kind, job in JOBS.items()}


_large_jobs = LargeJobs()
# When this process last worked for each project.
_served: dict[int, float] = {}


@app.task(name="auditor.sweep")  # type: ignore[untyped-decorator]
def sweep() -> None:
    """Wake a worker for each line that has work: new jobs, or those whose message or worker was lost."""
    for line, token in lines_to_wake().items():
        wake.apply_async((line, token), queue=queue_of(line))


@app.task(name="auditor.wake")  # type: ignore[untyped-decorator]
def wake(line: str, token: str) -> None:
    if line == LARGE:
        _large_jobs.wake(token)
    else:
        take_turn(line, token)


def take_turn(line: str, token: str) -> None:
    try:
        answer(line, token)
        ends = time.monotonic() + TURN_S
        while _serve_next_project(line) and time.monotonic() < ends:
            pass
        # What is left, or was handed on, need not wait for the scheduler, which remains the safety net.
        with suppress(BrokerError, OSError):
            sweep()
    except Error as error:
        logger.warning("The database is busy or away, so the %s jobs wait: %s", line, error)


def _serve_next_project(line: str) -> bool:
    """The one that was served longest ago. False when no job is ready."""
    for project_id in sorted(projects_waiting(line), key=lambda project_id: _served.get(project_id, 0)):
        if jobs := ready_jobs(line, JOBS_A_SHARE, project_id):
            ends = time.monotonic() + SHARE_S
            for job in jobs:
                if line == SLOW and is_large(job):
                    move_to_large(job)
                else:
                    run_job(*job)
                if time.monotonic() > ends:
                    break
            _served[project_id] = time.monotonic()
            return True
    return False


# A task too, for the messages that an earlier release left in the broker.
@app.task(name="auditor.run_job")  # type: ignore[untyped-decorator]
def run_job(project_id: int, kind: str, subject: str) -> None:
    job = Job(project_id, kind, subject)
    if kind not in JOBS or job.is_resting or not (taken := claim(job)):
        return
    if kind == Kind.DELIVERY:
        # A thread for each channel, so that a slow receiver delays no other. The lease allows only one.
        threading.Thread(target=_run_alongside, args=[taken], daemon=True).start()
    else:
        _run(taken)


def _run_alongside(taken: Claim) -> None:
    try:
        _run(taken)
    except Error as error:
        logger.warning(
            "The database is busy or away, so the delivery to %r waits: %s", taken.job.subject, error
        )
    finally:
        connection.close()


def _run(taken: Claim) -> None:
    project_id, kind, subject = taken.job
    try:
        with _renewing(taken):
            handler = HANDLERS[kind] if taken.deaths < limits.MAX_JOB_DEATHS else _give_up
            handler(Project.objects.get(id=project_id), taken)
    except LeaseLostError:
        logger.warning("Another worker took over the %s of %r.", kind, subject)
    except Exception as error:
        logger.exception("The %s of %r failed, and will be tried again.", kind, subject)
        taken.fail(type(error).__name__)


def _give_up(project: Project, taken: Claim) -> None:
    _, kind, subject = taken.job
    logger.error(
        "The %s of %r in %s is stopped: %s workers died in it.", kind, subject, project, taken.deaths
    )
    if path := JOBS[kind].gives_up:
        _imported_on_first_use(path)(project, taken)
    else:
        taken.stop()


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
