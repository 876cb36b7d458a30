"""Chat and paging services, through apprise. It is slow to import, so that waits until it is needed."""

from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError

from auditor.alerts.channels.base import ChannelKind, SendError
from auditor.alerts.messages import compose, worst
from auditor.store.models import Channel, Delivery

MOST_FINDINGS = 5
# Apprise does not block private addresses. These plugins reach only their vendor's own hosts.
_FIXED_HOSTS = ("NotifySlack", "NotifyDiscord", "NotifyPagerDuty")
_TEAMS = ("NotifyWorkflows", "NotifyMSTeams")
_TEAMS_HOSTS = (".logic.azure.com", ".api.powerplatform.com", ".webhook.office.com")
# Mentions, links and tags are these services' markup. Look-alikes and zero-width spaces disarm them.
_INERT = str.maketrans({"@": "@\u200b", "<": "‹", ">": "›", "]": "]\u200b", "`": "'"})


def _service(target: str) -> Any:
    from apprise import Apprise

    return Apprise.instantiate(target)


def describe(target: str, by_operator: bool) -> str:
    service = _service(target)
    if service is None:
        raise ValidationError("This is no address of a service that apprise knows.")
    plugin = type(service).__name__
    is_known = plugin in _FIXED_HOSTS or (plugin in _TEAMS and service.host.endswith(_TEAMS_HOSTS))
    # A template is a file or address that the server would read.
    if not by_operator and (not is_known or getattr(service, "template", None)):
        raise ValidationError(
            "Only the server's administrator may add a template, or a service that is not named here."
        )
    return str(service.service_name)


def send(channel: Channel, delivery: Delivery) -> None:
    from apprise import Apprise, NotifyFormat, NotifyType

    service = _service(channel.target)
    if service is None:
        raise SendError("This version of apprise does not know the address.", permanent=True)
    service.socket_connect_timeout = service.socket_read_timeout = settings.SEND_TIMEOUT_S
    subject, body = compose(delivery.payload, MOST_FINDINGS, lambda text: text.translate(_INERT))
    news = worst(delivery.payload["data"]["findings"])
    tone = NotifyType.SUCCESS
    if news:
        tone = NotifyType.FAILURE if news["severity"] in ("high", "critical") else NotifyType.WARNING
    if not Apprise(service).notify(body, subject, tone, body_format=NotifyFormat.TEXT):
        raise SendError(f"{channel.label} did not take the message.")


KIND = ChannelKind(
    "chat",
    "Slack, Teams, Discord or PagerDuty",
    "Address",
    "The service's own webhook address, or an apprise URL such as pagerduty://KEY@APIKEY.",
    describe,
    send,
)
