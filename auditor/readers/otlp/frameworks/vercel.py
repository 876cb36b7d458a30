"""The Vercel AI SDK: `functionId` names a step, and its `doGenerate` or `doStream` spans are the calls."""

from typing import Any

from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says


def restate(span: Span) -> dict[str, Any] | None:
    attributes = span.attributes
    operation = says.first_name(attributes, "ai.operationId")
    if operation is None or says.is_hashed(operation):
        return None
    if operation == "ai.toolCall":
        return {
            says.SHAPE: says.TOOL,
            says.TOOL_NAME[0]: attributes.get("ai.toolCall.name"),
            says.INPUT: attributes.get("ai.toolCall.args"),
            says.OUTPUT: attributes.get("ai.toolCall.result"),
        }
    if not operation.endswith((".doGenerate", ".doStream")):
        name = None if operation.startswith("ai.embed") else attributes.get("ai.telemetry.functionId")
        return {says.SHAPE: says.OTHER, says.STEP: name, says.NAMING: None if name else says.PLUMBING}
    text = attributes.get("ai.response.object") or attributes.get("ai.response.text")
    tools = says.parsed(attributes.get("ai.response.toolCalls"))
    return {
        says.SHAPE: says.MODEL,
        says.REQUESTED_MODEL[0]: attributes.get("ai.model.id"),
        says.SERVED_MODEL[0]: attributes.get("ai.response.model"),
        says.INPUT: attributes.get("ai.prompt.messages"),
        says.OUTPUT: {"role": "assistant", "content": text, "tool_calls": tools} if text or tools else None,
        says.FINISH: attributes.get("ai.response.finishReason"),
    }
