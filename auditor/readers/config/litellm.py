"""LiteLLM's proxy configuration: each name that an application can ask for becomes a key."""

from collections import defaultdict
from collections.abc import Sequence

from auditor.core.config import Binding, Config, Location, Name
from auditor.core.identity import identify
from auditor.readers.config.foreign import Source, why_opaque
from auditor.readers.config.litellm_fallbacks import ANY, spares, with_fallbacks
from auditor.readers.config.nodes import Node
from auditor.readers.config.redaction import REDACTED

SECTIONS = ("model_list", "router_settings", "litellm_settings", "general_settings", "include")


def read_litellm(root: Node) -> Config:
    return read_proxy(root, root["include"].items())


def read_proxy(root: Node, missing: Sequence[Node]) -> Config:
    """`missing` are the entries of `include` whose files are not merged into `root`."""
    source = Source()
    groups = Config(models=_groups(source, root["model_list"]))
    keys = {
        **_aliases(source, root["litellm_settings"]["model_alias_map"], groups),
        **groups.models,
        **_aliases(source, root["router_settings"]["model_group_alias"], groups),
    }
    models = with_fallbacks(source, root, Config(models=keys))
    _note_outside_data(source, root, missing)
    return Config(models=models, notes=source.notes)


def _provider_name(text: str, at: Location | None) -> Name:
    return Name(text, at, literal=True, arbitrary=why_opaque(text) is not None)


def _groups(source: Source, model_list: Node) -> dict[str, Binding]:
    pools: dict[str, list[Name]] = defaultdict(list)
    fallbacks: dict[str, list[Name]] = defaultdict(list)
    places: dict[str, Location] = {}
    for entry in model_list.items():
        if not (group := source.text(entry["model_name"])):
            entry.fail("each entry of model_list needs a model_name")
        if group.startswith("os.environ/"):
            source.note(entry.at, "This group takes its name from the environment, which is not read.")
        places.setdefault(group, entry["model_name"].at)
        pools[group].append(_deployment(source, entry))
        # A deployment's own fallbacks go to the provider, past the router.
        own = spares(source, entry["litellm_params"]["fallbacks"])
        fallbacks[group] += [_provider_name(spare.text, spare.at) for spare in own]
    return {
        group: Binding(places[group], tuple(pool), tuple(fallbacks[group])) for group, pool in pools.items()
    }


def _deployment(source: Source, entry: Node) -> Name:
    params = entry["litellm_params"]
    if not (model := source.text(params["model"])):
        entry.fail("each entry of model_list needs litellm_params with a model")
    if source.text(params["custom_llm_provider"]) == "azure" and not why_opaque(model):
        model = f"azure/{model}"
    name = _provider_name(model, params["model"].at)
    # A base model is a hint for pricing, so it counts only where the name itself does not tell.
    if name.arbitrary or not (ANY in model or identify(model).model):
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
            # Another file that is given too may define the group.
            aliases[alias] = Binding(
                node.at, (Name(target, node.at, literal=target in nodes, arbitrary=True),)
            )
        elif target in nodes:
            aliases[alias] = Binding(node.at, group.pool, group.fallbacks)
        else:
            aliases[alias] = Binding(node.at, (Name(target, node.at),))
    return aliases


def _note_outside_data(source: Source, root: Node, missing: Sequence[Node]) -> None:
    general = root["general_settings"]
    for entry in missing:
        path = source.text(entry)
        file = "An included file" if path in ("", REDACTED) else f"The included file {path}"
        source.note(entry.at, f"{file} is missing, so its models and settings are unknown; give it too.")
    if alias_map := root["litellm_settings"]["model_alias_map"]:
        source.note(alias_map.at, "model_alias_map is followed only for names that are no group or alias.")
    if database := general["database_url"] or general["store_model_in_db"]:
        source.note(database.at, "Models and the aliases of keys and teams in the database are not read.")
