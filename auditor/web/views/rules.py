from django.http import HttpResponse
from django.shortcuts import render

from auditor.core.rules.registry import GROUPS
from auditor.web.access import ProjectRequest, project_page
from auditor.web.glossary import MEANINGS


@project_page()
def rules(request: ProjectRequest) -> HttpResponse:
    return render(request, "rules/rules.html", {"groups": GROUPS, "terms": MEANINGS})
