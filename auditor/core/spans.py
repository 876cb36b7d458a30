"""OpenTelemetry spans and evaluation records, as they arrived. Events are derived from them, trace by trace.

Their msgspec encoding is also the stored form, so fields may be added but never renamed or retyped.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import msgspec

from auditor.core.answers import Reading
from auditor.core.events import Event


class SpanEvent(msgspec.Struct, omit_defaults=True, gc=False):
    name: str
    time: int = 0
    attributes: dict[str, Any] = {}


class Span(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    trace: str
    # Unique within its trace. A log record's is a hash of its content, and its `parent` is the span that it names.
    id: str
    # The trace with which it is derived: its own, or for later feedback the one that it links to.
    # Empty for an evaluation that names only a response.
    main_trace: str = msgspec.field(name="home")
    name: str
    start: int
    end: int
    received: int = 0
    parent: str | None = None
    is_log: bool = False
    # The response that a model span made, or that an evaluation judges.
    response_id: str | None = None
    error: str | None = None
    attributes: dict[str, Any] = {}
    resource: dict[str, Any] = {}
    events: list[SpanEvent] = []
    # A trace and a span each.
    links: list[tuple[str, str]] = []


class SeenRole(NamedTuple):
    point: str
    component: str
    role: str
    # attribute, corrected, configuration, span kind, evaluation, framework, inferred, output, name or default
    source: str


class Derived(NamedTuple):
    events: list[Event]
    roles: set[SeenRole]
    # The spans that became events. The others are context.
    used: set[str]
    # Sentences about `auditor.*` attributes that could not be used.
    problems: list[str]
    # What was learned of each point's steps.
    readings: Mapping[tuple[str, str], Reading] = MappingProxyType({})
