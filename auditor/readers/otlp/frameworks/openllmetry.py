"""OpenLLMetry: a decorated function is an entity, with its name, arguments and result."""

from typing import Any

from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says


def restate(span: Span) -> dict[str, Any] | None:
    attributes = span.attributes
    if (kind := attributes.get("traceloop.span.kind")) is None:
        return None
    name = attributes.get("traceloop.entity.name")
    name = name.rpartition("<locals>.")[2] if isinstance(name, str) else name
    said = {
        says.INPUT: attributes.get("traceloop.entity.input"),
        says.OUTPUT: attributes.get("traceloop.entity.output"),
    }
    if kind == "tool":
        return said | {says.SHAPE: says.TOOL, says.TOOL_NAME[0]: name}
    return said | {says.STEP: name, says.NAMING: says.FUNCTION}
