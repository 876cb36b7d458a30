"""The real exporter, set up by nothing but its standard variables."""

import subprocess
import sys

from tests.api.test_otlp import requests_of
from tests.support.applications import as_request, echo, runs, scattered, summary
from tests.support.inputs import found

APPLICATION = """
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
span = provider.get_tracer("simulated").start_as_current_span
with span("run"):
    for agent, model in ("writer", "claude-opus-4-5"), ("grader", "gpt-4o"), ("fixer", "gpt-4o-2024-08-06"):
        with span(agent, attributes={"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": agent}):
            with span("chat", attributes={"gen_ai.operation.name": "chat", "gen_ai.response.model": model}):
                pass
"""


def test_spans_from_the_python_exporter_raise_shared_model(server):
    api = server.api("exported")
    variables = {
        "OTEL_SERVICE_NAME": "bot",
        "OTEL_EXPORTER_OTLP_ENDPOINT": server.url,
        "OTEL_EXPORTER_OTLP_HEADERS": f"Authorization=Bearer%20{api.key}",
        "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
    }
    subprocess.run([sys.executable, "-c", APPLICATION], env=variables, check=True, timeout=120)
    (finding,) = found(api.audit(), "shared-model")
    assert (finding["point"], finding["components"]) == ("bot", ["fixer", "grader"])
    assert api.get("/api/v1/status").json()["spans"] == 7


def test_nodes_chunked_json_is_read(server):
    api = server.api("node")
    for path, body, _ in requests_of("otel-node-json"):
        assert api.post(
            path, data=iter([body[:100], body[100:]]), headers={"Content-Type": "application/json"}
        ).ok
    assert found(api.audit(), "shared-model")


def test_a_judge_is_found_among_scattered_spans_and_their_echoes(server):
    api, spans = server.api("scattered"), runs(range(1, 31))
    echoes = [echo(span, 100 + place) for place, span in enumerate(spans) if span.response_id]
    for path, body, media_type in scattered([as_request(spans), as_request(echoes)], 4, seed=1):
        api.post(path, data=body, headers={"Content-Type": media_type}).raise_for_status()
        api.audit()
    document = api.audit()
    assert document["points"]["bot"]["coverage"]["calls"] == 120
    assert summary(document) == {
        "verdicts": (30, 30, 0),
        "loops": (20, 20),
        "shared-model": True,
        "self-grading": False,
    }
