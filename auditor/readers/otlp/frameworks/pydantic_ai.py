"""Pydantic AI. An output validator has no span: its complaint is the last message of the next call."""

import re
from typing import Any

from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says

_EXHAUSTED = re.compile(r"OutputRetriesExceeded|Exceeded maximum (output )?retries")
# The framework's own words around a complaint.
_OPENING, _CLOSING = "Validation feedback:", "Fix the errors and try again."


def restate(span: Span) -> dict[str, Any] | None:
    attributes = span.attributes
    if "model_request_parameters" in attributes:
        return _call(attributes)
    if "pydantic_ai.all_messages" in attributes or (
        "agent_name" in attributes and "logfire.msg" in attributes
    ):
        return {
            says.SHAPE: says.AGENT,
            says.AGENT_NAME[0]: attributes.get("agent_name"),
            says.OUTPUT: attributes.get("final_result"),
            says.ACCEPTED: (False if _EXHAUSTED.search(span.error) else None) if span.error else True,
        }
    return {says.NAMING: says.PLUMBING} if span.name in ("running tools", "running tool") else None


def _call(attributes: dict[str, Any]) -> dict[str, Any]:
    parameters = says.parsed(attributes["model_request_parameters"])
    outputs = [tool.get("name") for tool in _objects(parameters, "output_tools")]
    replies = says.parsed(attributes.get("gen_ai.output.messages"))
    answers = any(part.get("name") in outputs for part in _objects(_last(replies), "parts"))
    said: dict[str, Any] = {says.ANSWERS: answers or None}
    messages = says.parsed(attributes.get("gen_ai.input.messages"))
    for part in _objects(_last(messages), "parts"):
        text = part.get("result") or part.get("response") or part.get("content")
        if isinstance(messages, list) and len(messages) > 2 and text:
            said[says.COMPLAINT] = str(text).removeprefix(_OPENING).removesuffix(_CLOSING).strip()
    return said


def _last(messages: Any) -> Any:
    return messages[-1] if isinstance(messages, list) and messages else None


def _objects(holder: Any, key: str) -> list[dict[str, Any]]:
    found = holder.get(key) if isinstance(holder, dict) else None
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else []
