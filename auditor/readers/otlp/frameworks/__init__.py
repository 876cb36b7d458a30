"""Restates each framework's spans in the conventions. A new framework is a module and a line here."""

from msgspec.structs import replace

from auditor.core.spans import Span
from auditor.readers.otlp import usage
from auditor.readers.otlp.conventions import is_hashed
from auditor.readers.otlp.frameworks import (
    dspy,
    langfuse,
    langgraph,
    litellm,
    openai_agents,
    openllmetry,
    pydantic_ai,
    vercel,
)

# Each gives the attributes to add to a span of its own, and None for any other. A later one overrules an
# earlier one, since LangGraph's spans may also be Langfuse's or OpenLLMetry's.
FRAMEWORKS = (
    langfuse.restate,
    openllmetry.restate,
    langgraph.restate,
    openai_agents.restate,
    pydantic_ai.restate,
    vercel.restate,
    litellm.restate,
    dspy.restate,
)


def restated(span: Span) -> Span:
    """What the span states in the conventions itself stays as it is."""
    added = usage.restate(span.attributes)
    for restate in FRAMEWORKS:
        if said := restate(span):
            added.update(said)
    if not added:
        return span
    usable = {key: value for key, value in added.items() if value is not None and not is_hashed(value)}
    return replace(span, attributes=usable | span.attributes)
