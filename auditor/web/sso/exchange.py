"""Trades the code for tokens, showing the client's secret in whichever way the provider takes it."""

from copy import copy
from typing import Any
from urllib.parse import quote

from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.http import HttpRequest

BASIC, POST = "client_secret_basic", "client_secret_post"


class Exchange(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def get_access_token_data(self, request: HttpRequest, app: Any, client: Any, **options: Any) -> Any:
        """A provider lists the ways that it knows, but may hold each client to the one it was registered with."""
        listed = self.openid_config.get("token_endpoint_auth_methods_supported") or ()
        # Basic is the standard's default, but providers disagree on its escaping, so a listed form goes first.
        first, second = (POST, BASIC) if POST in listed else (BASIC, POST)
        try:
            return super().get_access_token_data(request, app, _using(first, client), **options)
        except OAuth2Error as error:
            # That one is about the code, so the secret was taken.
            if "invalid_grant" in str(error) or (listed and second not in listed):
                raise
            try:
                return super().get_access_token_data(request, app, _using(second, client), **options)
            except OAuth2Error as other:
                raise OAuth2Error(f"With {first}: {error}. With {second}: {other}") from None


def _using(method: str, client: Any) -> Any:
    client = copy(client)
    client.basic_auth = method == BASIC
    if client.basic_auth:
        # RFC 6749, 2.3.1: both are escaped before they are joined.
        client.consumer_key = quote(client.consumer_key, safe="")
        client.consumer_secret = quote(client.consumer_secret, safe="")
    return client
