"""Facts that no grammar can derive: one model under two names, and names that move."""

import re

# In Ollama's library these stand for a smaller or later relative of the model of that name.
LIBRARY_ALIAS = re.compile(r"deepseek-(?:r1|v2|v2-coder)|glm-4|(?:qwen|yi)-[\d.]+b")

# Previews that were other models than the releases that followed them, not snapshots.
DISTINCT_PREVIEWS = {"o1": "preview", "qwq-32b": "preview", "deepseek-v3.2": "exp"}

_COMPLETION = re.compile(
    r"(?P<gpt>(?:(?:text|code)-)?(?:davinci|curie|babbage|ada|cushman)-00\d)"
    r"|(?P<palm>(?:text|chat|code|codechat)-(?:bison|unicorn))"
)

# Mistral names a release by its year and month in some places and by a number in others.
_MISTRAL_RELEASES = {
    "mistral-large": {"2402": "1", "2407": "2", "2411": "2.1", "2512": "3"},
    "mistral-medium": {"2505": "3", "2508": "3.1", "2604": "3.5"},
    "mistral-small": {"2402": "1", "2409": "2", "2501": "3", "2503": "3.1", "2506": "3.2", "2603": "4"},
    "magistral-small": {"2506": "1", "2507": "1.1", "2509": "1.2"},
    "magistral-medium": {"2506": "1", "2507": "1.1", "2509": "1.2"},
    "devstral-small": {"2505": "1", "2507": "1.1", "2512": "2"},
    "devstral": {"2512": "2"},
    "codestral": {"2508": "2"},
    "ministral": {"2512": "3"},
}
_MISTRAL = re.compile(r"([a-z]{2,6}[sx]tral)(?:-(v?[\d.]+))?((?:-[a-z]+)*)(?:-(v?[\d.]+))?(-[\dx.]+[bt])?")
_RELEASED_ONCE = ("mistral-nemo", "mistral-saba", "pixtral-large", "codestral-mamba")

# Applied in order to the parsed form, which is line-version-words-size.
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"gpt-(o\d.*)", r"\1"),
        (r"gpt-3\.5", "gpt-3.5-turbo"),
        (r"gpt-5\.6", "gpt-5.6-sol"),
        (r"claude-([\d.]+)-instant", r"claude-instant-\1"),
        (r"claude-((?:[4-9]|\d\d)[\d.]*)-([a-z]+)(?:-v\d)?", r"claude-\2-\1"),
        (r"(claude-[\d.]+-[a-z]+)-v\d", r"\1"),
        (r"gemini-([12])-(.*)", r"gemini-\1.0-\2"),
        (r"(llama-4-(?:scout|maverick))(?:-17b|-\d+x17b)", r"\1"),
        (r"llama-4-16x17b", "llama-4-scout"),
        (r"llama-4-128x17b", "llama-4-maverick"),
        (r"llama-2-v1-(\d+b)", r"llama-2-\1"),
        (r"llama-3\.2-vision-(\d+b)", r"llama-3.2-\1"),
        (r"llama-([\d.]+)-((?:prompt-)?guard)(.*)", r"llama-\2-\1\3"),
        (r"qwen-(\d.*)", r"qwen\1"),
        (r"deepseek-(\d.*)", r"deepseek-v\1"),
        (r"(deepseek-.*)-(?:671b|685b)", r"\1"),
        (r"deepseek-r1-(?:qwen-)?(1\.5b|7b|14b|32b)", r"deepseek-r1-distill-qwen-\1"),
        (r"deepseek-r1-(?:llama-)?70b", "deepseek-r1-distill-llama-70b"),
        (r"deepseek-r1-(qwen|llama)-distill-(.*)", r"deepseek-r1-distill-\1-\2"),
        (r"deepseek-r1-qwen-3-8b", "deepseek-r1-distill-qwen-3-8b"),
        (r"deepseek-(v[\d.]+)-(coder|prover)(.*)", r"deepseek-\2-\1\3"),
        (r"kimi-(\d.*)", r"kimi-k\1"),
        (r"(kimi-k.*)-1t", r"\1"),
        (r"(glm-.*|minimax-m.*)-[2-9]\d\db", r"\1"),
        (r"(glm-[\d.]+)-v(-.*)?", r"\1v\2"),
        (r"(nemotron-3[\d.]*-(?:super|ultra))-\d+b", r"\1"),
        (r"(nova|titan|j2)-v?1-(.*)", r"\1-\2"),
        (r"(nova-2-[a-z]+|jamba-[\d.]+-[a-z]+)-v1", r"\1"),
        (r"command-(?:v0?1-)?(r|r-plus|r7b|a)(?:-(?:7|35|104|111)b)?", r"command-\1"),
        (r"(phi-4(?:-reasoning)?)-14b", r"\1"),
        (r"(phi-[\d.]+)(?:-mini)?-3\.8b", r"\1-mini"),
        (r"phi-3(?:-medium)?-14b", "phi-3-medium"),
        (r"grok-1-code-fast", "grok-code-fast-1"),
        (r"hermes-3-(8b|70b|405b)", r"hermes-3-llama-3.1-\1"),
        (r"(granite-[\d.]+)-([a-z]+)-h", r"\1-h-\2"),
        (r"doubao-([\d.]+)-seed(.*)", r"seed-\1\2"),
    )
)

