"""What the GenAI and OpenInference conventions say about one span."""

import json
from typing import Any

from auditor import limits
from auditor.core.spans import Span
from auditor.readers import values

OWN = "auditor."
KIND = "openinference.span.kind"
OPERATION = "gen_ai.operation.name"
PARAMETERS = "llm.invocation_parameters"
RESPONSE_ID = "gen_ai.response.id"
FINISH = "llm.finish_reason"
INPUT, OUTPUT = "input.value", "output.value"
INPUT_TOKENS, OUTPUT_TOKENS = "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"
COST = "gen_ai.usage.cost"
REQUESTED_MODEL = ("gen_ai.request.model", "llm.request.model_name")
SERVED_MODEL = ("gen_ai.response.model", "llm.response.model_name", "llm.model_name", "decision.model_name")
AGENT_NAME = ("gen_ai.agent.name", "agent.name")
TOOL_NAME = ("gen_ai.tool.name", "tool.name")
ENVIRONMENT = ("deployment.environment.name", "deployment.environment")
# Spans with these are named after a route or a query, not a step.
TRANSPORT = (
    *("http.request.method", "http.method", "messaging.system"),
    *("rpc.system", "rpc.system.name", "db.system", "db.system.name"),
)
TOOL_VALUES = {
    "args": ("auditor.args", "gen_ai.tool.call.arguments", INPUT),
    "result": ("auditor.result", "gen_ai.tool.call.result", OUTPUT),
}

# What the frameworks tell and the conventions have no name for.
NOTES = "read."
SHAPE, STEP, NAMING = "read.shape", "read.step", "read.naming"
# On an agent whose guardrails are spans: the one that tripped, or "".
TRIPPED = "read.tripped"
# On an agent whose validators have no spans: whether its last answer was accepted.
ACCEPTED = "read.accepted"
# On a model call: what a validator said of the answer before it.
COMPLAINT = "read.complaint"
# On a model call: its tool call is its answer.
ANSWERS = "read.answers"
# What is left of an output where a project hashes or drops text.
VEILED = "read.output"

# A function's name gives way to the step around it when that holds nothing else. A stock name, such as
# `agent`, gives way to any step around it. Plumbing is no step.
FUNCTION, STOCK, PLUMBING = "function", "stock", "plumbing"

MODEL, TOOL, AGENT, EVALUATOR, OTHER = "model", "tool", "agent", "evaluator", "other"
_SHAPES = {
    **dict.fromkeys(("llm", "decision", "chat", "text_completion", "generate_content"), MODEL),
    **dict.fromkeys(("tool", "execute_tool"), TOOL),
    **dict.fromkeys(("agent", "invoke_agent"), AGENT),
    **dict.fromkeys(("evaluator", "guardrail"), EVALUATOR),
}
# These name a model that writes no text, or that they do not call.
_NO_CALL = ("embed", "rerank", "retriev", "create_agent", "prompt", "transcri", "speech", "image")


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


def is_hashed(value: Any) -> bool:
    return type(value) is str and len(value) == 71 and value.startswith("sha256:")


def shape_of(span: Span) -> str:
    attributes = span.attributes
    if attributes.get(SHAPE) in (MODEL, TOOL, AGENT, EVALUATOR, OTHER):
        return str(attributes[SHAPE])
    declared = [word.lower() for key in (KIND, OPERATION) if (word := first_name(attributes, key))]
    for word in declared:
        if word in _SHAPES:
            return _SHAPES[word]
    if not first_name(attributes, *SERVED_MODEL, *REQUESTED_MODEL):
        return OTHER
    is_other = any(part in word for word in declared for part in _NO_CALL)
    return OTHER if is_other or (not declared and "embed" in span.name.lower()) else MODEL


def is_transport(span: Span) -> bool:
    return not span.attributes.keys().isdisjoint(TRANSPORT)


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


def own_fields(attributes: dict[str, Any]) -> dict[str, Any]:
    """The `auditor.*` attributes, without their prefix."""
    return {
        key[len(OWN) :]: value
        for key, value in attributes.items()
        if key.startswith(OWN) and value not in (None, "")
    }
