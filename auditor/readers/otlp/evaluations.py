"""Finds evaluations in every form that they take: log records, span events and span attributes."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

from auditor.core.spans import Span
from auditor.readers.otlp.conventions import EVALUATOR, OTHER, RESPONSE_ID, first_name, own_fields, shape_of

EVENT_NAME = "gen_ai.evaluation.result"
NAME = "gen_ai.evaluation.name"
LABEL = "gen_ai.evaluation.score.label"
SCORE = "gen_ai.evaluation.score.value"
ANNOTATOR, SCORE_ID = "annotator_kind", "langfuse.score.id"
HUMAN, CODE = "HUMAN", "CODE"
FEEDBACK_KEY = re.compile(
    r"((?:trace\.|session\.)?(?:evaluation|annotation)s\.\d+\.(?:evaluation|annotation))\.(\w+)"
)


class Evaluation(NamedTuple):
    name: str
    time: int
    label: str | None
    score: Any
    explanation: Any
    # The `auditor.*` attributes of its record or event.
    fields: dict[str, Any]
    error: str | None = None
    response_id: str | None = None
    annotator: str = ""
    identifier: str | None = None


def evaluations_of(span: Span) -> list[Evaluation]:
    if span.is_log:
        return [_gen_ai(span.attributes, span.start, own_fields(span.attributes))]
    found = [
        _gen_ai(event.attributes, event.time or span.end, own_fields(event.attributes))
        for event in span.events
        if event.name == EVENT_NAME
    ]
    if not found and NAME in span.attributes:
        found.append(_gen_ai(span.attributes, span.end, {}))
    groups: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, value in span.attributes.items():
        if "tions." in key and (match := FEEDBACK_KEY.fullmatch(key)):
            groups[match[1]][match[2]] = value
    return found + [_open_inference(groups[prefix], span.end) for prefix in sorted(groups)]


def feedback_target(span: Span) -> tuple[str, str] | None:
    """Later feedback is a span of its own, with exactly one link to what it judges."""
    if len(span.links) != 1:
        return None
    shape = shape_of(span)
    return span.links[0] if shape in (EVALUATOR, OTHER) and evaluations_of(span) else None


def _gen_ai(attributes: dict[str, Any], time: int, fields: dict[str, Any]) -> Evaluation:
    return Evaluation(
        first_name(attributes, NAME) or "evaluation",
        time,
        first_name(attributes, LABEL),
        attributes.get(SCORE),
        attributes.get("gen_ai.evaluation.explanation"),
        fields,
        error=first_name(attributes, "error.type"),
        response_id=first_name(attributes, RESPONSE_ID),
        annotator=(first_name(attributes, ANNOTATOR) or "").upper(),
    )


def _open_inference(group: dict[str, Any], time: int) -> Evaluation:
    return Evaluation(
        first_name(group, "name") or "evaluation",
        time,
        first_name(group, "label"),
        group.get("score"),
        group.get("explanation"),
        {},
        annotator=(first_name(group, "annotator_kind") or "").upper(),
        identifier=first_name(group, "identifier"),
    )
