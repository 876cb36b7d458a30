"""Numbers, makes and keeps reports."""

import logging
from datetime import timedelta

import msgspec
from django.db import Error, transaction
from django.db.models import Max, Prefetch, QuerySet
from django.utils import timezone

from auditor.core.clock import from_datetime, to_datetime
from auditor.core.prose import counted
from auditor.core.results.report import AuditReport
from auditor.reports.formats import FORMATS, render
from auditor.reports.seal import sha256
from auditor.reports.stored.gather import gather
from auditor.reports.stored.scope import Scope
from auditor.reports.summary import verdict_sentence
from auditor.store.jobs import Claim, Job, Kind, set_timer
from auditor.store.models import Project, Report, ReportFile

logger = logging.getLogger(__name__)
State = Report.State

# A worker finishes a report whose maker has not done so by then, and was presumably killed.
TAKE_OVER_AFTER = timedelta(minutes=15)
# The same order from the same person within this time is a double click.
DOUBLE_CLICK = timedelta(seconds=3)
# The share of the progress bar that the audit takes; rendering takes the rest.
_AUDIT_PERCENT = 70


def _job(report: Report) -> Job:
    return Job(report.project_id, Kind.REPORT, str(report.number))


def request_report(
    project: Project, scope: Scope, author: str, *, by_worker: bool = True, by_click: bool = False
) -> Report:
    """Gives it the next number. Unless `by_worker`, the caller is to `make` it."""
    start, end = (None if time is None else to_datetime(time) for time in (scope.start, scope.end))
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(id=project.id)
        order = {
            "author": author,
            "points": list(scope.points),
            "start": start,
            "end": end,
            "excerpts": scope.excerpts,
        }
        recent = project.reports.filter(created_at__gt=timezone.now() - DOUBLE_CLICK).exclude(
            state=State.FAILED
        )
        if by_click and (same := recent.filter(**order).first()):
            return same
        number = (project.reports.aggregate(last=Max("number"))["last"] or 0) + 1
        report = project.reports.create(number=number, **order)
        set_timer(_job(report), timezone.now() + (timedelta() if by_worker else TAKE_OVER_AFTER))
    return report


def make_requested(project: Project, claim: Claim) -> None:
    make(project.reports.get(number=int(claim.job.subject)))
    with claim.finishing():
        pass


def give_up(project: Project, claim: Claim) -> None:
    with claim.finishing():
        abandon(project.reports.get(number=int(claim.job.subject)), too_large(claim))


def too_large(claim: Claim) -> str:
    return (
        f"It was stopped after its worker died {counted(claim.deaths, 'time')}, perhaps for lack of memory. "
        "Choose fewer points, or give the worker more memory."
    )


def abandon(report: Report, status: str) -> bool:
    """False when it had ended already. Whoever is making it stops at the next point or format."""
    pending = Report.objects.filter(id=report.id, state=State.PENDING)
    return bool(pending.update(state=State.FAILED, status=status))


def cancel_report(report: Report, author: str) -> bool:
    return abandon(report, f"{Report.CANCELLED} {author}.")


class _AbandonedError(Exception):
    """The report is no longer pending."""


def make(report: Report) -> None:
    """Safe to repeat or to run twice at once: only a pending report is ever written to."""
    pending = Report.objects.filter(id=report.id, state=State.PENDING)
    if pending.exists():
        try:
            _fill(report, pending)
        except _AbandonedError:
            pass
        except Error:
            raise
        except Exception as error:
            # The same input would fail the same way, so it is not tried again.
            logger.exception("Report %s of %r failed.", report.number, report.project.name)
            pending.update(
                state=State.FAILED, status=f"It failed with {type(error).__name__}. The log has details."
            )
    set_timer(_job(report), None)
    report.refresh_from_db()


def _fill(report: Report, pending: QuerySet[Report]) -> None:
    def reach(percent: int, status: str) -> None:
        if not pending.update(progress=percent, status=status):
            raise _AbandonedError

    def progress(share: float, point: str) -> None:
        reach(round(_AUDIT_PERCENT * share), f"Auditing {point}")

    start, end = (from_datetime(moment) if moment else None for moment in (report.start, report.end))
    scope = Scope(report.points, start, end, report.excerpts)
    previous = _previous(report)
    content = gather(report.project, scope, previous, progress, number=report.number, author=report.author)
    files = []
    for done, name in enumerate(FORMATS):
        percent = _AUDIT_PERCENT + (100 - _AUDIT_PERCENT) * done // len(FORMATS)
        reach(percent, f"Writing {name.upper()}")
        file = render(content, name)
        files.append(ReportFile(report=report, format=name, content=file, sha256=sha256(file)))
    with transaction.atomic():
        if pending.update(
            state=State.READY,
            progress=100,
            status=verdict_sentence(content),
            sha256=content["sha256"],
            supersedes=superseded["number"] if (superseded := content["report"]["supersedes"]) else None,
        ):
            ReportFile.objects.bulk_create(files)


def _previous(report: Report) -> AuditReport | None:
    """The latest of the same points, and if possible the same range. Other points would all look new."""
    earlier = report.project.reports.filter(state=State.READY, number__lt=report.number, points=report.points)
    latest = earlier.filter(start=report.start, end=report.end).first() or earlier.first()
    return msgspec.json.decode(file_of(latest, "json")) if latest else None


def file_of(report: Report, format: str) -> bytes:
    """Raises `ReportFile.DoesNotExist`."""
    return bytes(report.files.get(format=format).content)


def file_name(report: Report, format: str) -> str:
    return f"audit-{report.project.slug}-{report.number}{FORMATS[format].ending}"


def listing(project: Project) -> QuerySet[Report]:
    """Newest first, with each file's hash but not its content."""
    return project.reports.prefetch_related(Prefetch("files", ReportFile.objects.defer("content")))
