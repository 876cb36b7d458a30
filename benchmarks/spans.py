"""Simulated GenAI traces as OTLP requests: generate, judge, repair, judge, under one root span."""

import random
import time
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span

BATCH = 500
SPANS_A_TRACE = 5
# Each call becomes an event, and the root an end.
EVENTS_A_TRACE = 5
_STEPS = (("builder", None), ("examiner", "fail"), ("surgeon", None), ("examiner", "pass"))
_WORDS = ("refund", "policy", "tool", "answer", "customer", "order", "missing", "correct")


def _pairs(attributes: dict[str, Any]) -> list[KeyValue]:
    return [
        KeyValue(
            key=key, value=AnyValue(**{"int_value" if isinstance(value, int) else "string_value": value})
        )
        for key, value in attributes.items()
    ]


def _trace(rng: random.Random, start: int) -> list[Span]:
    ids = {"trace_id": rng.randbytes(16), "parent_span_id": rng.randbytes(8)}
    spans = []
    for step, (agent, verdict) in enumerate(_STEPS):
        text = " ".join(rng.choices(_WORDS, k=30))
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "openai",
            "gen_ai.agent.name": agent,
            "gen_ai.request.model": "gpt-4o",
            "gen_ai.response.model": "gpt-4o-2024-08-06",
            "gen_ai.response.id": f"chatcmpl-{rng.randbytes(12).hex()}",
            "gen_ai.usage.input_tokens": rng.randrange(100, 2000),
            "gen_ai.usage.output_tokens": rng.randrange(20, 500),
            "gen_ai.output.messages": f'[{{"role":"assistant","parts":[{{"type":"text","content":"{text}"}}]}}]',
            **({"auditor.verdict": verdict} if verdict else {}),
        }
        times = {
            "start_time_unix_nano": start + step * 10**8,
            "end_time_unix_nano": start + (step + 1) * 10**8,
        }
        spans.append(
            Span(span_id=rng.randbytes(8), name="chat gpt-4o", attributes=_pairs(attributes), **ids, **times)
        )
    times = {"start_time_unix_nano": start, "end_time_unix_nano": start + 10**9}
    return [*spans, Span(trace_id=ids["trace_id"], span_id=ids["parent_span_id"], name="ticket", **times)]


def requests(count: int, seed: int) -> list[bytes]:
    rng, start, bodies = random.Random(seed), time.time_ns() - 86_400 * 10**9, []
    for _ in range(count // BATCH):
        request = ExportTraceServiceRequest()
        group = request.resource_spans.add()
        group.resource.attributes.extend(_pairs({"service.name": "forge"}))
        scope = group.scope_spans.add()
        for _ in range(BATCH // SPANS_A_TRACE):
            scope.spans.extend(_trace(rng, start := start + 10**9))
        bodies.append(request.SerializeToString())
    return bodies
