from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from auditor.reports.formats import FORMATS
from auditor.reports.formats import render as render_report
from auditor.reports.snapshot import make_report
from auditor.store.results import result_document
from auditor.web.access import ProjectRequest, project_page


@project_page()
def reports(request: ProjectRequest) -> HttpResponse:
    return render(request, "reports/reports.html")


@project_page()
def download(request: ProjectRequest, format: str) -> HttpResponse:
    if format not in FORMATS:
        raise Http404
    report = make_report(result_document(request.project), request.project.name)
    disposition = content_disposition_header(True, f"audit-{request.project.slug}{FORMATS[format].ending}")
    return HttpResponse(
        render_report(report, format),
        FORMATS[format].media_type,
        headers={"Content-Disposition": disposition},
    )
