"""Configurations as YAML or JSON: ours, LiteLLM's and promptfoo's."""

import re
from collections.abc import Iterator

from auditor import limits
from auditor.readers.formats import looks
from auditor.readers.records import ConfigFile, TooLargeError
from auditor.readers.source import Record, Source, Start
from auditor.readers.text import is_longer

_KEYS = (
    *("models", "points", "aliases", "waivers", "rules"),
    *("model_list", "router_settings", "litellm_settings"),
    *("providers", "targets", "defaultTest", "prompts"),
)
_KEY = rf"""["']?(?:{"|".join(_KEYS)})["']?[ \t]*:"""
_LINE = re.compile(rf"^{_KEY}(?:\s|\Z)", re.MULTILINE)
_MEMBER = re.compile(rf"[{{,\n]\s{{0,80}}{_KEY}\s*[\[{{]")


def handles(start: Start) -> bool:
    """Also when it is malformed, since the configuration's parser can say best what is wrong."""
    if start.ending in (".yaml", ".yml"):
        return True
    if start.is_document:
        return "kind" not in start.first and not start.first.keys().isdisjoint(_KEYS)
    return names_a_section(start.text)


def names_a_section(text: str) -> bool:
    if not looks.like_json(text):
        return bool(_LINE.search(text)) and not looks.has_event_line(text)
    return text.lstrip().startswith("{") and bool(_MEMBER.search(text)) and not looks.names_kind(text)


def read(source: Source) -> Iterator[Record]:
    limit, window = limits.MAX_CONFIG_BYTES, source.window
    while window.ahead <= limit and window.extend():
        pass
    if is_longer(window.text, limit):
        raise TooLargeError(f"the configuration is larger than {limit:,} bytes (AUDITOR_MAX_CONFIG_BYTES)")
    yield ConfigFile(source.start.name, window.text)
