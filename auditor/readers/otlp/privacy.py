"""Removes sensitive text from a span. Text can hide under any name, so only known names are kept."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Literal, cast

import msgspec
from msgspec.structs import replace

from auditor.core.answers import Answer
from auditor.core.events import Verdict, canonical_json
from auditor.core.privacy import hashed, redact_event
from auditor.core.spans import Span, SpanEvent
from auditor.readers import values
from auditor.readers.fields import FIELDS
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp import evaluations
from auditor.readers.otlp.frameworks import restated
from auditor.readers.otlp.nodes import output_of
from auditor.readers.otlp.outputs import Output
from auditor.readers.otlp.parts import veiled, veiled_defect
from auditor.readers.otlp.replies import reply_of
from auditor.readers.otlp.usage import number

Policy = Literal["hash", "drop"]

_KEPT = frozenset(
    (
        *(says.KIND, says.OPERATION, *says.REQUESTED_MODEL, *says.SERVED_MODEL, *says.AGENT_NAME),
        *(*says.TOOL_NAME, *says.ENVIRONMENT, *says.TRANSPORT),
        *(evaluations.NAME, evaluations.LABEL, evaluations.SCORE, says.RESPONSE_ID),
        *(evaluations.ANNOTATOR, evaluations.SCORE_ID),
        *("service.name", "service.version", "event.name", "error.type", "exception.type"),
        *("gen_ai.provider.name", "gen_ai.system", "llm.provider", "llm.system", "auditor.role"),
        *(
            says.OWN + field
            for field in FIELDS - {"text", "args", "result", "attrs", "error", "defects", "addressed"}
        ),
    )
)
_KEPT_NOTES = (says.SHAPE, says.STEP, says.NAMING, says.TRIPPED, says.ACCEPTED, says.ANSWERS, says.VEILED)
_KEPT_FEEDBACK = ("name", "score", "label", "annotator_kind", "identifier")
_TOKEN_COUNTS = ("gen_ai.usage.", "llm.token_count.")


def redact_span(
    span: Span, policy: Policy, tool_hash: Callable[[Any], str], answers: Iterable[Answer] = ()
) -> Span:
    """The span gives the same findings as before. Redacting it again changes nothing."""
    span = span if span.is_log else restated(span)
    attributes = dict(span.attributes)
    if says.VEILED not in attributes and (output := _output(span)):
        attributes[says.VEILED] = msgspec.to_builtins(veiled(output, answers))
    for field, value in says.tool_values(span).items():
        key = f"{says.OWN}{field}_hash"
        if not attributes.get(key):
            attributes[key] = tool_hash(value)
        for source in says.TOOL_VALUES[field]:
            attributes.pop(source, None)
    if says.shape_of(span) in (says.MODEL, says.AGENT) and (model := says.requested_model(attributes)):
        attributes[says.REQUESTED_MODEL[0]] = model
    return replace(
        span,
        error=span.error and _failure(span.error, policy),
        attributes=_redacted(attributes, policy) | _notes(attributes),
        resource=_redacted(span.resource, policy),
        events=[
            SpanEvent(_event_name(event.name, policy), event.time, _redacted(event.attributes, policy))
            for event in span.events
        ],
    )


def _output(span: Span) -> Output | None:
    """Only a model's output or a step's result can hold a verdict."""
    shape = says.shape_of(span)
    if shape == says.TOOL or (shape != says.MODEL and span.attributes.get(says.NAMING) == says.PLUMBING):
        return None
    return output_of(span, reply_of(span) if shape == says.MODEL else None)


def _notes(attributes: dict[str, Any]) -> dict[str, Any]:
    """What the reader worked out while the text was there."""
    notes = {key: attributes[key] for key in _KEPT_NOTES if key in attributes}
    if complaint := attributes.get(says.COMPLAINT):
        notes[says.COMPLAINT] = complaint if isinstance(complaint, dict) else veiled_defect(str(complaint))
    return notes


def _redacted(attributes: dict[str, Any], policy: Policy) -> dict[str, Any]:
    kept = {}
    for key, value in attributes.items():
        if _is_structure(key, value):
            kept[key] = value
        elif key in ("auditor.defects", "auditor.addressed"):
            with suppress(ValueError):
                verdict = redact_event(Verdict(defects=values.defects(value)), policy)
                kept[key] = cast(Verdict, verdict).defects
        elif key == "auditor.error":
            if error := values.error(says.parsed(value)):
                kept[key] = _failure(error, policy)
        elif policy == "hash" and value not in (None, "") and key != "auditor.attrs":
            kept[key] = _hash(value)
    return kept


def _is_structure(key: str, value: Any) -> bool:
    if key in _KEPT or (key.startswith(_TOKEN_COUNTS) and number(value) is not None):
        return True
    match = evaluations.FEEDBACK_KEY.fullmatch(key)
    return match is not None and match[2] in _KEPT_FEEDBACK


def _failure(message: str, policy: Policy) -> str:
    """That it failed must survive, whatever becomes of the message."""
    return _hash(message) if policy == "hash" else "error"


def _event_name(name: str, policy: Policy) -> str:
    """Logging bridges use the whole message as an event's name."""
    if name in (evaluations.EVENT_NAME, "exception"):
        return name
    return _hash(name) if policy == "hash" else "event"


def _hash(value: Any) -> str:
    text = value if isinstance(value, str) else canonical_json(value).decode()
    return hashed(text)
