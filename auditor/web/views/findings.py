from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from auditor.core.document import worst_first
from auditor.store.models import Finding
from auditor.store.results import describe_finding, result_document
from auditor.web.access import ProjectRequest, project_page

NOT_ASSESSED = "not-assessed"


@project_page()
def findings(request: ProjectRequest) -> HttpResponse:
    stored = request.project.findings
    state = request.GET.get("state", "")
    state = state if state in (*Finding.State.values, NOT_ASSESSED) else Finding.State.OPEN
    counts = dict(stored.values_list("state").annotate(Count("id")))
    gaps = result_document(request.project)["not_assessed"]
    tabs = [(value, label, counts.get(value, 0)) for value, label in Finding.State.choices]
    context = {
        "state": state,
        "tabs": [*tabs, (NOT_ASSESSED, "Not assessed", len(gaps))],
        "findings": sorted(map(describe_finding, stored.filter(state=state)), key=worst_first),
        "gaps": gaps if state == NOT_ASSESSED else [],
    }
    return render(request, "findings/findings.html", context)


@project_page()
def finding(request: ProjectRequest, key: str) -> HttpResponse:
    stored = get_object_or_404(request.project.findings, key=key)
    return render(request, "findings/finding.html", {"stored": stored, "finding": describe_finding(stored)})
