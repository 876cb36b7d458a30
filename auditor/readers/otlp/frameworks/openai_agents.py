"""The OpenAI Agents SDK, through OpenInference. A tripwire marks the guarded agent, not the guardrail."""

import re
from typing import Any

from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says

_TRIPWIRE = re.compile(r"tripwire triggered.*?'guardrail': '(.*?)'")


def restate(span: Span) -> dict[str, Any] | None:
    attributes = span.attributes
    kind = attributes.get(says.KIND)
    if kind == "AGENT" and "graph.node.id" in attributes and not says.is_hashed(attributes["graph.node.id"]):
        tripped = _TRIPWIRE.search((span.error or "")[:1000])
        # After any other error, its guardrails may not have finished.
        return {says.TRIPPED: tripped[1] if tripped else None if span.error else ""}
    if kind == "CHAIN" and span.name in ("turn", "Agent workflow"):
        return {says.NAMING: says.PLUMBING}
    return None
