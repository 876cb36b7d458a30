"""What a model was asked and what it replied, from whichever attributes and envelope hold them."""

import ast
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from auditor import limits
from auditor.core.spans import Span
from auditor.readers import values
from auditor.readers.otlp import conventions as says
from auditor.readers.text import storable

# Python's own parser takes about a hundred times a text's size in memory.
_LONGEST_REPR = 200_000
_FLAT = ("llm.output_messages.", "gen_ai.completion.")
_PROMPTS = ("llm.input_messages.", "gen_ai.prompt.")
_TOOL_FIELD = re.compile(
    r"(.*(?:tool_calls\.\d+|function_call))[._](?:tool_call\.)?(?:function\.)?(name|arguments)"
)
_CONTENTS = (
    "choices",
    "candidates",
    "generations",
    "output",
    "message",
    "kwargs",
    "parts",
    "content",
    "text",
    "data",
    "refusal",
    "tool_calls",
)
_ENVELOPES = frozenset(("role", "choices", "candidates", "generations", "finish_reason"))
_THOUGHTS = ("reasoning", "thinking", "redacted_thinking")
_TOOL_CALLS = ("tool_call", "tool-call", "tool_use", "function_call")
_CUT_SHORT = ("length", "max_tokens", "max_output_tokens")
_FILTERED = ("content_filter", "content-filter", "refusal", "safety")


@dataclass(slots=True)
class Reply:
    texts: list[str] = field(default_factory=list)
    # The arguments of each tool that it calls.
    tools: dict[str, Any] = field(default_factory=dict)
    cut_short: bool = False
    refused: bool = False

    @property
    def text(self) -> str:
        return "\n".join(dict.fromkeys(self.texts))

    def __bool__(self) -> bool:
        return bool(self.texts or self.tools or self.refused)

    def finish(self, reason: Any) -> None:
        word = str(reason).strip("[]'\" ").lower()
        self.cut_short |= word in _CUT_SHORT
        self.refused |= word in _FILTERED


def literal(value: Any) -> Any:
    """What a text holds as JSON or as a Python repr, else the value itself."""
    if not isinstance(value, str) or not value.startswith(("{", "[", "(", '"', "'")):
        return value
    with suppress(ValueError, RecursionError):
        decoded = msgspec.json.decode(value)
        # Most need no walk: only an escape can hide a NUL, and only many brackets can nest too deeply.
        is_safe = "\\u0000" not in value and value.count("[") + value.count("{") < limits.MAX_NESTING - 2
        return decoded if is_safe else values.plain(decoded)
    if (lenient := says.parsed(value)) is not value and not isinstance(lenient, str):
        return lenient
    if len(value) <= _LONGEST_REPR:
        not_a_repr = suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with not_a_repr, warnings.catch_warnings(action="ignore"):
            return values.plain(ast.literal_eval(value))
    return value


def reply_of(span: Span) -> Reply:
    attributes, reply = span.attributes, Reply()
    if "gen_ai.output.messages" in attributes:
        _gather(literal(attributes["gen_ai.output.messages"]), reply)
    if not reply:
        _gather_flat(attributes, reply)
    if not reply:
        for event in span.events:
            if event.name in ("gen_ai.choice", "gen_ai.content.completion"):
                _gather(
                    literal(event.attributes.get("message") or event.attributes.get("gen_ai.completion")),
                    reply,
                )
    if not reply and (given := attributes.get(says.OUTPUT)) is not None:
        value = literal(given)
        if is_message(value) or isinstance(value, str) or _are_texts(value):
            _gather(value, reply)
        else:
            reply.texts.append(as_text(value))
    for key in (says.FINISH, "gen_ai.response.finish_reasons"):
        if key in attributes:
            reply.finish(attributes[key])
    return reply


def message_text(value: Any) -> str:
    reply = Reply()
    _gather(value, reply)
    return reply.text


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else storable(msgspec.json.encode(value).decode())


def is_message(value: Any) -> bool:
    """As opposed to an object that is itself the answer."""
    if isinstance(value, list):
        return any(isinstance(one, dict) and is_message(one) for one in value[:3])
    return isinstance(value, dict) and (
        not _ENVELOPES.isdisjoint(value)
        or value.get("object") == "response"
        or value.get("type") in ("text", "ai", *_TOOL_CALLS)
    )


def _are_texts(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 1 and isinstance(value[0], str)


def _gather(value: Any, reply: Reply) -> None:
    if isinstance(value, str):
        reply.texts += [value] if value.strip() else []
    elif isinstance(value, list):
        for member in value:
            _gather(member, reply)
    elif isinstance(value, dict) and value.get("type") not in _THOUGHTS and not value.get("thought"):
        call = value.get("function") or value.get("functionCall")
        if isinstance(call, dict) or value.get("type") in _TOOL_CALLS or "toolName" in value:
            call = call if isinstance(call, dict) else value
            arguments = call.get("arguments") or call.get("args") or call.get("input")
            reply.tools[str(call.get("name") or call.get("toolName"))] = literal(arguments)
            return
        details = value.get("incomplete_details")
        reason = value.get("finish_reason") or value.get("stop_reason") or value.get("finishReason")
        if reason := details.get("reason") if isinstance(details, dict) else reason:
            reply.finish(reason)
        reply.refused |= value.get("type") == "refusal" or bool(value.get("refusal"))
        for key in _CONTENTS:
            if key in value and (key != "data" or isinstance(value[key], dict)):
                _gather(value[key], reply)


def _gather_flat(attributes: dict[str, Any], reply: Reply) -> None:
    tools: dict[str, dict[str, Any]] = {}
    for key, value in attributes.items():
        if not key.startswith(_FLAT):
            continue
        if tool := _TOOL_FIELD.match(key):
            tools.setdefault(tool[1], {})[tool[2]] = value
        elif key.endswith((".content", "message_content.text")):
            if attributes.get(key.removesuffix("text") + "type") not in _THOUGHTS:
                _gather(as_text(value), reply)
        elif key.endswith(".finish_reason"):
            reply.finish(value)
        elif key.endswith(".refusal") and value:
            reply.refused = True
    reply.tools |= {str(tool.get("name")): literal(tool.get("arguments")) for tool in tools.values()}


def prompt_of(span: Span) -> str:
    """With whatever JSON is around it, since it is only searched for words."""
    attributes = span.attributes
    given = attributes.get("gen_ai.input.messages") or "\n".join(
        [as_text(value) for key, value in attributes.items() if key.startswith(_PROMPTS)]
    )
    text = as_text(given or attributes.get(says.INPUT) or "")
    return "" if says.is_hashed(text[-71:]) else text
