"""Signed webhooks, to the Standard Webhooks specification."""

import base64
import hmac
import secrets
from urllib.parse import urlsplit

import msgspec
from django.core.exceptions import ValidationError
from django.utils import timezone

from auditor.alerts.channels.base import ChannelKind
from auditor.alerts.channels.http import post_json
from auditor.store.models import Channel, Delivery

_SECRET_PREFIX = "whsec_"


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


def send(channel: Channel, delivery: Delivery) -> None:
    body = msgspec.json.encode(delivery.payload)
    post_json(channel.target, body, headers=signed_headers(channel.secret, delivery.message_id, body))


KIND = ChannelKind(
    "webhook",
    "Webhook",
    "Address",
    "It receives signed JSON. Redirects are not followed.",
    describe,
    send,
    new_secret,
)