# Names that parse well, yet leave the choice of a model to the host or name one that never existed.
_UNPINNED = re.compile(
    r"chatgpt-.*"
    r"|gpt-(?!oss|neo|j-|(?:[23]|3\.5|4|4o|4\.[15]|[5-9](?:\.\d+)?o?|1\d(?:\.\d+)?)(?:-|$)).*"
    r"|gpt-.*-v\d.*|gpt-[34].*-chat|claude-[\d.]+(?:-[a-z]+){2,}"
    r"|(?:claude-(?:[3-9]|\d\d)|gemini-\d|phi-3|jamba-\d)[\d.]*"
    r"|llama-\d+b|deepseek-r1-8b"
    r"|qwen(?:-[a-z]+)+|(?:qwq|qvq)(?:-[a-z]+)+|command-(?:plus|light)"
    r"|(?:llama|qwen|gemma|granite)(?:-guard)?-?[\d.]*(?:-(?:coder|code|vl|vision|math|text|guardian))*"
)


def completion_model(tokens: list[str]) -> tuple[str, str] | None:
    """The model and family of the early completion models, whose names hold no family."""
    found = _COMPLETION.fullmatch("-".join(tokens))
    return (found[found.lastgroup], found.lastgroup) if found and found.lastgroup else None


def usual_name(parsed: str) -> str | None:
    """The one spelling of a parsed name, or None if the name does not pin a model."""
    if mistral := _MISTRAL.fullmatch(parsed):
        return _mistral_name(*mistral.groups(""))
    for pattern, replacement in _REWRITES:
        if found := pattern.fullmatch(parsed):
            parsed = found.expand(replacement)
    return None if _UNPINNED.fullmatch(parsed) else parsed


def _mistral_name(line: str, first: str, tier: str, second: str, size: str) -> str | None:
    stem = line + tier
    if stem in _RELEASED_ONCE:
        return stem
    if (line == "mixtral" or (stem, size) == ("pixtral", "-12b")) and first in ("", "v0.1", "2404", "2409"):
        return stem + size if size else None
    if (stem, size) == ("codestral", "-22b"):
        return "codestral-2405"
    # Where a name has both a number and a date, the number is the shorter.
    release = min(filter(None, (first, second)), key=len, default="")
    if not release:
        return None
    release = _MISTRAL_RELEASES.get(stem, {}).get(release, release)
    if stem == "mistral" and size == "-7b":
        return f"mistral{size}-v0.{release[-1]}"
    if stem == "mistral" and not size:
        return None
    # A tier comes in one size, but these lines have sizes in place of tiers.
    return f"{stem}-{release}{size if stem in ('ministral', 'mistral', 'mixtral') else ''}"
