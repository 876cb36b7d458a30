"""LangGraph and LangChain, through OpenInference, OpenLLMetry or Langfuse.

A node is a step. So is a function that runs inside one under its own name, such as a conditional edge.
"""

import re
from typing import Any

from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says

_NODE_KEYS = (
    "langfuse.observation.metadata.langgraph_node",
    "traceloop.association.properties.langgraph_node",
)
_PLUMBING = re.compile(
    r"LangGraph|Runnable[A-Z].*|ChannelWrite.*|\w*PromptTemplate|Prompt|\w*(Output|Tools)Parser|__start__|_write"
    r"|tools_condition|\w+Middleware\..*"
)
# The nodes of the prebuilt agents, which are alike in all of them.
_STOCK = ("agent", "model", "call_model", "tools", "generate_structured_response")


def restate(span: Span) -> dict[str, Any] | None:
    attributes = span.attributes
    metadata = attributes.get("metadata")
    is_own = (isinstance(metadata, str) and '"langgraph' in metadata) or any(map(attributes.get, _NODE_KEYS))
    name = says.first_name(attributes, "traceloop.entity.name") or span.name
    if says.is_hashed(name) or says.NAMING in attributes:
        return None
    is_plumbing = _PLUMBING.fullmatch(name)
    if not is_own and not is_plumbing:
        return None
    kind = says.first_name(attributes, "langfuse.observation.type", "traceloop.span.kind")
    if kind in ("generation", "tool") or says.shape_of(span) in (says.MODEL, says.TOOL, says.EVALUATOR):
        return None
    # The instrumentations take any node with "agent" in its name for an agent.
    said = {says.SHAPE: says.OTHER, says.STEP: None if is_plumbing else name}
    return said | {says.NAMING: says.PLUMBING if is_plumbing else says.STOCK if name in _STOCK else ""}
