"""Signed webhooks, to the Standard Webhooks specification. The one place that sends our own HTTP."""

import base64
import hmac
import secrets
from datetime import timedelta
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

import msgspec
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone

from auditor import __version__
from auditor.alerts.channels.base import ChannelKind, SendError
from auditor.store.models import Channel, Delivery

_SECRET_PREFIX = "whsec_"
_BUSY = (408, 425, 429)


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def describe(target: str, _: bool) -> str:
    try:
        parts = urlsplit(target)
        port = f":{parts.port}" if parts.port else ""
    except ValueError:
        raise ValidationError("This is not an address.") from None
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or not target.isprintable()
        or " " in target
    ):
        raise ValidationError("Give an address that starts with https:// or http://.")
    return f"{parts.scheme}://{parts.hostname}{port}/…"


def signed_headers(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(timezone.now().timestamp()))
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    signature = base64.b64encode(hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256"))
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{signature.decode()}",
    }


def _retry_after(value: str) -> timedelta | None:
    try:
        return (
            timedelta(seconds=int(value))
            if value.isdecimal()
            else parsedate_to_datetime(value) - timezone.now()
        )
    except (OverflowError, TypeError, ValueError):
        return None


def send(channel: Channel, delivery: Delivery) -> None:
    # Only the worker that sends needs these.
    import requests
    from requests_hardened import Config, Manager
    from requests_hardened.ip_filter import InvalidIPAddress

    guard = Config(
        ip_filter_enable=not settings.ALLOW_PRIVATE_WEBHOOKS,
        ip_filter_allow_loopback_ips=False,
        never_redirect=True,
        default_timeout=(settings.SEND_TIMEOUT_S, settings.SEND_TIMEOUT_S),
        user_agent_override=f"byzantine-auditor/{__version__}",
    )
    body = msgspec.json.encode(delivery.payload)
    headers = {
        "Content-Type": "application/json",
        **signed_headers(channel.secret, delivery.message_id, body),
    }
    try:
        with Manager(guard).get_session() as session:
            # A ~/.netrc or a proxy would lend the server's own access to any address that a user names.
            session.trust_env = False
            with session.post(channel.target, data=body, headers=headers, stream=True) as response:
                status, retry_after = response.status_code, response.headers.get("Retry-After", "")
    except InvalidIPAddress:
        message = "The address is private. The server's operator can allow that with AUDITOR_ALLOW_PRIVATE_WEBHOOKS."
        raise SendError(message, permanent=True) from None
    except requests.Timeout:
        raise SendError(f"No answer within {settings.SEND_TIMEOUT_S} seconds.") from None
    except (OSError, ValueError) as error:
        raise SendError(f"The receiver cannot be reached ({type(error).__name__}).") from None
    if 300 <= status < 400:
        raise SendError(f"The receiver answered {status}, and redirects are not followed.", permanent=True)
    if not 200 <= status < 300:
        raise SendError(
            f"The receiver answered {status}.",
            permanent=status == 410,
            refused=status < 500 and status not in _BUSY,
            retry_after=_retry_after(retry_after.strip()),
        )


KIND = ChannelKind(
    "webhook",
    "Webhook",
    "Address",
    "It receives signed JSON. Redirects are not followed.",
    describe,
    send,
    new_secret,
)
