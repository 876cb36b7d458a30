"""The record of a point's watchdog verdicts, searched and paged in the database."""

import re
from typing import NamedTuple

import msgspec
from django.db.models import Q, QuerySet

from auditor.core.events import Event, Watchdog
from auditor.store.codec import from_columns
from auditor.store.models import StoredEvent


class Search(NamedTuple):
    words: str = ""
    action: str = ""
    trigger: str = ""
    fail_safe: bool | None = None
    start: int | None = None
    end: int | None = None


def _quoted(text: str) -> str:
    return msgspec.json.encode(text).decode()


def _mentions(words: str) -> Q:
    """In what a person reads, and not in the names of the stored fields."""
    value = rf'"(component|model|error)":"([^"\\]|\\.)*{re.escape(_quoted(words)[1:-1])}'
    return Q(trace__icontains=words) | Q(text__icontains=words) | Q(body__iregex=value)


def _matching(verdicts: QuerySet[StoredEvent], search: Search) -> QuerySet[StoredEvent]:
    # A body is compact JSON whose values have their quotes escaped, so these match only the field itself.
    for name, value in ("action", search.action), ("trigger", search.trigger):
        if value:
            verdicts = verdicts.filter(body__contains=f'"{name}":{_quoted(value)}')
    if search.fail_safe is not None:
        failed = Q(body__contains='"error":"') & ~Q(body__contains='"error":""')
        verdicts = verdicts.filter(failed if search.fail_safe else ~failed)
    if search.start is not None:
        verdicts = verdicts.filter(at__gte=search.start)
    if search.end is not None:
        verdicts = verdicts.filter(at__lte=search.end)
    return verdicts.filter(_mentions(search.words)) if search.words else verdicts


def find_verdicts(project_id: int, point: str, search: Search, before: str, most: int) -> list[Event]:
    """Newest first, from the one after the event whose id is `before`."""
    verdicts = StoredEvent.objects.filter(project_id=project_id, point=point, kind=Watchdog.kind)
    if at := verdicts.filter(event_id=before).values_list("at", flat=True)[:1]:
        verdicts = verdicts.filter(Q(at__lt=at[0]) | Q(at=at[0], event_id__lt=before))
    rows = _matching(verdicts, search).order_by("-at", "-event_id").values_list("body", "text")
    return [from_columns(body, text, None) for body, text in rows[:most]]
