from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render

from auditor.store.projects import create_project, visible_projects
from auditor.web.access import ProjectRequest
from auditor.web.forms import NewProjectForm


def home(request: ProjectRequest) -> HttpResponse:
    found = list(visible_projects(request.user)[:2])
    return redirect("overview", found[0].slug) if len(found) == 1 else redirect("projects")


def projects(request: ProjectRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None)
    if form.is_bound and not request.user.is_superuser:
        raise PermissionDenied("Only the server's administrator creates projects.")
    if form.is_valid():
        return redirect("overview", create_project(form.cleaned_data["name"]).slug)
    return render(request, "projects/projects.html", {"form": form})
