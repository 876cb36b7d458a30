from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from auditor.core.events import ROLES
from auditor.store.roles import correct_role
from auditor.web.access import ProjectRequest, project_page

MOST_SHOWN = 500
SOURCES = {
    "attribute": "The span's auditor.role",
    "corrected": "Corrected here",
    "configuration": "The configuration",
    "span kind": "The span's kind",
    "evaluation": "It gives evaluations",
    "name": "Guessed from its name",
    "default": "Guessed: nothing says otherwise",
}


@project_page()
def roles(request: ProjectRequest) -> HttpResponse:
    role = request.POST.get("role")
    if role in (*ROLES, ""):
        component = get_object_or_404(
            request.project.roles, key=request.POST.get("key", "").replace("\0", "")
        )
        correct_role(component, role)
        messages.success(request, f"The past traces of {component} are being read again.")
        return redirect("roles", request.project.slug)
    found = request.project.roles.order_by("point", "component")[:MOST_SHOWN]
    rows = [(one, SOURCES.get(one.source, one.source)) for one in found]
    return render(request, "connect/roles.html", {"rows": rows, "roles": ROLES})
