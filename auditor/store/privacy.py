"""Applies a project's choice about free text, before anything is stored."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal, TypeVar

from auditor.core.privacy import HASH, KEEP, redact_event
from auditor.core.watchdog.calls import value_hash
from auditor.readers.records import Accepted, AcceptedSpan
from auditor.store.configs import current_config
from auditor.store.models import Project
from auditor.store.roles import corrected_answers

R = TypeVar("R")


def redacted(project: Project, records: Iterable[R]) -> Iterator[R]:
    if project.text_policy == KEEP:
        yield from records
        return
    from auditor.readers.otlp.privacy import redact_span

    config = current_config(project.id)
    policy: Literal["hash", "drop"] = "hash" if project.text_policy == HASH else "drop"
    # A span's point may be settled only by another span, so every point's volatile fields apply.
    tool_hash = partial(
        value_hash, volatile={name for point in config.points.values() for name in point.volatile_fields}
    )
    answers = list(corrected_answers(project).values())
    answers += [
        one.answer for point in config.points.values() for one in point.components.values() if one.answer
    ]
    for record in records:
        if isinstance(record, Accepted):
            volatile = config.point(record.event.point).volatile_fields
            yield record._replace(event=redact_event(record.event, policy, volatile))
        elif isinstance(record, AcceptedSpan):
            yield record._replace(span=redact_span(record.span, policy, tool_hash, answers))
        else:
            yield record
