"""A LangGraph loop as Langfuse's SDK traces it. Nothing says which step is the judge, or what its answers mean."""

import json
from typing import Any

from auditor.core.clock import SECOND
from auditor.demo.script import Script

POINT = "listing-writer"
MAX_CHECKS = 4
# Each problem, and the chance that one rewrite mends it.
PROBLEMS = {"gives no rent": 0.8, "gives no floor area": 0.6, "claims a view that the flat lacks": 0.1}


def simulate_listings(script: Script, runs: int = 90) -> dict[str, Any]:
    """An OTLP request, in JSON."""
    spans = []
    for run in range(runs):
        graph = _Graph(script, script.time_at(run / runs))
        _write_listing(script, graph, flat=run + 1)
        spans += graph.finish()
    resource = {"attributes": _attributes({"service.name": POINT})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}


def _write_listing(script: Script, graph: "_Graph", flat: int) -> None:
    graph.node("draft", "gpt-4o-mini", f"Simulated listing of flat {flat}.")
    problems = [problem for problem in PROBLEMS if script.chance(0.4)]
    for check in range(1, MAX_CHECKS + 1):
        graph.node("proofread", "gpt-4o", json.dumps({"ready": not problems, "problems": problems}))
        if not problems or check == MAX_CHECKS:
            return
        graph.node("rework", "gpt-4o", f"Simulated rewrite {check} of the listing of flat {flat}.")
        problems = [problem for problem in problems if not script.chance(PROBLEMS[problem])]


class _Graph:
    """The spans of one run: a root, a span for each node, and a model call in each of those."""

    def __init__(self, script: Script, start: int) -> None:
        self._random, self._start, self._time = script.random, start, start
        self._trace, self._root = self._id(16), self._id(8)
        self._spans: list[dict[str, Any]] = []

    def node(self, name: str, model: str, answer: str) -> None:
        start, node = self._time, self._id(8)
        self._time += self._random.randint(2, 20) * SECOND
        place = {"metadata.langgraph_node": json.dumps(name)}
        call = {
            "type": "generation",
            "model.name": model,
            "output": json.dumps({"role": "assistant", "content": answer}),
            "usage_details": json.dumps({"input": 900 + 3 * len(answer), "output": 2 * len(answer)}),
        }
        self._add("ChatOpenAI", self._id(8), node, start, place | call)
        self._add(name, node, self._root, start, place | {"type": "chain"})
        self._time += SECOND

    def finish(self) -> list[dict[str, Any]]:
        self._add("write-listing", self._root, "", self._start, {"type": "chain"})
        return self._spans

    def _id(self, size: int) -> str:
        return self._random.randbytes(size).hex()

    def _add(self, name: str, span: str, parent: str, start: int, observation: dict[str, str]) -> None:
        named = {f"langfuse.observation.{key}": value for key, value in observation.items()}
        ids = {"traceId": self._trace, "spanId": span, "parentSpanId": parent}
        times = {"startTimeUnixNano": start * 1000, "endTimeUnixNano": self._time * 1000}
        self._spans.append({"name": name, **ids, **times, "attributes": _attributes(named)})


def _attributes(given: dict[str, str]) -> list[dict[str, Any]]:
    return [{"key": key, "value": {"stringValue": value}} for key, value in given.items()]
