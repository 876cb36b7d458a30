from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from auditor.store.credentials import redeem_link
from auditor.store.throttle import forget_attempts, may_try
from auditor.web.access import ProjectRequest

_CAME_BY_LINK = "came_by_link"


class ThrottledSignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username")
        if not username or not self.cleaned_data.get("password"):
            return super().clean()
        if not may_try(username[:150]):
            raise ValidationError("Too many attempts. Wait 15 minutes, or use a one-time link.")
        cleaned = super().clean()
        forget_attempts(username)
        return cleaned


class SignIn(LoginView):
    form_class = ThrottledSignInForm
    template_name = "account/sign_in.html"


@login_not_required
@require_GET
def use_link(request: HttpRequest, token: str) -> HttpResponse:
    user = redeem_link(token)
    if user is None:
        return render(request, "account/link_spent.html", status=403)
    login(request, user)
    request.session[_CAME_BY_LINK] = True
    return redirect("home")


def account(request: ProjectRequest) -> HttpResponse:
    # A link is also the way back in for someone who has forgotten their password.
    knows_password = request.user.has_usable_password() and _CAME_BY_LINK not in request.session
    form = (PasswordChangeForm if knows_password else SetPasswordForm)(request.user, request.POST or None)
    if form.is_valid():
        form.save()
        update_session_auth_hash(request, request.user)
        request.session.pop(_CAME_BY_LINK, None)
        messages.success(request, "Your password is set.")
        return redirect("home")
    return render(request, "account/account.html", {"form": form})


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return render(request, "errors/stale_form.html", {"reason": reason}, status=403)
