"""Tells which model a promptfoo provider stands for."""

import re
from dataclasses import dataclass

from auditor.core.config import Location, Name
from auditor.core.events import NO_MODEL
from auditor.readers.config.foreign import Source, why_opaque
from auditor.readers.config.nodes import Node
from auditor.readers.config.redaction import REDACTED

# A vendor and perhaps its API, with no model after them.
_WITHOUT_MODEL = re.compile(r"[\w-]+(?::(?:chat|completions?|responses|messages|converse|realtime))?:?")
_OPENAI_CHAT = re.compile(r"openai(?::chat(?::.*)?|:(?!(?:completion|responses|assistant|realtime)\b).*)?")
# An agent's id names its harness, and its config the model.
_AGENT = re.compile(r"[\w-]+:(?:(?:[\w-]+-)?(?:sdk|app-server|desktop)|claude-code|codex|agents?)|opencode")
# These play the user or the attacker, and pass each turn on to the target.
_DRIVER = re.compile(r"promptfoo:(?:simulated-user|redteam:.+)")
_OPTIONS = ("id", "label", "config", "prompts", "transform", "delay", "env")
_NOT_MODELS = ("echo", "promptfoo:manual-input")


@dataclass(frozen=True)
class Provider:
    name: str
    at: Location
    model: Name | None = None
    unresolved_because: str | None = None
    id: str = ""
    label: str = ""

    @property
    def drives_target(self) -> bool:
        return bool(_DRIVER.fullmatch(self.id))

    def answers_to(self, reference: str) -> bool:
        """As a test's `providers` names it: whole, up to a colon, or up to a star."""
        start = reference.removesuffix("*") if reference.endswith("*") else f"{reference}:"
        return any(name == reference or name.startswith(start) for name in (self.id, self.label) if name)


def read_provider(source: Source, node: Node) -> Provider:
    """A provider is an id, `{id, label, config}`, or `{ID: {label, config}}`."""
    at, options = node["id"].at, node
    provider_id = source.text(node["id"] if node.is_mapping else node)
    if node.is_mapping and len(node.entries()) == 1 and not any(map(node.has, _OPTIONS)):
        (inner,) = node.entries().values()
        if inner.is_mapping:
            provider_id, at, options = source.key(inner), inner.at, inner
    label = source.text(options["label"])
    if not provider_id:
        return Provider(label or f"provider on line {at.line}", at, None, "the file gives it no id")
    if provider_id in _NOT_MODELS:
        return Provider(label or provider_id, at, Name(NO_MODEL, at), None, provider_id, label)
    text, model_at = _model(source, provider_id, at, options["config"])
    because = why_opaque(text)
    is_complete = not _WITHOUT_MODEL.fullmatch(text) or any(map(str.isdigit, text))
    if not (because or is_complete):
        because = "its id and config name no model"
    # One id with two configs may reach two models, and equal names would count as one.
    if because and options["config"] and not text.startswith("azure") and "{{" not in text:
        text = label or f"{text} on line {at.line}"
    model = Name(text, model_at, literal=True, arbitrary=bool(because))
    return Provider(label or text, at, model, because, provider_id, label)


def _model(source: Source, provider_id: str, at: Location, config: Node) -> tuple[str, Location]:
    if _OPENAI_CHAT.fullmatch(provider_id) and (model := source.text(config["passthrough"]["model"])):
        return f"openai:chat:{model}", config["passthrough"]["model"].at
    if _AGENT.fullmatch(provider_id) and (model := source.text(config["model"])) not in ("", REDACTED):
        return f"{provider_id.partition(':')[0]}:{model}", config["model"].at
    if _WITHOUT_MODEL.fullmatch(provider_id):
        for node in (config["deploymentName"], config["model"]):
            if model := source.text(node):
                return f"{provider_id.rstrip(':')}:{model}", node.at
    return provider_id, at
