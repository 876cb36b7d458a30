"""A simulated application: a writer drafts until a step named `gate` lets the draft through."""

import json
import time

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

# The tone is always warm, so by this every draft passes.
WRONG_ANSWER = "points: {desk: {components: {gate: {role: judge, answer: {path: tone, pass: warm}}}}}"


def gate_spans(traces, point="desk", first=0, remark="<b>too long</b>"):
    """An OTLP request. Trace N has N % 3 drafts that are sent back, and then one that ships."""
    request = ExportTraceServiceRequest()
    resource = request.resource_spans.add()
    resource.resource.attributes.add(key="service.name").value.string_value = point
    spans = resource.scope_spans.add().spans
    for number in range(first, first + traces):
        trace, start = (number + 1).to_bytes(16), (int(time.time()) - 3600 + number) * 10**9
        root = spans.add(trace_id=trace, span_id=b"the root", name="run")
        root.start_time_unix_nano, root.end_time_unix_nano = start, start + 10**8
        calls = []
        for draft in range(number % 3 + 1):
            ships = draft == number % 3
            said = {"call": "ship" if ships else "redo", "marks": 9 if ships else 3 + draft, "tone": "warm"}
            said["remarks"] = [] if ships else [remark]
            calls += [("writer", f"Draft {draft} of story {number}."), ("gate", json.dumps(said))]
        for place, (agent, text) in enumerate(calls, 1):
            span = spans.add(
                trace_id=trace, span_id=place.to_bytes(8), parent_span_id=root.span_id, name="chat"
            )
            span.start_time_unix_nano = start + place * 10**6
            span.end_time_unix_nano = span.start_time_unix_nano + 10**5
            output = json.dumps([{"role": "assistant", "parts": [{"type": "text", "content": text}]}])
            said = {"operation.name": "chat", "agent.name": agent, "request.model": "gpt-4o"}
            for name, value in (said | {"output.messages": output}).items():
                span.attributes.add(key=f"gen_ai.{name}").value.string_value = value
    return request.SerializeToString()
