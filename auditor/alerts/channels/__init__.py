"""The kinds of channel, one module each."""

from auditor.alerts.channels import chat, mail, pagerduty, teams, webhook
from auditor.alerts.channels.base import ChannelKind
from auditor.store.encryption import LOST_KEY
from auditor.store.models import Channel

KINDS = {kind.id: kind for kind in (chat.KIND, pagerduty.KIND, mail.KIND, webhook.KIND)}


def kind_for(kind_id: str, target: str) -> ChannelKind:
    """PagerDuty was once added as a chat service, and still may be."""
    return pagerduty.KIND if kind_id == chat.KIND.id and pagerduty.is_meant(target) else KINDS[kind_id]


def obstacle(channel: Channel) -> str | None:
    """Why nothing can reach it, which an admin should know before the next alert."""
    if not channel.is_readable:
        return LOST_KEY
    return teams.RETIRED if teams.is_connector(channel.target) else None
