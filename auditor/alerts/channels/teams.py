"""Microsoft Teams, as an Adaptive Card that is posted to a workflow."""

import re
from typing import Any
from urllib.parse import urlencode

import msgspec

from auditor.alerts.channels.http import post_json
from auditor.alerts.messages import Message, Paragraph, fitted
from auditor.alerts.payloads import Payload

NAME = "Teams"
HOSTS = (".logic.azure.com", ".api.powerplatform.com")
RETIRED = (
    "This is the address of an Office 365 connector, which Microsoft has retired. In Teams, open the channel's "
    "Workflows, make one that posts when a webhook request is received, and add its address as a new channel."
)
_CONNECTOR = re.compile(
    r"msteams://|https?://([\w.-]+\.webhook\.office(365)?|outlook\.office(365)?)\.(com|us)[:/]", re.IGNORECASE
)
# Teams takes about 28 KB. A workflow accepts a larger card, and then fails where we cannot see it.
_MOST_BYTES = 24_000


def is_connector(target: str) -> bool:
    return bool(_CONNECTOR.match(target))


def _text(text: str, **style: str) -> dict[str, Any]:
    """Unlike a TextBlock, a TextRun is not Markdown, so users' names stay text."""
    return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, **style}]}


def _section(paragraph: Paragraph) -> dict[str, Any]:
    lines = [
        _text(line, weight="Default" if place else "Bolder") for place, line in enumerate(paragraph.lines)
    ]
    # Teams makes no link of an address in a card's text.
    link = {"type": "Action.OpenUrl", "title": paragraph.link, "url": paragraph.url}
    return {
        "type": "Container",
        "separator": True,
        "items": [*lines, {"type": "ActionSet", "actions": [link]}],
    }


def _body(message: Message) -> bytes:
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "msteams": {"width": "Full"},
        "body": [_text(message.subject, weight="Bolder", size="Medium"), *map(_section, message.paragraphs)],
    }
    attachment = {
        "contentType": "application/vnd.microsoft.card.adaptive",
        "contentUrl": None,
        "content": card,
    }
    return msgspec.json.encode({"type": "message", "attachments": [attachment]})


def _fits(message: Message) -> bool:
    body = _body(message)
    return max(len(body), len(body.decode().encode("utf-16"))) <= _MOST_BYTES


def _address(target: str, workflow: Any) -> str:
    """Microsoft's own address as it was given, or the one for which an apprise URL is short."""
    if target.startswith("https://"):
        return target
    host = f"{workflow.host}:{workflow.port}" if workflow.port else workflow.host
    path = "/powerautomate/automations/direct" if workflow.power_automate else ""
    if path and workflow.routing_id:
        path += f"/cu/{workflow.routing_id}"
    query = {
        "api-version": workflow.api_version,
        "sp": "/triggers/manual/run",
        "sv": "1.0",
        "sig": workflow.signature,
    }
    return (
        f"https://{host}{path}/workflows/{workflow.workflow}/triggers/manual/paths/invoke?{urlencode(query)}"
    )


def send(target: str, workflow: Any, payload: Payload) -> None:
    post_json(_address(target, workflow), _body(fitted(payload, _fits)), service=NAME)
