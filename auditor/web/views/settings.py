from datetime import timedelta

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from auditor.store.changes import Topic, note_change
from auditor.store.credentials import create_key, create_link, link_path, revoke_key
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Retention
from auditor.store.projects import add_member, end_membership
from auditor.store.retention.passes import set_retention
from auditor.web.access import ADMIN, ProjectRequest, project_page
from auditor.web.forms import KeyForm, MemberForm, ProjectForm, RetentionForm

INVITATION_LIFETIME = timedelta(days=7)
CHANGES_A_PAGE = 50


@project_page(ADMIN)
def general(request: ProjectRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None, instance=request.project)
    if form.is_valid():
        with transaction.atomic():
            form.save()
            for summary in form.changes():
                note_change(request.project.id, Topic.SETTINGS, str(request.user), summary)
            enqueue([Job(request.project.id, Kind.PROJECT)])
        messages.success(request, "Saved.")
        return redirect("settings", request.project.slug)
    return render(
        request,
        "settings/general.html",
        {"form": form, "purges": request.project.purges.order_by("-id")[:100]},
    )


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
def members(request: ProjectRequest) -> HttpResponse:
    form, link = MemberForm(request.POST or None), None
    if form.is_valid():
        user, is_new = add_member(request.project, author=str(request.user), **form.cleaned_data)
        # A link to an existing account would open that person's other projects too.
        if not is_new:
            messages.success(request, f"{user} is a member, and signs in as before.")
            return redirect("members", request.project.slug)
        link, form = (
            request.build_absolute_uri(link_path(create_link(user, INVITATION_LIFETIME))),
            MemberForm(),
        )
    listed = request.project.memberships.select_related("user").order_by("user__username")
    return render(request, "settings/members.html", {"form": form, "link": link, "members": listed})


@project_page(ADMIN)
@require_POST
def remove_member(request: ProjectRequest, membership_id: int) -> HttpResponse:
    end_membership(get_object_or_404(request.project.memberships, id=membership_id), str(request.user))
    return redirect("members", request.project.slug)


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
