"""LiteLLM's callback.

Each call is a span with the provider's raw request and response, as Python reprs. The span around it, which
may be the application's own, gets the attributes of its latest call.
"""

from typing import Any

from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp import usage
from auditor.readers.otlp.replies import literal

_UNNAMED = ("litellm_request", "raw_gen_ai_request")
_REQUESTS, _RESPONSES = ("messages", "contents"), ("choices", "content", "candidates", "output")


def restate(span: Span) -> dict[str, Any] | None:
    attributes = span.attributes
    named = {says.STEP: None if span.name in _UNNAMED else span.name, says.NAMING: says.FUNCTION}
    if "litellm.call_id" in attributes or "hidden_params" in attributes:
        return named
    if says.KIND in attributes or says.OPERATION in attributes:
        return None
    raw = {
        key.rpartition(".")[2]: value
        for key, value in attributes.items()
        if key.startswith("llm.") and key.count(".") == 2
    }
    request, response = (next((key for key in keys if key in raw), None) for keys in (_REQUESTS, _RESPONSES))
    if request is None and response is None:
        return None
    reply = literal(raw[response]) if response else None
    return named | {
        says.SHAPE: says.MODEL,
        says.SERVED_MODEL[0]: raw.get("model") or raw.get("modelVersion"),
        says.RESPONSE_ID: raw.get("id"),
        says.INPUT: raw[request] if request else None,
        says.OUTPUT: {"role": "assistant", "content": reply} if isinstance(reply, list | dict) else reply,
        says.FINISH: raw.get("stop_reason"),
        **usage.in_object(raw.get("usage") or raw.get("usageMetadata")),
    }
