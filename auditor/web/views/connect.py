"""Snippets that send to this project, and word that something arrived."""

from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import render

from auditor.store.bulk import by_id
from auditor.store.credentials import create_key
from auditor.store.models import ApiKey, Project, StoredEvent, StoredSpan
from auditor.web.access import ADMIN, ProjectRequest, project_page

_TABLES: dict[str, type[StoredEvent | StoredSpan]] = {"event": StoredEvent, "span": StoredSpan}


def _newest(project: Project) -> dict[str, int]:
    """Zero where the project has nothing yet. Else any project's newest row, which takes no search."""
    return {
        name: table.objects.aggregate(id=Max("id", default=0))["id"] if _has_rows(table, project) else 0
        for name, table in _TABLES.items()
    }


def _has_rows(table: type[StoredEvent | StoredSpan], project: Project, after: int = 0) -> bool:
    rows = by_id(table, project.id).filter(id__gt=after) if after else table.objects.filter(project=project)
    return rows.exists()


@project_page(write=ADMIN)
def connect(request: ProjectRequest) -> HttpResponse:
    # Shown in this answer only: a redirect would have to keep the key somewhere.
    is_asked = request.method == "POST"
    author = str(request.user)
    secret = create_key(request.project, "Connect page", ApiKey.Scope.INGEST, author) if is_asked else None
    context = {
        "secret": secret,
        "key": secret or "YOUR_KEY",
        "origin": request.build_absolute_uri("/").rstrip("/"),
        "seen": _newest(request.project),
    }
    return render(request, "connect/code.html", context)


@project_page()
def arrival(request: ProjectRequest) -> HttpResponse:
    """Whether anything came after the event and the span that were newest when the page opened."""
    asked = {name: request.GET.get(name, "") for name in _TABLES}
    seen = {name: int(text[:18]) if text.isdecimal() else 0 for name, text in asked.items()}
    has_arrived = any(_has_rows(table, request.project, seen[name]) for name, table in _TABLES.items())
    return render(request, "connect/arrival.html", {"seen": seen, "has_arrived": has_arrived})
