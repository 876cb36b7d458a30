"""Langfuse: every observation has a type, and its span's name is the developer's."""

import re
from typing import Any

from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp import usage

_PREFIX = "langfuse.observation."
_SHAPES = {
    "generation": says.MODEL,
    "tool": says.TOOL,
    "agent": says.AGENT,
    "evaluator": says.EVALUATOR,
    "guardrail": says.EVALUATOR,
    "embedding": says.OTHER,
}
# What its integrations call a generation that nobody named.
_UNNAMED = re.compile(r"\w+-generation|(Azure)?Chat[A-Z]\w*|(OpenAI|Anthropic)\.\w+|litellm[-_]\w+")


def restate(span: Span) -> dict[str, Any] | None:
    attributes = span.attributes
    if (kind := says.first_name(attributes, _PREFIX + "type")) is None:
        return None
    shape = _SHAPES.get(kind.lower())
    is_unnamed = shape == says.TOOL or _UNNAMED.fullmatch(span.name)
    return {
        says.SHAPE: shape,
        says.KIND: "RETRIEVER" if kind == "retriever" else None,
        says.STEP: None if is_unnamed else span.name,
        says.NAMING: None if shape in (says.AGENT, says.EVALUATOR) else says.FUNCTION,
        says.SERVED_MODEL[0]: attributes.get(_PREFIX + "model.name") if shape == says.MODEL else None,
        says.INPUT: attributes.get(_PREFIX + "input"),
        says.OUTPUT: attributes.get(_PREFIX + "output"),
        says.ENVIRONMENT[0]: attributes.get("langfuse.environment"),
        **usage.in_object(attributes.get(_PREFIX + "usage_details")),
        **_cost(says.parsed(attributes.get(_PREFIX + "cost_details"))),
    }


def _cost(details: Any) -> dict[str, Any]:
    if not isinstance(details, dict):
        return {}
    parts = [details["total"]] if "total" in details else details.values()
    return {says.COST: sum(usage.number(part) or 0 for part in parts)}
