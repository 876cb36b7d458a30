from django.http import Http404, HttpResponse
from django.shortcuts import render

from auditor.reports.formats import FORMATS
from auditor.reports.formats import render as render_report
from auditor.reports.snapshot import make_report
from auditor.store.results import result_document
from auditor.web.access import ProjectRequest, project_page
from auditor.web.downloads import attachment


@project_page()
def reports(request: ProjectRequest) -> HttpResponse:
    return render(request, "reports/reports.html")


@project_page()
def download(request: ProjectRequest, format: str) -> HttpResponse:
    if format not in FORMATS:
        raise Http404
    report = make_report(result_document(request.project), request.project.name)
    form = FORMATS[format]
    return attachment(
        render_report(report, format), f"audit-{request.project.slug}{form.ending}", form.media_type
    )
