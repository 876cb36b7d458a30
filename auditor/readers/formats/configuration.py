"""Configurations as YAML or JSON: ours, LiteLLM's and promptfoo's."""

import re
from collections.abc import Iterator

from auditor import limits
from auditor.readers.formats import looks
from auditor.readers.records import ConfigFile, TooLargeError, UnknownFormatError
from auditor.readers.source import Record, Source, Start
from auditor.readers.table.json_layouts import names_a_judgment, wraps_judgments
from auditor.readers.text import CHUNK, is_longer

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
        return bool(start.text.strip()) or len(start.data) == CHUNK
    if first := start.first:
        if "kind" in first or first.keys().isdisjoint(_KEYS):
            return False
        # Rows and their wrappers have keys such as `models` and `prompts` too.
        if start.is_array or names_a_judgment(first) or wraps_judgments(first):
            return False
        if start.is_document:
            return True
    return _names_a_section(start.text)


def _names_a_section(text: str) -> bool:
    if not looks.like_json(text):
        return bool(_LINE.search(text)) and not looks.has_event_line(text)
    return text.lstrip().startswith("{") and bool(_MEMBER.search(text)) and not looks.names_kind(text)


def read(source: Source) -> Iterator[Record]:
    start = source.start
    has_section = not start.first.keys().isdisjoint(_KEYS)
    limit, window = limits.MAX_CONFIG_BYTES, source.window
    while window.ahead <= limit and window.extend():
        pass
    if is_longer(window.text, limit):
        raise TooLargeError(f"the configuration is larger than {limit:,} bytes (AUDITOR_MAX_CONFIG_BYTES)")
    if not (start.is_named or has_section or _names_a_section(window.text)):
        raise UnknownFormatError("it is another tool's configuration")
    yield ConfigFile(start.name, window.text)
