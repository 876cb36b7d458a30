"""PagerDuty's Events API v2. Each finding is an incident of its own, which ends with it."""

import re
from typing import Any, NamedTuple

import msgspec
from django.core.exceptions import ValidationError

from auditor.alerts.channels.base import ChannelKind, SendError
from auditor.alerts.channels.http import post_json
from auditor.alerts.messages import headline, last_words, project_name
from auditor.alerts.payloads import ENDINGS, News, Payload
from auditor.core.plain import printable, shorten
from auditor.core.rules.base import rank
from auditor.store.models import Channel, Delivery

NAME = "PagerDuty"
# PagerDuty takes 1,024 characters. Bytes are within that however it counts them.
_SUMMARY_BYTES = 1024
_MOST_NAMES = 20
_SEVERITIES = {"critical": "critical", "high": "error", "medium": "warning"}
_KEY = "(?P<key>[A-Za-z0-9]{32})"
_ADDRESS = re.compile(
    rf"https://events\.(?P<eu>eu\.)?pagerduty\.com/(?:integration/|x-ere/){_KEY}(?:/enqueue)?/?"
)
_HELP = (
    "The 32-character Integration Key of an Events API v2 integration, or its address. "
    "For an account in the EU, give https://events.eu.pagerduty.com/integration/KEY/enqueue."
)


class _Integration(NamedTuple):
    key: str
    in_eu: bool
    # What an apprise URL sets in every event.
    fixed: dict[str, Any]


def is_meant(target: str) -> bool:
    return bool(re.match(rf"{_KEY}$|pagerduty://|https?://[\w.-]+\.pagerduty\.com/", target, re.IGNORECASE))


def _integration(target: str) -> _Integration | None:
    if re.fullmatch(_KEY, target):
        return _Integration(target, False, {})
    if address := _ADDRESS.fullmatch(target):
        return _Integration(address["key"], bool(address["eu"]), {})
    return _from_apprise(target) if target.lower().startswith("pagerduty://") else None


def _from_apprise(target: str) -> _Integration | None:
    from apprise import Apprise

    service: Any = Apprise.instantiate(target)
    if service is None:
        return None
    fixed = {
        "source": service.source != "Apprise" and service.source,
        "component": service.component != "Notification" and service.component,
        "group": service.group,
        "class": service.class_id,
        "severity": service.severity,
        "custom_details": service.details,
    }
    given = {name: value for name, value in fixed.items() if value}
    return _Integration(service.integration_key, service.region_name == "eu", given)


def describe(target: str, _: bool) -> str:
    integration = _integration(target)
    if integration is None:
        raise ValidationError(
            "This holds no integration key. PagerDuty shows it under the service's Integrations."
        )
    return f"{NAME} (EU)" if integration.in_eu else NAME


def _trigger(summary: str, url: str, fields: dict[str, Any], fixed: dict[str, Any]) -> dict[str, Any]:
    details = fields.get("custom_details", {}) | fixed.get("custom_details", {})
    summary = printable(summary).encode()[:_SUMMARY_BYTES].decode(errors="ignore")
    return {
        "event_action": "trigger",
        "payload": {"source": "byzantine-auditor", **fields, **fixed}
        | {"summary": summary, "custom_details": details},
        "client": "Byzantine Auditor",
        "client_url": url,
        "links": [{"href": url, "text": "Open in Byzantine Auditor"}],
    }


def _fields(news: News) -> dict[str, Any]:
    return {
        "severity": _SEVERITIES.get(news["severity"], "info"),
        "component": printable(shorten(news["point"], 200)),
        "class": news["rule"],
        "custom_details": {
            "what is wrong": shorten(news["summary"], 4000),
            "what to change": shorten(news["remedy"], 4000),
            "components": [shorten(name, 200) for name in news["components"][:_MOST_NAMES]],
            "models": [shorten(name, 200) for name in news["models"][:_MOST_NAMES]],
        },
    }


def _events(channel: Channel, delivery: Delivery, fixed: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Each with the name of its incident."""
    payload: Payload = delivery.payload
    project, resolve = project_name(payload), {"event_action": "resolve"}
    if not payload["data"]["findings"]:
        summary = f"[{project}] Test from Byzantine Auditor"
        test = _trigger(summary, payload["data"]["url"], {"severity": "info"}, fixed)
        return [(delivery.message_id, test), (delivery.message_id, resolve)]
    events = []
    for news in last_words(payload):
        if news["event"] in ENDINGS:
            events.append((news["id"], resolve))
        # A trigger would page again, if someone has resolved the incident, for what this channel is spared.
        elif news["event"] != "changed" or rank(news["severity"]) >= rank(channel.min_severity):
            summary = f"[{project}] {headline(news)}"
            events.append((news["id"], _trigger(summary, news["url"], _fields(news), fixed)))
    return events


def send(channel: Channel, delivery: Delivery) -> None:
    integration = _integration(channel.target)
    if integration is None:
        raise SendError("The address holds no integration key.", permanent=True)
    url = f"https://events.{'eu.' * integration.in_eu}pagerduty.com/v2/enqueue"
    for incident, event in _events(channel, delivery, integration.fixed):
        # A key may send 120 events a minute, so a long message that started over would never end.
        if (part := f"{event['event_action']} {incident}") not in delivery.taken:
            names = {
                "routing_key": integration.key,
                "dedup_key": f"auditor/{channel.project.slug}/{incident}",
            }
            post_json(url, msgspec.json.encode(event | names), service=NAME)
            delivery.taken.append(part)


KIND = ChannelKind(
    "pagerduty", NAME, "Integration key or address", _HELP, describe, send, keeps_incidents=True
)
