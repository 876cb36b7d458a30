"""Takes off what hosts, routers and file formats wrap around a model's name."""

import re
from dataclasses import dataclass

from auditor.core.identity.aliases import completion_model
from auditor.core.identity.families import BY_LINE
from auditor.core.identity.tokens import is_size, tokenise
from auditor.core.identity.vocabulary import VARIANTS

# The owner names these resources, whatever model is behind them.
_OPAQUE = re.compile(
    r"(?:application-inference-profile|provisioned-model|imported-model|custom-model-deployment"
    r"|[-_/]router|firerouter|@preset|tunedmodels|[:/]endpoints?)/"
)
_CUSTOM_MODEL = re.compile(r":custom-model/([^/]+)")
_FINE_TUNE = re.compile(r"(?:^|[:/])ft:([^:]+)")
_TRAILER = re.compile(
    r"[.:]ft-|[#?\[]|\.(?:gguf|bin|safetensors|llamafile)$|-\d{5}-of-\d{5}"
    r"|[/\\]snapshots[/\\][0-9a-f]{40}\b"
)
# Bedrock's revision is the version itself for Claude 2 and Mistral 7B.
_REVISION_IS_VERSION = re.compile(r"(claude-v\d|claude-instant-v\d|7b-instruct-v0):(\d)\b")
_REVISION = re.compile(r"-v?\d{1,2}:\d{1,2}(?::\w{1,5})?$")
_BEDROCK_MAKER = re.compile(r"(?:^|[.:])(?:ai21|amazon|anthropic|cohere|deepseek|meta|mistral|openai|qwen)\.")
_O_SERIES = re.compile(r"o\d")


@dataclass(frozen=True)
class Listing:
    tokens: tuple[str, ...]
    # Azure lets the owner choose the name, so an unfamiliar word is probably the owner's.
    owner_named: bool
    # Ollama's library has short names of its own, which may mean another model elsewhere.
    from_library: bool


def unwrap(text: str) -> Listing | None:
    """The tokens of the model's own name, or None for a resource that hides its model."""
    if _OPAQUE.search(text):
        return None
    base = _CUSTOM_MODEL.search(text) or _FINE_TUNE.search(text)
    name = _TRAILER.split(base[1] if base else text)[0]
    name = re.split(r"[/\\]", name.rstrip("/"))[-1]
    stem, *tags = _without_provider(_without_revision(name).split(":"))
    selectors = [token for tag in map(tokenise, tags) if _selects_model(tag) for token in tag]
    return Listing(
        (*tokenise(stem), *selectors),
        owner_named=text.startswith(("azure/", "azure:", "azureopenai:", "azure_openai"))
        or "deployments/" in text,
        from_library="ollama" in text or "latest" in tags or bool(selectors),
    )


def _without_revision(name: str) -> str:
    if found := _REVISION_IS_VERSION.search(name):
        return f"{name[: found.start()]}{found[1]}.{found[2]}"
    # Bedrock serves V3.1 under this id.
    name = name.replace("deepseek.v3-v1:", "deepseek.v3.1-v1:")
    if "-v" in name or _BEDROCK_MAKER.search(name):
        return _REVISION.sub("", name)
    return name


def _without_provider(pieces: list[str]) -> list[str]:
    """Drops `openai:chat:` and the like. A provider may be named after a family, as `mistral:` is."""
    named = [index for index, piece in enumerate(pieces) if _names_a_line(piece)]
    for index in named:
        if pieces[index] not in BY_LINE or index == named[-1]:
            return pieces[index:]
    numbered = (index for index, piece in enumerate(pieces) if re.search(r"\d", piece))
    start = next(numbered, len(pieces) - 1)
    return pieces[start - 1 if start and pieces[start][:1].isdigit() else start :]


def _names_a_line(piece: str) -> bool:
    tokens = [] if piece[:1].isdigit() else tokenise(piece)
    has_line = any(token in BY_LINE or _O_SERIES.fullmatch(token) for token in tokens)
    return has_line or any(completion_model(tokens[:end]) for end in (3, 2))


def _selects_model(tag: list[str]) -> bool:
    """True of Ollama's `:8b` and `:mini`, and false of OpenRouter's `:free` and `:thinking`."""
    if not tag or tag in (["thinking"], ["fast"]):
        return False
    return any(map(is_size, tag)) or tag[0] in VARIANTS or bool(re.search(r"\bv\d", " ".join(tag)))
