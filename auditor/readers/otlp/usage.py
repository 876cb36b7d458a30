"""The tokens and cost that a span records, under any of their names."""

from collections.abc import Iterator
from typing import Any

from auditor.readers.otlp.conventions import COST, INPUT_TOKENS, OUTPUT_TOKENS
from auditor.readers.otlp.replies import literal

_NAMES = {
    INPUT_TOKENS: (
        *("gen_ai.usage.prompt_tokens", "llm.token_count.prompt", "llm.usage.prompt_tokens"),
        *("ai.usage.inputTokens", "ai.usage.promptTokens", "gen_ai.aggregated_usage.input_tokens"),
    ),
    OUTPUT_TOKENS: (
        *("gen_ai.usage.completion_tokens", "llm.token_count.completion", "llm.usage.completion_tokens"),
        *("ai.usage.outputTokens", "ai.usage.completionTokens", "gen_ai.aggregated_usage.output_tokens"),
    ),
    COST: ("llm.cost.total", "gen_ai.cost.total_cost", "gen_ai.usage.total_cost", "operation.cost"),
}
_EVERY_NAME = frozenset(name for names in _NAMES.values() for name in names)
# In a provider's own usage object.
_INPUTS = ("prompt_tokens", "input_tokens", "input", "promptTokens", "inputTokens", "promptTokenCount")
_OUTPUTS = (
    *("completion_tokens", "output_tokens", "output"),
    *("completionTokens", "outputTokens", "candidatesTokenCount"),
)
# Anthropic, Gemini and Langfuse count these beside the input or output, and not as a part of it.
_MORE_INPUTS = (
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "input_cached_tokens",
    "input_cache_read",
)
_MORE_OUTPUTS = ("thoughtsTokenCount", "output_reasoning_tokens", "output_reasoning")


def restate(attributes: dict[str, Any]) -> dict[str, Any]:
    """Under the conventions' names."""
    if _EVERY_NAME.isdisjoint(attributes):
        return {}
    return {name: next(_numbers(attributes, others), None) for name, others in _NAMES.items()}


def in_object(given: Any) -> dict[str, Any]:
    """From a provider's usage object, as JSON or a Python repr."""
    usage = literal(given)
    if not isinstance(usage, dict):
        return {}
    found = {}
    for name, keys, more in (INPUT_TOKENS, _INPUTS, _MORE_INPUTS), (OUTPUT_TOKENS, _OUTPUTS, _MORE_OUTPUTS):
        for key in keys:
            if (count := number(usage.get(key))) is not None:
                # OpenAI's names, which LiteLLM gives to every provider, already hold the rest.
                found[name] = count + (0 if key == keys[0] else sum(_numbers(usage, more)))
                break
    return found


def number(value: Any) -> int | float | None:
    """Some exporters send every attribute as text."""
    if type(value) is str and len(value) < 30:
        try:
            value = float(value)
        except ValueError:
            return None
    if type(value) not in (int, float) or not 0 <= value < 2**48:
        return None
    return int(value) if value == int(value) else float(value)


def _numbers(given: dict[str, Any], keys: tuple[str, ...]) -> Iterator[int | float]:
    return (found for key in keys if (found := number(given.get(key))) is not None)
