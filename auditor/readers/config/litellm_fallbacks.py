"""Which of LiteLLM's lists of fallbacks applies to each name."""

from dataclasses import replace

from auditor.core.config import Binding, Config, Name
from auditor.core.identity import identify
from auditor.readers.config.foreign import Source, why_opaque
from auditor.readers.config.nodes import Node

ANY = "*"
Table = dict[str, list[Name]]

_LISTS = ("fallbacks", "context_window_fallbacks", "content_policy_fallbacks")
_PROVIDERS = frozenset(
    ("openai", "anthropic", "azure", "azure_ai", "bedrock", "gemini", "vertex_ai", "openrouter", "ollama")
)
# The provider that LiteLLM assumes for a name without one.
_USUAL_PROVIDER = {"gpt": "openai", "claude": "anthropic", "gemini": "vertex_ai", "command": "cohere_chat"}


def with_fallbacks(source: Source, root: Node, keys: Config) -> dict[str, Binding]:
    # The router's list takes the place of the general one. Both are read, since an included file may drop either.
    sections = (root["router_settings"], root["litellm_settings"])
    tables = [next(filter(None, [_table(source, one[kind]) for one in sections]), {}) for kind in _LISTS]
    if default := next(filter(None, [spares(source, one["default_fallbacks"]) for one in sections]), None):
        tables[0][ANY] = tables[0].get(ANY, []) + default
    if any(tables) and not keys.models:
        source.note(
            root.at, "No model_list goes with these fallbacks; give the file that has or includes it."
        )
    hosts = (
        name.text.partition("/") for binding in keys.models.values() for name in binding.pool if name.literal
    )
    providers = _PROVIDERS.union(host for host, slash, _ in hosts if slash)
    models = dict(keys.models)
    # A list may single out one of the names that a wildcard serves.
    listed = [key for table in tables for key in table if key != ANY]
    prefixes = [key[:-1] for key in keys.models if key.endswith("/*") and key[:-2] in providers]
    listed += [prefix + key for prefix in prefixes for key in tables[0] if key != ANY and "/" not in key]
    listed += [bare for key in tables[0] if _other_spelling(bare := key.partition("/")[2], providers) == key]
    models |= {key: found for key in listed if (found := keys.binding(key))}
    for key, binding in models.items():
        found_by_text = {
            spare.text: replace(spare, arbitrary=why_opaque(spare.text) is not None)
            for table in tables
            for spare in _entry(table, key, _other_spelling(key, providers))
            if spare.text != key
        }
        models[key] = replace(binding, fallbacks=(*binding.fallbacks, *found_by_text.values()))
    return models


def _other_spelling(key: str, providers: frozenset[str]) -> str | None:
    """A list for `gpt-4o` also covers `openai/gpt-4o`, and the reverse."""
    provider, slash, rest = key.partition("/")
    if slash:
        return rest if provider in providers else None
    usual = _USUAL_PROVIDER.get(identify(key).family or "")
    return f"{usual}/{key}" if usual else None


def _entry(table: Table, *keys: str | None) -> list[Name]:
    return next((table[key] for key in (*keys, ANY) if key in table), [])


def _table(source: Source, entries: Node) -> Table:
    table: Table = {}
    for entry in entries.items():
        if not entry.is_mapping:
            table.setdefault(ANY, []).extend(spares(source, entry))
            continue
        for node in entry.entries().values():
            # The router stops at the first entry for a name.
            table.setdefault(source.key(node), spares(source, node))
    return table


def spares(source: Source, node: Node) -> list[Name]:
    nodes = (item["model"] if item.is_mapping else item for item in node.items())
    return [Name(text, item.at) for item in nodes if (text := source.text(item))]
