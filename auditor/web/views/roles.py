from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from auditor.core.events import ROLES
from auditor.store.changes import Topic, note_change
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
        where = f"{component} at {component.point}"
        summary = (
            f"Set the role of {where} to {role}." if role else f"Took back the corrected role of {where}."
        )
        with transaction.atomic():
            correct_role(component, role)
            if role != component.corrected:
                note_change(request.project.id, Topic.CONFIGURATION, str(request.user), summary)
        messages.success(request, f"The past traces of {component} are being read again.")
        return redirect("roles", request.project.slug)
    found = request.project.roles.order_by("point", "component")[:MOST_SHOWN]
    rows = [(one, SOURCES.get(one.source, one.source)) for one in found]
    return render(request, "connect/roles.html", {"rows": rows, "roles": ROLES})
