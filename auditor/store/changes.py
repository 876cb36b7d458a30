"""The record of who changed what in a project."""

from django.db import connection

from auditor.core.clock import to_rfc3339
from auditor.core.plain import printable
from auditor.store.models import Change

Topic = Change.Topic
COMMAND_LINE = "the command line"


def note_change(project_id: int, topic: Topic, author: str, summary: str) -> None:
    """Every admin of the project reads `summary`, and for ever, so it must name no secret."""
    if not connection.in_atomic_block:
        raise RuntimeError("A change is noted in the transaction that makes it.")
    Change.objects.create(project_id=project_id, topic=topic, author=author, summary=printable(summary))


def waiver_terms(rule: str, point: str | None, reason: str, until: int | None) -> str:
    through = f" through {to_rfc3339(until)[:10]}" if until else ""
    return f"{rule} at {point or 'every point'}{through}: “{' '.join(reason.split())}”"
