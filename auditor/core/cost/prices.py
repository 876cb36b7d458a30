"""List prices, from the table that comes with genai-prices. Its updater is never started, so nothing is fetched."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from auditor.core.clock import MINUTE
from auditor.core.columns import Array, np

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

# Prices change at midnight UTC, and off-peak hours begin on the half hour.
_STEP = 30 * MINUTE
_API = re.compile(r"^(chat|completion|responses|messages|converse):")
_HOSTS = {"bedrock": "aws", "bedrock_converse": "aws", "azureopenai": "azure"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def list_cost(model: str, inputs: Array, outputs: Array, calls: Array, times: Array) -> Array:
    """US dollars for each row, at the price of its time. NaN where the model has no known price."""
    usd = np.full(len(inputs), np.nan)
    if (listing := _listing(model)) is None:
        return usd
    steps, places = np.zeros(1, np.int64), np.zeros(len(times), np.int64)
    if isinstance(listing.prices, list):
        steps, places = np.unique(times // _STEP, return_inverse=True)
    prices = [listing.get_prices(_EPOCH + timedelta(microseconds=step * _STEP)) for step in steps.tolist()]
    for price in {id(price): price for price in prices}.values():
        if price.input_mtok is None or price.output_mtok is None:
            continue
        own = np.array([one is price for one in prices])[places]
        prompt = inputs[own] / calls[own]
        usd[own] = (
            inputs[own] * _rate(price.input_mtok, prompt) / 1e6
            + outputs[own] * _rate(price.output_mtok, prompt) / 1e6
            + calls[own] * _rate(price.requests_kcount or 0, prompt) / 1e3
        )
    return usd


def _rate(price: Any, prompt: Array) -> Array:
    """A prompt that is longer than a tier's start pays that tier's rate on every token."""
    rate = np.full(len(prompt), float(getattr(price, "base", price)))
    for tier in getattr(price, "tiers", ()):
        rate[prompt > tier.start] = float(tier.price)
    return rate


@lru_cache(maxsize=4096)
def _listing(model: str) -> "ModelInfo | None":
    """The price is the host's. A host that is not listed, such as `ollama/`, does not get the maker's price."""
    # Imported late, since loading the table takes a third of a second.
    from genai_prices.data_snapshot import get_snapshot

    name = model.strip().casefold().removeprefix("models/")
    host, _, rest = name.partition("/")
    candidates: list[tuple[str, str | None]] = [(name, None), (name, "aws")]
    if rest:
        candidates = [(rest, _HOSTS.get(host, host)), (name, "openrouter")]
    elif ":" in name and "." not in name.partition("-")[0]:
        # Such as `anthropic:messages:claude-haiku-4-5`, or a local build such as `deepseek-r1:7b`.
        host, _, rest = name.partition(":")
        rest = _API.sub("", rest)
        candidates = [(name, "openai") if host == "ft" else (rest, _HOSTS.get(host, host))]
    if host == "openai":
        # It also names the protocol, in which other makers serve their own models.
        candidates.append((rest, None))
    for reference, provider in candidates:
        try:
            return get_snapshot().find_provider_model(reference, None, provider, None)[1]
        except LookupError:
            continue
    return None
