"""Chat services, through apprise. It is slow to import, so that waits until it is needed."""

import logging
import re
from functools import partial
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError

from auditor.alerts.channels import teams
from auditor.alerts.channels.base import ChannelKind, SendError
from auditor.alerts.channels.http import refusal
from auditor.alerts.messages import Message, fitted, worst
from auditor.alerts.payloads import Payload
from auditor.core.plain import shorten
from auditor.store.models import Channel, Delivery

# Apprise does not block private addresses. These plugins reach only their vendor's own hosts.
_FIXED_HOSTS = ("NotifySlack", "NotifyDiscord")
_TEAMS = "NotifyWorkflows"
# Slack refuses a longer block, and cuts other text short without a word.
_SLACK_CHARACTERS = 3000
# Mentions, links and tags are these services' markup. Look-alikes and zero-width spaces disarm them.
_INERT = str.maketrans({"@": "@\u200b", "<": "‹", ">": "›", "]": "]\u200b", "`": "'"})
_STATUS = re.compile(r"\berror=(\d{3})\b")


def _service(target: str) -> Any:
    from apprise import Apprise

    return Apprise.instantiate(target)


def describe(target: str, by_operator: bool) -> str:
    if teams.is_connector(target):
        raise ValidationError(teams.RETIRED)
    service = _service(target)
    if service is None:
        raise ValidationError("This is no address of a service that apprise knows.")
    plugin = type(service).__name__
    is_known = plugin in _FIXED_HOSTS or (plugin == _TEAMS and service.host.endswith(teams.HOSTS))
    # A template is a file or address that the server would read.
    if not by_operator and (not is_known or getattr(service, "template", None)):
        raise ValidationError(
            "Only the server's administrator may add a template, or a service that is not named here."
        )
    return teams.NAME if plugin == _TEAMS else str(service.service_name)


def _fits(service: Any, message: Message) -> bool:
    """Measures the text as the service gets it: escaped, with any mentions, and with an emoji as two."""
    from apprise import NotifyFormat

    escaped = (service.dialect_convert(one, NotifyFormat.TEXT) for one in (message.subject, message.body))
    text = "\r\n".join([*escaped, *(f" <@&{one}> " for one in getattr(service, "ping", ()))])
    most = _SLACK_CHARACTERS if type(service).__name__ == "NotifySlack" else service.body_maxlen
    return len(text.encode("utf-16")) // 2 <= most


def _notify(service: Any, payload: Payload) -> None:
    from apprise import Apprise, NotifyFormat, NotifyType

    service.socket_connect_timeout = service.socket_read_timeout = settings.SEND_TIMEOUT_S
    message = fitted(payload, partial(_fits, service), lambda text: text.translate(_INERT))
    subject = shorten(message.subject, service.title_maxlen) if service.title_maxlen > 0 else message.subject
    tone = NotifyType.SUCCESS
    if news := worst(payload):
        tone = NotifyType.FAILURE if news["severity"] in ("high", "critical") else NotifyType.WARNING
    result = Apprise(service).notify(
        message.body, subject, tone, body_format=NotifyFormat.TEXT, log_level=logging.WARNING
    )
    if not result:
        # Apprise gives the service's answer only in its log, which may also hold the address.
        status = _STATUS.search(" ".join(entry.message for entry in result.logs()))
        name = str(service.service_name)
        if status and int(status[1]) >= 300:
            raise refusal(int(status[1]), name)
        raise SendError(f"{name} did not take the message.", refused=bool(status))


def send(channel: Channel, delivery: Delivery) -> None:
    if teams.is_connector(channel.target):
        raise SendError(teams.RETIRED, permanent=True)
    service = _service(channel.target)
    if service is None:
        raise SendError("This version of apprise does not know the address.", permanent=True)
    if type(service).__name__ == _TEAMS and not service.template:
        teams.send(channel.target, service, delivery.payload)
    else:
        _notify(service, delivery.payload)


KIND = ChannelKind(
    "chat",
    "Slack, Teams or Discord",
    "Address",
    "The webhook address from Slack or Discord, the address of a Teams workflow, or an apprise URL.",
    describe,
    send,
)
