"""Tells from the start of a file what it holds."""

import json
import re

from auditor.readers.fields import FIELDS

_CONFIG_KEYS = (
    *("models", "points", "aliases", "waivers", "rules"),
    *("model_list", "router_settings", "litellm_settings"),
    *("providers", "targets", "defaultTest", "prompts"),
)
_CONFIG_KEY = rf"""["']?(?:{"|".join(_CONFIG_KEYS)})["']?[ \t]*:"""
_CONFIG_LINE = re.compile(rf"^{_CONFIG_KEY}(?:\s|\Z)", re.MULTILINE)
_CONFIG_MEMBER = re.compile(rf"[{{,\n]\s{{0,80}}{_CONFIG_KEY}\s*[\[{{]")
_YAML_START = re.compile(
    r"""(?:\s*+#.*+)*+\s*+(?:---(?:\s|\Z)|%YAML|- |["']?[\w$./-]++["']?[ \t]*:(?:\s|\Z))"""
)
_JSON_START = re.compile(r"""[\s\ufeff\x1e]*+(?:\{|\[(?!\w[\w ]*\][,;\t]))""")
_KIND = re.compile(r'(?<!")"kind"\s*:')
_EVENT_LINE = re.compile(r'^[ \t]*\{[^\n]{0,2000}?(?<!")"kind"\s*:', re.MULTILINE)
_CONTROL = re.compile(r"[\x00\x02-\x08\x0e-\x19]")

ZIP_MAGIC = b"PK\x03\x04"
_UNREAD_SIGNATURES = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook; save it as plain xlsx or CSV",
    b"PAR1\x15": "a Parquet file; save it as CSV or JSON Lines",
    b"%PDF-": "a PDF",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard; unpack it first",
    b"\xfd7zXZ": "compressed with xz; unpack it first",
    b"BZh9": "compressed with bzip2; unpack it first",
}


def unread_format(start: bytes) -> str | None:
    """What a file is, if its first bytes show a format that has no reader."""
    return next((what for mark, what in _UNREAD_SIGNATURES.items() if start.startswith(mark)), None)


def is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > max(4, len(head) / 20)


def looks_like_yaml(head: str) -> bool:
    return bool(_YAML_START.match(head))


def is_cut_object(head: str) -> bool:
    """Whether the text stops inside its first JSON object."""
    try:
        if head.lstrip().startswith("{"):
            json.JSONDecoder().raw_decode(head.lstrip())
    except json.JSONDecodeError as error:
        return error.msg.startswith("Unterminated") or "\n" not in error.doc[error.pos :]
    except (ValueError, RecursionError):
        pass
    return False


def is_config(head: str) -> bool:
    """Also when it is malformed, since the configuration's parser can say best what is wrong."""
    if not _JSON_START.match(head):
        return bool(_CONFIG_LINE.search(head)) and not _EVENT_LINE.search(head)
    if (keys := _lone_object_keys(head)) is not None:
        return "kind" not in keys and not keys.isdisjoint(_CONFIG_KEYS)
    return head.lstrip().startswith("{") and bool(_CONFIG_MEMBER.search(head)) and not _KIND.search(head)


def is_json_events(head: str) -> bool:
    if not _JSON_START.match(head):
        # A bad first line must not cost the rest.
        return bool(_EVENT_LINE.search(head))
    keys = _lone_object_keys(head)
    if keys is None and not _KIND.search(head):
        # Another tool's JSON Lines.
        keys = _lone_object_keys(head.lstrip().partition("\n")[0])
    return keys is None or not keys.isdisjoint(FIELDS)


def _lone_object_keys(head: str) -> set[str] | None:
    try:
        document = json.loads(head)
    except (ValueError, RecursionError):
        return None
    return set(document) if isinstance(document, dict) else None
