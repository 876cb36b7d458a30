from typing import cast

from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST
from requests import RequestException

from auditor.oidc import PROVIDER_ID
from auditor.store import identities
from auditor.web.access import ProjectRequest
from auditor.web.sso.adapter import issuer, provider_failed
from auditor.web.sso.exchange import Exchange

# A provider that is away, or an address that answers with something else than a provider would.
_FAULTS = (RequestException, KeyError, ValueError)


@login_not_required
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    target = request.POST.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(target, request.get_host(), request.is_secure())
    return _leave(request, next_url=target if is_ours else None)


@require_POST
def connect(request: ProjectRequest) -> HttpResponse:
    return _leave(request, data={"connecting": request.user.id})


def _leave(request: HttpRequest, **state: object) -> HttpResponse:
    try:
        address = get_adapter().get_provider(request, PROVIDER_ID).redirect(request, "login", **state).url
    except _FAULTS as error:
        return provider_failed(request, error)
    # Browsers hold a form's redirects to `form-action 'self'`, so the form ends here and a page goes on.
    response = render(request, "account/leaving.html", {"address": address})
    response["Refresh"] = f"0; url={address}"
    return response


@login_not_required
@require_GET
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        return cast(HttpResponse, OAuth2CallbackView.adapter_view(Exchange(request, provider_id))(request))
    except _FAULTS as error:
        return provider_failed(request, error)


@require_POST
def disconnect(request: ProjectRequest) -> HttpResponse:
    identities.disconnect(request.user, issuer())
    messages.success(request, "Single sign-on no longer opens this account.")
    return redirect("account")
