"""The OpenID Connect provider that the environment names, if any."""

import os
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

APPS = [
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]
PROVIDER_ID = "sso"
_NEEDED = ("AUDITOR_OIDC_ISSUER", "AUDITOR_OIDC_CLIENT_ID", "AUDITOR_OIDC_CLIENT_SECRET")


@dataclass(frozen=True)
class Provider:
    name: str
    issuer: str
    client_id: str
    secret: str = field(repr=False)

    def for_allauth(self) -> dict[str, Any]:
        app = {
            "provider_id": PROVIDER_ID,
            "name": self.name,
            "client_id": self.client_id,
            "secret": self.secret,
        }
        options = {"server_url": self.issuer, "oauth_pkce_enabled": True}
        return {"openid_connect": {"APPS": [app | {"settings": options}]}}


def provider() -> Provider | None:
    given = {name: os.environ.get(name, "").strip() for name in _NEEDED}
    if not any(given.values()):
        return None
    if missing := [name for name, value in given.items() if not value]:
        raise SystemExit(f"Single sign-on also needs {' and '.join(missing)}.")
    issuer, client_id, secret = given.values()
    if not _is_private_line(issuer):
        raise SystemExit(f"AUDITOR_OIDC_ISSUER must be an https:// address, not {issuer!r}.")
    if not (find_spec("allauth") and find_spec("jwt")):
        raise SystemExit("Single sign-on needs the extra `oidc`: pip install 'byzantine-auditor[oidc]'")
    name = os.environ.get("AUDITOR_OIDC_NAME", "").strip() or "single sign-on"
    return Provider(name, issuer.rstrip("/"), client_id, secret)


def _is_private_line(address: str) -> bool:
    """A token is believed because of the connection over which it was fetched."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    on_loopback = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    return on_loopback or (parts.scheme == "https" and bool(parts.hostname))
