"""What the start of a text looks like, which several formats ask."""

import re

_YAML_START = re.compile(
    r"""(?:\s*+#.*+)*+\s*+(?:---(?:\s|\Z)|%YAML|- |["']?[\w$./-]++["']?[ \t]*:(?:\s|\Z))"""
)
_JSON_START = re.compile(r"""[\s\ufeff\x1e]*+(?:\{|\[(?!\w[\w ]*\][,;\t]))""")
_KIND = re.compile(r'(?<!")"kind"\s*:')
_EVENT_LINE = re.compile(r'^[ \t]*\{[^\n]{0,2000}?(?<!")"kind"\s*:', re.MULTILINE)
_CONTROL = re.compile(r"[\x00\x02-\x08\x0e-\x19]")


def is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > max(4, len(head) / 20)


def like_yaml(head: str) -> bool:
    return bool(_YAML_START.match(head))


def like_json(head: str) -> bool:
    return bool(_JSON_START.match(head))


def names_kind(head: str) -> bool:
    return bool(_KIND.search(head))


def has_event_line(head: str) -> bool:
    return bool(_EVENT_LINE.search(head))
