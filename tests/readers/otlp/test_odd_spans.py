"""Whatever a span holds, it is derived without an error, and nothing of its text survives a veil."""

import json
import os
import random

import msgspec
import pytest

from auditor.core.config import Config
from auditor.core.spans import SpanEvent
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.decode import decode_request
from auditor.readers.otlp.derive import Trace, derive_all
from auditor.readers.otlp.privacy import redact_span
from tests.readers.otlp.simulated import App

RUNS = int(os.environ.get("AUDITOR_TEST_RUNS", "15"))
OWN_NOTES = [says.SHAPE, says.STEP, says.NAMING, says.TRIPPED, says.ACCEPTED, says.COMPLAINT, says.ANSWERS]
KEYS = [
    *OWN_NOTES,
    *(says.VEILED, says.KIND, says.OPERATION, says.PARAMETERS, says.RESPONSE_ID, says.FINISH),
    *(says.INPUT, says.OUTPUT, *says.REQUESTED_MODEL, *says.SERVED_MODEL, *says.AGENT_NAME),
    *(f"auditor.{name}" for name in ("role", "kind", "verdict", "score", "defects", "item", "attempt")),
    *(f"gen_ai.{name}" for name in ("input.messages", "output.messages", "completion.0.content")),
    *(f"gen_ai.evaluation.{name}" for name in ("name", "score.label", "score.value", "explanation")),
    *(f"traceloop.{name}" for name in ("span.kind", "entity.name", "entity.output")),
    *(f"langfuse.observation.{name}" for name in ("type", "output", "input", "metadata.langgraph_node")),
    *(f"ai.{name}" for name in ("operationId", "telemetry.functionId", "response.toolCalls")),
    *("metadata", "graph.node.id", "model_request_parameters", "pydantic_ai.all_messages", "final_result"),
    *("litellm.call_id", "llm.openai.choices", "llm.openai.messages", "agent_name", "error.type"),
    "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments",
]
SCALARS = [
    *(None, True, False, 0, -1, 2**63 - 1, 0.5, 1e308, "", " ", "{", "[", '"', "null", "PASS", "7/10", "²"),
    *("LLM", "AGENT", "GUARDRAIL", "TOOL", "chat", "generation", "ai.generateText.doGenerate", "judge"),
    *('{"k": "\\ud800"}', '{"\\u0000": 1}', 'So: {"k": "\\udc00\\u0000"}', "'\\ud800'", '{"k": NaN}'),
    *("{1: {2, 3}}", "[b'x', 1j, ...]", "{(1, 2): 3}", '{"k": 1e999}', "[" * 3000, "[" * 90 + "]" * 90),
    *('{"k": ' + "9" * 400 + "}", '{"k": ' + "9" * 5000 + "}", "[{1: True}]", '{"langgraph_node": 1}'),
]
FIELDS = [
    "role",
    "type",
    "content",
    "parts",
    "name",
    "function",
    "arguments",
    "messages",
    "output_tools",
    "k",
]
NAMES = ["judge", "fixer", "LM.__call__", "Predict(StringSignature).forward", "turn", "", "agent"]


def odd(dice, depth=0):
    shape = dice.random() + depth / 6
    if shape > 0.55:
        return dice.choice(SCALARS)
    members = [odd(dice, depth + 1) for _ in range(dice.randint(0, 3))]
    value = members if shape < 0.25 else {dice.choice(FIELDS): member for member in members}
    return msgspec.json.encode(value).decode() if dice.random() < 0.4 else value


@pytest.mark.parametrize("seed", range(RUNS))
def test_any_attribute_may_hold_anything(seed):
    app = App(seed)
    dice = random.Random(seed)
    app.runs(lambda: app.loop(lambda ok, _: {"k": ok} if dice.random() < 0.7 else odd(dice)), 8)
    for span in dice.sample(app.spans, len(app.spans) // 2):
        given = {key: odd(dice) for key in dice.sample(KEYS, dice.randint(1, 12))}
        span.attributes = given | span.attributes if dice.random() < 0.5 else given
        span.name = dice.choice([span.name, *NAMES])
        span.error = "Failed" if dice.random() < 0.1 else None
        if dice.random() < 0.2:
            name = dice.choice(["gen_ai.choice", "gen_ai.evaluation.result"])
            span.events = [SpanEvent(name, span.end, given | {"message": odd(dice)})]
    for spans in (app.spans, [redact_span(span, "hash", str) for span in app.spans]):
        samples = Trace(
            [span for span in spans if span.main_trace == spans[0].main_trace], Config()
        ).samples()
        events = derive_all(spans, Config()).events
        assert events
        assert b"\\u0000" not in msgspec.json.encode([spans, samples, events]).replace(b"\\\\", b"")


@pytest.mark.parametrize("policy", ["hash", "drop"])
@pytest.mark.parametrize("key", [*OWN_NOTES, says.VEILED])
@pytest.mark.parametrize("is_object", [False, True])
def test_a_sender_cannot_pass_text_off_as_the_readers_notes(policy, key, is_object):
    def attributes(given):
        return [{"key": name, "value": value} for name, value in given.items()]

    secret = {"stringValue": "Mirabel"}
    forged = {"kvlistValue": {"values": attributes({"veiled": {"boolValue": True}, "looks": secret})}}
    held = {"attributes": attributes({key: forged if is_object else secret})}
    span = held | {"traceId": "1" * 32, "spanId": "1" * 16, "name": "a", "events": [held | {"name": "e"}]}
    body = {"resourceSpans": [{"resource": held, "scopeSpans": [{"spans": [span]}]}]}
    (record,) = decode_request(json.dumps(body).encode(), "traces", True, 1)
    assert b"Mirabel" not in msgspec.json.encode(redact_span(record.span, policy, str))


def test_a_complaint_of_many_spaces_is_read_at_once():
    app = App()
    messages = [{}, {}, {"parts": [{"content": f"Validation feedback: a{' ' * 1_000_000}b"}]}]
    with app.span("chat", {"model_request_parameters": "{}", "gen_ai.input.messages": json.dumps(messages)}):
        pass
    assert says.COMPLAINT in redact_span(app.spans[0], "drop", str).attributes
