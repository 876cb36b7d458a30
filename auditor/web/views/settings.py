from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from auditor.store.changes import Topic, note_change
from auditor.store.credentials import create_key, revoke_key
from auditor.store.deletion import delete_project
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Retention
from auditor.store.projects import rename_project
from auditor.store.retention.passes import set_retention
from auditor.web.access import ADMIN, ProjectRequest, project_page
from auditor.web.forms import DeleteProjectForm, KeyForm, ProjectForm, RenameForm, RetentionForm

CHANGES_A_PAGE = 50


@project_page(ADMIN)
def general(request: ProjectRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None, instance=request.project)
    if form.is_valid():
        with transaction.atomic():
            # Only these columns, so that a renaming or a deletion meanwhile is not undone.
            form.save(commit=False).save(update_fields=form.changed_data)
            for summary in form.changes():
                note_change(request.project.id, Topic.SETTINGS, str(request.user), summary)
            enqueue([Job(request.project.id, Kind.PROJECT)])
        messages.success(request, "Saved.")
        return redirect("settings", request.project.slug)
    return _general_page(request, form, RenameForm(request.project))


def _general_page(request: ProjectRequest, form: ProjectForm, naming: RenameForm) -> HttpResponse:
    context = {"form": form, "naming": naming, "purges": request.project.purges.order_by("-id")[:100]}
    return render(request, "settings/general.html", context)


@project_page(ADMIN)
@require_POST
def rename(request: ProjectRequest) -> HttpResponse:
    form = RenameForm(request.project, request.POST)
    if not form.is_valid():
        return _general_page(request, ProjectForm(instance=request.project), form)
    rename_project(request.project, form.cleaned_data["name"], str(request.user))
    messages.success(request, f"The project is now called {request.project}.")
    return redirect("settings", request.project.slug)


@project_page(ADMIN)
def delete(request: ProjectRequest) -> HttpResponse:
    form = DeleteProjectForm(request.project, request.POST or None)
    if not form.is_valid():
        return render(request, "settings/delete.html", {"form": form})
    delete_project(request.project, str(request.user))
    messages.success(request, f"{request.project} is deleted. Its data is being removed in the background.")
    return redirect("projects")


@project_page(ADMIN)
def keys(request: ProjectRequest) -> HttpResponse:
    form, secret = KeyForm(request.POST or None), None
    if form.is_valid():
        # Shown in this answer only: a redirect would have to keep the key somewhere.
        secret, form = create_key(request.project, author=str(request.user), **form.cleaned_data), KeyForm()
    context = {
        "form": form,
        "secret": secret,
        "keys": request.project.keys.order_by("-id"),
        "origin": request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "settings/keys.html", context)


@project_page(ADMIN)
@require_POST
def revoke(request: ProjectRequest, key_id: int) -> HttpResponse:
    key = get_object_or_404(request.project.keys, id=key_id)
    revoke_key(key, str(request.user))
    messages.success(request, f"The key {key} no longer works.")
    return redirect("keys", request.project.slug)


@project_page(ADMIN)
def retention(request: ProjectRequest) -> HttpResponse:
    current = Retention.objects.filter(project=request.project).first()
    form = RetentionForm(request.POST or None, initial={"days": current.days if current else None})
    if form.is_valid():
        set_retention(request.project, form.cleaned_data["days"], str(request.user))
        messages.success(request, "Saved.")
        return redirect("retention", request.project.slug)
    timers = Job(request.project.id, Kind.RETENTION).pending.order_by("due_at")
    next_at = timers.values_list("due_at", flat=True).first()
    context = {
        "form": form,
        "retention": current,
        "next_at": next_at,
        "is_due": next_at is not None and next_at <= timezone.now(),
    }
    return render(request, "settings/retention.html", context)


@project_page(ADMIN)
def changes(request: ProjectRequest) -> HttpResponse:
    found, topic = request.project.changes.order_by("-id"), request.GET.get("topic")
    if topic in Topic.values:
        found = found.filter(topic=topic)
    listed = Paginator(found, CHANGES_A_PAGE).get_page(request.GET.get("page"))
    return render(
        request, "settings/changes.html", {"listed": listed, "topic": topic, "topics": Topic.choices}
    )
