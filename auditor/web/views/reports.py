from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from auditor.reports.formats import FORMATS
from auditor.reports.stored.archive import cancel_report, file_name, listing, request_report
from auditor.reports.stored.weekly import next_mail_at, send_now, set_recipients
from auditor.store.changes import Topic, note_change
from auditor.store.models import Report, ReportFile, WeeklyMail
from auditor.web.access import ADMIN, ProjectRequest, project_page
from auditor.web.downloads import attachment
from auditor.web.report_forms import ReportForm, WeeklyForm

PAGE = 20
# The formats for people, in the order offered. The others are in the API.
OFFERED = ("pdf", "html", "json", "csv")


def _progress(request: ProjectRequest) -> dict[str, Any]:
    project = request.project
    page = Paginator(listing(project), PAGE).get_page(request.GET.get("page"))
    later = project.reports.filter(supersedes__in=[report.number for report in page])
    successors = dict(later.values_list("supersedes", "number"))
    rows = []
    for report in page:
        hashes = {file.format: file.sha256 for file in report.files.all()}
        rows.append(
            (
                report,
                successors.get(report.number),
                {name: hashes[name] for name in OFFERED if name in hashes},
            )
        )
    due = next_mail_at(project)
    is_sending = due is not None and due <= timezone.now()
    return {
        "listed": page,
        "rows": rows,
        "mail": WeeklyMail.objects.filter(project=project).first(),
        "mail_due": due,
        "is_sending": is_sending,
        "is_busy": is_sending or any(report.state == Report.State.PENDING for report in page),
    }


def _page(
    request: ProjectRequest, form: ReportForm | None = None, weekly: WeeklyForm | None = None
) -> HttpResponse:
    context = _progress(request)
    recipients = context["mail"].recipients if context["mail"] else []
    context |= {
        "order": form or ReportForm(request.project),
        "weekly": weekly or WeeklyForm(initial={"recipients": "\n".join(recipients)}),
        "can_mail": bool(settings.EMAIL_URL),
    }
    return render(request, "reports/reports.html", context)


@project_page()
def reports(request: ProjectRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    form = ReportForm(request.project, request.POST)
    if not form.is_valid():
        return _page(request, form)
    request_report(request.project, form.scope, request.user.get_username(), by_click=True)
    return redirect("reports", request.project.slug)


@project_page()
def progress(request: ProjectRequest) -> HttpResponse:
    return render(request, "reports/progress.html", _progress(request))


@project_page()
@require_POST
def cancel(request: ProjectRequest, number: int) -> HttpResponse:
    report = get_object_or_404(request.project.reports, number=number)
    if not cancel_report(report, request.user.get_username()):
        messages.info(request, f"Report {number} had ended already.")
    return redirect("reports", request.project.slug)


@project_page(write=ADMIN)
@require_POST
def weekly(request: ProjectRequest) -> HttpResponse:
    form = WeeklyForm(request.POST)
    if not form.is_valid():
        return _page(request, weekly=form)
    recipients = form.cleaned_data["recipients"]
    with transaction.atomic():
        before = (
            WeeklyMail.objects.filter(project=request.project).values_list("recipients", flat=True).first()
        )
        set_recipients(request.project, recipients)
        if recipients != (before or []):
            summary = f"Set the weekly report to go to {', '.join(recipients) or 'nobody'}."
            note_change(request.project.id, Topic.CHANNELS, str(request.user), summary)
    if recipients and "now" in request.POST:
        send_now(request.project)
    messages.success(request, "Saved." if recipients else "The weekly e-mail is off.")
    return redirect("reports", request.project.slug)


@project_page()
def download(request: ProjectRequest, number: int, format: str) -> HttpResponse:
    file = get_object_or_404(
        ReportFile, report__project=request.project, report__number=number, format=format
    )
    return attachment(bytes(file.content), file_name(file.report, format), FORMATS[format].media_type)
