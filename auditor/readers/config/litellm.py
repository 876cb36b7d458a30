"""LiteLLM's proxy configuration: each name that an application can ask for becomes a key."""

from collections import defaultdict
from dataclasses import replace

from auditor.core.config import Binding, Config, Location, Name
from auditor.core.identity import identify
from auditor.readers.config.foreign import Source, why_opaque
from auditor.readers.config.nodes import Node

SECTIONS = ("model_list", "router_settings", "litellm_settings", "general_settings", "include")
_FALLBACK_LISTS = ("fallbacks", "context_window_fallbacks", "content_policy_fallbacks")
_ANY = "*"


def read_litellm(root: Node) -> Config:
    source = Source()
    groups = Config(models=_groups(source, root["model_list"]))
    keys = {
        **_aliases(source, root["litellm_settings"]["model_alias_map"], groups),
        **groups.models,
        **_aliases(source, root["router_settings"]["model_group_alias"], groups),
    }
    models = _with_fallbacks(source, root, Config(models=keys))
    _note_outside_data(source, root)
    return Config(models=models, notes=source.notes)


def _provider_name(text: str, at: Location | None) -> Name:
    return Name(text, at, literal=True, arbitrary=why_opaque(text) is not None)


def _groups(source: Source, model_list: Node) -> dict[str, Binding]:
    pools: dict[str, list[Name]] = defaultdict(list)
    places: dict[str, Location] = {}
    for entry in model_list.items():
        if not (group := source.text(entry["model_name"])):
            entry.fail("each entry of model_list needs a model_name")
        if group.startswith("os.environ/"):
            source.note(entry.at, "This group takes its name from the environment, which is not read.")
        places.setdefault(group, entry["model_name"].at)
        pools[group].append(_deployment(source, entry))
    return {group: Binding(places[group], tuple(pool)) for group, pool in pools.items()}


def _deployment(source: Source, entry: Node) -> Name:
    params = entry["litellm_params"]
    if not (model := source.text(params["model"])):
        entry.fail("each entry of model_list needs litellm_params with a model")
    if source.text(params["custom_llm_provider"]) == "azure" and not why_opaque(model):
        model = f"azure/{model}"
    name = _provider_name(model, params["model"].at)
    # A base model is a hint for pricing, so it counts only where the name itself does not tell.
    if name.arbitrary or not (_ANY in model or identify(model).model):
        for base in (entry["model_info"]["base_model"], params["base_model"]):
            if (text := source.text(base)) and not text.startswith("os.environ/"):
                return Name(text, base.at, literal=True)
    if model.startswith("os.environ/"):
        source.note(params["model"].at, "This model comes from the environment, which is not read.")
    return name


def _aliases(source: Source, table: Node, groups: Config) -> dict[str, Binding]:
    """An alias is followed once, so it leads to a real group even where another alias hides that group."""
    if table and not table.is_mapping:
        source.note(table.at, f"{table.name} is not written out here, so its aliases are unknown.")
        return {}
    nodes = {
        source.key(node): node["model"] if node.is_mapping else node for node in table.entries().values()
    }
    aliases = {}
    for alias, node in nodes.items():
        if not (alias and (target := source.text(node))):
            node.fail(f"each alias in {table.name} needs the name of a group")
        group = groups.binding(target)
        if group is None:
            source.note(node.at, f"The alias {alias} leads to {target}, which is no group of model_list.")
            # An included file that is given too may define the group.
            aliases[alias] = Binding(
                node.at, (Name(target, node.at, literal=target in nodes, arbitrary=True),)
            )
        else:
            aliases[alias] = Binding(node.at, group.pool if target in nodes else (Name(target, node.at),))
    return aliases


def _with_fallbacks(source: Source, root: Node, keys: Config) -> dict[str, Binding]:
    sections = (root["router_settings"], root["litellm_settings"])
    tables = [_fallback_table(source, [section[kind] for section in sections]) for kind in _FALLBACK_LISTS]
    for section in sections:
        tables[0][_ANY] += _spares(source, section["default_fallbacks"])
    models = dict(keys.models)
    # A list may single out one of the names that a wildcard serves.
    models |= {
        key: found for table in tables for key in table if key != _ANY and (found := keys.binding(key))
    }
    for key, binding in models.items():
        spares = {spare.text: spare for table in tables for spare in table.get(key) or table.get(_ANY, [])}
        fallbacks = tuple(
            replace(spare, arbitrary=why_opaque(text) is not None)
            for text, spare in spares.items()
            if text != key
        )
        models[key] = replace(binding, fallbacks=fallbacks)
    return models


def _fallback_table(source: Source, lists: list[Node]) -> dict[str, list[Name]]:
    table: dict[str, list[Name]] = defaultdict(list)
    for entry in (entry for node in lists for entry in node.items()):
        if not entry.is_mapping:
            table[_ANY] += _spares(source, entry)
            continue
        for node in entry.entries().values():
            table[source.key(node)] += _spares(source, node)
    return table


def _spares(source: Source, node: Node) -> list[Name]:
    nodes = (item["model"] if item.is_mapping else item for item in node.items())
    return [Name(text, item.at) for item in nodes if (text := source.text(item))]


def _note_outside_data(source: Source, root: Node) -> None:
    general = root["general_settings"]
    if root["include"]:
        source.note(root["include"].at, "Included files are not read, so their settings are unknown.")
    if alias_map := root["litellm_settings"]["model_alias_map"]:
        source.note(alias_map.at, "model_alias_map is followed only for names that are no group or alias.")
    if database := general["database_url"] or general["store_model_in_db"]:
        source.note(database.at, "Models and the aliases of keys and teams in the database are not read.")
