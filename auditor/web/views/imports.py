"""The drop zone, and what became of each import."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from auditor import limits
from auditor.readers.records import UnreadableError
from auditor.store.again.comparison import find_earlier
from auditor.store.imports import request_removal, stage_import
from auditor.store.models import Import
from auditor.web.access import ProjectRequest, project_page
from auditor.web.upload_preview import COLUMN_CHOICES, ROWS_SHOWN, explain, preview_upload
from auditor.web.uploads import Upload, posted_upload, takes_upload, without_flags

PAGE = 20


@project_page()
def imports(request: ProjectRequest) -> HttpResponse:
    files = request.project.imports.defer("rejections", "notes", "repeated", "replacing")
    listed = Paginator(files, PAGE).get_page(request.GET.get("page"))
    context = {
        "listed": listed,
        "is_busy": any(file.state != Import.State.DONE for file in listed),
        "most": limits.MAX_BODY_BYTES,
    }
    return render(request, "connect/files.html", context)


@takes_upload
def preview(request: ProjectRequest) -> HttpResponse:
    try:
        upload = posted_upload(request, request.project)
    except UnreadableError as error:
        return _previewed(request, None, error)
    return _previewed(request, upload)


@takes_upload
def start(request: ProjectRequest) -> HttpResponse:
    upload = None
    try:
        upload = posted_upload(request, request.project)
        records = upload.compared(request.project, find_earlier(request.project, upload.name))
        file = stage_import(
            request.project, upload.name, request.user.get_username(), records, upload.choices
        )
    except UnreadableError as error:
        return _previewed(request, upload, error)
    return HttpResponseClientRedirect(reverse("import", args=[request.project.slug, file.id]))


@project_page()
def detail(request: ProjectRequest, import_id: int) -> HttpResponse:
    file = request.project.imports.filter(id=import_id).first()
    if file is None and "HX-Request" in request.headers:
        # It was removed while this page watched.
        return HttpResponseClientRedirect(reverse("imports", args=[request.project.slug]))
    file = file or get_object_or_404(request.project.imports, id=import_id)
    context = {
        "file": file,
        "notes": [without_flags(note) for note in file.notes if "--replace" not in note],
        "warnings": [without_flags(note) for note in file.notes if "--replace" in note],
    }
    return render(request, "connect/import.html", context)


@project_page()
@require_POST
def remove(request: ProjectRequest, import_id: int) -> HttpResponse:
    file = get_object_or_404(request.project.imports, id=import_id)
    request_removal(file, request.user.get_username())
    messages.success(request, f"{file} leaves this list once everything that it brought is removed.")
    return redirect("imports", request.project.slug)


def _previewed(
    request: ProjectRequest, upload: Upload | None, error: UnreadableError | None = None
) -> HttpResponse:
    context: dict[str, Any] = {"choices": COLUMN_CHOICES, "error": explain(error) if error else ""}
    if upload:
        read = preview_upload(upload)
        context |= {"preview": read, "rejections": read.rejected[:ROWS_SHOWN]}
        context["error"] = context["error"] or read.error
        if not context["error"] and (earlier := find_earlier(request.project, upload.name)):
            context["versions"] = earlier.versions
            # A file that breaks off is reported when it is imported.
            with suppress(UnreadableError):
                context["warnings"] = (
                    [] if upload.replaces else upload.compared(request.project, earlier).warnings
                )
    return render(request, "connect/preview.html", context)
