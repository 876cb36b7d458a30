from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from auditor.store.changes import Topic, note_change
from auditor.store.credentials import INVITATION_LIFETIME, create_link, link_path, open_links
from auditor.store.models import Membership
from auditor.store.projects import add_member, end_membership, may_see_link
from auditor.web.access import ADMIN, ProjectRequest, project_page
from auditor.web.forms import MemberForm
from auditor.web.invitations import can_mail, mail_link


@project_page(ADMIN)
def members(request: ProjectRequest) -> HttpResponse:
    form = MemberForm(request.POST or None)
    if not form.is_valid():
        return _page(request, form)
    username, role = form.cleaned_data["username"], Membership.Role(form.cleaned_data["role"])
    steps_down = username == request.user.username and role < ADMIN and not request.user.is_superuser
    if steps_down and "confirmed" not in request.POST:
        others = request.project.memberships.filter(role=ADMIN).exclude(user=request.user)
        return render(request, "settings/step_down.html", {"role": role, "is_last": not others.exists()})
    user, is_new = add_member(request.project, username, role, str(request.user))
    if is_new:
        return _hand_out(request, user, create_link(user, INVITATION_LIFETIME, sets_password=True))
    news = f"{user} is now {'a' if role == Membership.Role.VIEWER else 'an'} {role.label.lower()}."
    if user.last_login is None:
        news += " They have never signed in. If their invitation is lost or has expired, press Invite again."
    messages.success(request, news)
    return redirect("overview" if steps_down else "members", request.project.slug)


@project_page(ADMIN)
@require_POST
def new_link(request: ProjectRequest, membership_id: int) -> HttpResponse:
    user = get_object_or_404(request.project.memberships, id=membership_id).user
    may_see = may_see_link(request.user, user)
    if not may_see and not can_mail(user):
        messages.error(request, f"A link would open projects that you do not manage. {_ask_operator(user)}")
        return redirect("members", request.project.slug)
    with transaction.atomic():
        token = create_link(user, INVITATION_LIFETIME, sets_password=True, replaces=may_see)
        note_change(request.project.id, Topic.MEMBERS, str(request.user), f"Made a new link for {user}.")
    return _hand_out(request, user, token)


def _hand_out(request: ProjectRequest, user: User, token: str) -> HttpResponse:
    did = "made you a link to reset your password for" if user.last_login else "invited you to"
    reason = f"{request.user} {did} the project “{request.project}” in Byzantine Auditor."
    is_mailed = can_mail(user) and mail_link(user, token, reason, "seven days")
    # An account in use is its owner's: when mail reaches them, nobody else needs the link.
    is_shown = may_see_link(request.user, user) and not (is_mailed and user.last_login)
    if is_mailed:
        messages.success(request, f"A link was mailed to {user}.")
    elif can_mail(user):
        instead = "Send them the link below." if is_shown else _ask_operator(user)
        messages.error(request, f"The mail to {user} could not be sent. {instead}")
    if not is_shown:
        return redirect("members", request.project.slug)
    link = request.build_absolute_uri(link_path(token))
    return _page(request, MemberForm(), link=link, invited=user, is_mailed=is_mailed)


def _ask_operator(user: User) -> str:
    return f"Ask the server's administrator to make a link for {user}."


def _page(request: ProjectRequest, form: MemberForm, **more: object) -> HttpResponse:
    links = open_links().filter(user=OuterRef("user")).order_by("-expires_at").values("expires_at")
    listed = request.project.memberships.select_related("user").annotate(link_until=Subquery(links[:1]))
    context = {"form": form, "members": listed.order_by("user__username"), **more}
    return render(request, "settings/members.html", context)


@project_page(ADMIN)
@require_POST
def remove(request: ProjectRequest, membership_id: int) -> HttpResponse:
    end_membership(get_object_or_404(request.project.memberships, id=membership_id), str(request.user))
    return redirect("members", request.project.slug)
