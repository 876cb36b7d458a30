"""Adds, changes and removes a project's channels. The record names a channel's label, never its target."""

from django.db import transaction

from auditor.alerts.channels.base import ChannelKind
from auditor.store.changes import Topic, note_change
from auditor.store.models import Channel, Project


def _note(channel: Channel, author: str, summary: str) -> None:
    note_change(channel.project_id, Topic.CHANNELS, author, summary)


def _named(channel: Channel) -> str:
    return f"“{channel}” ({channel.label})"


@transaction.atomic
def add_channel(project: Project, kind: ChannelKind, author: str, **fields: str) -> Channel:
    channel = project.channels.create(kind=kind.id, secret=kind.new_secret(), **fields)
    _note(channel, author, f"Added {_named(channel)}, for {channel.min_severity} findings and above.")
    return channel


@transaction.atomic
def set_min_severity(channel: Channel, severity: str, author: str) -> None:
    if Channel.objects.filter(id=channel.id).exclude(min_severity=severity).update(min_severity=severity):
        change = f"from {channel.min_severity} to {severity}"
        _note(channel, author, f"Changed the minimum severity of {_named(channel)} {change}.")


@transaction.atomic
def remove_channel(channel: Channel, author: str) -> None:
    if channel.delete()[0]:
        _note(channel, author, f"Removed {_named(channel)}.")
