from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from auditor.store.credentials import end_links, find_link, spend_link
from auditor.store.models import SignInLink
from auditor.store.projects import accounts_named
from auditor.store.throttle import forget_attempts, may_try
from auditor.web.access import ProjectRequest
from auditor.web.forms import ResetForm
from auditor.web.invitations import mail_reset

_CAME_BY_LINK = "came_by_link"


class ThrottledSignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "The username or the password is wrong.",
    }

    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username")
        if not username or not self.cleaned_data.get("password"):
            return super().clean()
        found = accounts_named(username)
        if len(found) == 1:
            username = self.cleaned_data["username"] = found[0].username
        if not may_try(username[:150]):
            raise ValidationError("Too many attempts. Wait 15 minutes, or use a one-time link.")
        cleaned = super().clean()
        forget_attempts(username)
        return cleaned


class SignIn(LoginView):
    form_class = ThrottledSignInForm
    template_name = "account/sign_in.html"


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def use_link(request: HttpRequest, token: str) -> HttpResponse:
    link = find_link(token)
    if link and link.sets_password:
        return _choose_password(request, link)
    # The rest were printed on the server's own terminal, and programs sign in by fetching them.
    if link and request.method != "GET":
        return HttpResponseNotAllowed(["GET"])
    if link is None or not spend_link(link):
        return _spent(request)
    user = link.user
    is_invitee = user.last_login is None and not user.is_superuser and not user.has_usable_password()
    login(request, user)
    request.session[_CAME_BY_LINK] = True
    return redirect("account" if is_invitee else "home")


def _choose_password(request: HttpRequest, link: SignInLink) -> HttpResponse:
    form = SetPasswordForm(link.user, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "account/choose_password.html", {"form": form})
    user = form.save(commit=False)
    with transaction.atomic():
        if not spend_link(link):
            return _spent(request)
        user.save(update_fields=["password"])
        end_links(user)
        forget_attempts(user.username)
    login(request, user)
    messages.success(request, "Your password is set.")
    return redirect("home")


def _spent(request: HttpRequest) -> HttpResponse:
    return render(request, "account/link_spent.html", status=403)


@login_not_required
def forgotten_password(request: HttpRequest) -> HttpResponse:
    form, has_mail = ResetForm(request.POST or None), bool(settings.EMAIL_URL)
    if has_mail and form.is_valid():
        mail_reset(form.cleaned_data["address"])
        messages.success(
            request, "If an account has this address, a link is on its way. It works for an hour."
        )
        return redirect("forgotten-password")
    return render(request, "account/forgotten.html", {"form": form, "has_mail": has_mail})


def account(request: ProjectRequest) -> HttpResponse:
    # A link is also the way back in for someone who has forgotten their password.
    knows_password = request.user.has_usable_password() and _CAME_BY_LINK not in request.session
    form = (PasswordChangeForm if knows_password else SetPasswordForm)(request.user, request.POST or None)
    if form.is_valid():
        form.save()
        end_links(request.user)
        update_session_auth_hash(request, request.user)
        request.session.pop(_CAME_BY_LINK, None)
        messages.success(request, "Your password is set.")
        return redirect("home")
    return render(request, "account/account.html", {"form": form})


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return render(request, "errors/stale_form.html", {"reason": reason}, status=403)
