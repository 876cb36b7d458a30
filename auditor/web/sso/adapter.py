"""Takes over from allauth as soon as the provider has answered, so that it never signs anyone in or up."""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse

from auditor.store.identities import RefusedError, account_of, connect

logger = logging.getLogger(__name__)


def issuer() -> str:
    assert settings.OIDC
    return settings.OIDC.issuer


def _refuse(request: HttpRequest, why: str) -> HttpResponse:
    messages.error(request, why)
    return redirect("account" if request.user.is_authenticated else "sign-in")


def provider_failed(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.warning("Single sign-on at %s failed: %r", issuer(), error)
    return _refuse(
        request,
        "The provider could not be reached, or its answer was refused. The server's log has the cause.",
    )


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> NoReturn:
        try:
            response = _arrive(request, sociallogin.account.extra_data, sociallogin.state)
        except RefusedError as error:
            response = _refuse(request, str(error))
        raise ImmediateHttpResponse(response)

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, exception: Exception | None = None, **_: Any
    ) -> NoReturn:
        if exception:
            raise ImmediateHttpResponse(provider_failed(request, exception))
        if code := request.GET.get("error"):
            logger.warning("Single sign-on at %s was refused with %r.", issuer(), code[:100])
        why = "The provider did not sign you in." if code else "That sign-in has expired, or began elsewhere."
        raise ImmediateHttpResponse(_refuse(request, f"{why} Try again."))


def _arrive(request: HttpRequest, answer: dict[str, Any], state: dict[str, Any]) -> HttpResponse:
    token = answer.get("id_token", {})
    claims = answer.get("userinfo") or token
    subject = token.get("sub")
    # OpenID Connect Core, 5.3.2: the claims may be used only if they are about the token's subject.
    if not subject or claims.get("sub") != subject:
        raise RefusedError("The provider's answer does not say who you are.")
    if connecting := (state.get("data") or {}).get("connecting"):
        if not request.user.is_authenticated or request.user.id != connecting:
            raise RefusedError("You have signed out meanwhile. Try again.")
        connect(request.user, issuer(), str(subject))
        messages.success(request, "Single sign-on now opens this account.")
        return redirect("account")
    login(request, account_of(issuer(), str(subject), _verified_email(claims) or _verified_email(token)))
    return HttpResponseRedirect(state.get("next") or reverse("home"))


def _verified_email(claims: dict[str, Any]) -> str | None:
    email = claims.get("email")
    # Some providers send the word.
    is_verified = claims.get("email_verified") is True or claims.get("email_verified") == "true"
    return email if is_verified and isinstance(email, str) and email.isprintable() else None
