"""What the GenAI and OpenInference conventions say about one span."""

import json
from contextlib import suppress
from typing import Any

import msgspec

from auditor import limits
from auditor.core.spans import Span
from auditor.readers import values

OWN = "auditor."
KIND = "openinference.span.kind"
OPERATION = "gen_ai.operation.name"
PARAMETERS = "llm.invocation_parameters"
REQUESTED_MODEL = ("gen_ai.request.model", "llm.request.model_name")
SERVED_MODEL = ("gen_ai.response.model", "llm.response.model_name", "llm.model_name", "decision.model_name")
AGENT_NAME = ("gen_ai.agent.name", "agent.name")
TOOL_NAME = ("gen_ai.tool.name", "tool.name")
ENVIRONMENT = ("deployment.environment.name", "deployment.environment")
# Spans with these are named after a route or a query, not a step.
TRANSPORT = ("http.request.method", "http.method", "rpc.system", "db.system", "messaging.system")
TOOL_VALUES = {
    "args": ("auditor.args", "gen_ai.tool.call.arguments", "input.value"),
    "result": ("auditor.result", "gen_ai.tool.call.result", "output.value"),
}
_OUTPUT = ("llm.output_messages.0.message.content", "gen_ai.completion.0.content")

MODEL, TOOL, AGENT, EVALUATOR, OTHER = "model", "tool", "agent", "evaluator", "other"
_SHAPES = {
    **dict.fromkeys(("llm", "decision", "chat", "text_completion", "generate_content"), MODEL),
    **dict.fromkeys(("tool", "execute_tool"), TOOL),
    **dict.fromkeys(("agent", "invoke_agent"), AGENT),
    **dict.fromkeys(("evaluator", "guardrail"), EVALUATOR),
}


class _Part(msgspec.Struct, gc=False):
    type: str
    content: str


class _Message(msgspec.Struct, gc=False):
    parts: list[_Part]


_decode_messages = msgspec.json.Decoder(list[_Message]).decode


def name_of(value: Any) -> str | None:
    """A name from anything that an attribute may hold, cut to the limit."""
    if type(value) is str and value.isprintable():
        return value.strip()[: limits.MAX_NAME_CHARS] or None
    if value is None or isinstance(value, dict | list):
        return None
    return (values.word(value) or "")[: limits.MAX_NAME_CHARS] or None


def first_name(attributes: dict[str, Any], *keys: str) -> str | None:
    for key in keys:
        if key in attributes and (found := name_of(attributes[key])):
            return found
    return None


def shape_of(span: Span) -> str:
    declared = [word.lower() for key in (KIND, OPERATION) if (word := first_name(span.attributes, key))]
    for word in declared:
        if word in _SHAPES:
            return _SHAPES[word]
    # Older instrumentations name a model and no operation.
    if not declared and first_name(span.attributes, *SERVED_MODEL, *REQUESTED_MODEL):
        return OTHER if "embed" in span.name.lower() else MODEL
    return OTHER


def parsed(value: Any) -> Any:
    """The list or object that a text holds as JSON. Text that is nested too deeply stays text."""
    try:
        return values.plain(values.unpacked(value))
    except ValueError:
        return value if isinstance(value, str) else json.dumps(value)


def requested_model(attributes: dict[str, Any]) -> str | None:
    if found := first_name(attributes, *REQUESTED_MODEL):
        return found
    parameters = parsed(attributes.get(PARAMETERS))
    return first_name(parameters, "model", "model_name", "model_id") if isinstance(parameters, dict) else None


def tool_values(span: Span) -> dict[str, Any]:
    """The `args` and `result` that a span states. Only a tool's input and output count as such."""
    is_tool = shape_of(span) == TOOL or span.attributes.get("auditor.kind") == "tool"
    found = {}
    for field, keys in TOOL_VALUES.items():
        for key in keys if is_tool else keys[:1]:
            if span.attributes.get(key) is not None:
                found[field] = parsed(span.attributes[key])
                break
    return found


def output_text(attributes: dict[str, Any]) -> Any:
    for key in _OUTPUT:
        if attributes.get(key):
            return attributes[key]
    given = attributes.get("gen_ai.output.messages")
    if isinstance(given, str):
        # The usual form, read without building the rest of it.
        with suppress(ValueError, RecursionError):
            parts = [part for message in _decode_messages(given) for part in message.parts]
            if text := "\n".join([part.content for part in parts if part.type == "text"]):
                return text
    messages = parsed(given)
    if not isinstance(messages, list):
        return messages or attributes.get("output.value")
    texts = [
        part["content"]
        for message in messages
        if isinstance(message, dict) and isinstance(message.get("parts"), list)
        for part in message["parts"]
        if isinstance(part, dict) and part.get("type") == "text" and isinstance(part.get("content"), str)
    ]
    return "\n".join(texts) or messages


def own_fields(attributes: dict[str, Any]) -> dict[str, Any]:
    """The `auditor.*` attributes, without their prefix."""
    return {
        key[len(OWN) :]: value
        for key, value in attributes.items()
        if key.startswith(OWN) and value not in (None, "")
    }
