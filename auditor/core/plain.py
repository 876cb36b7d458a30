"""Keeps users' text from acting on a terminal or a one-line field."""

import re
from itertools import accumulate
from unicodedata import east_asian_width

# Control characters, line separators, and the marks that reorder what follows them.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def text_width(text: str) -> int:
    """In Latin letters, of which a Chinese, Japanese or Korean character takes two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def _head(text: str, width: int) -> str:
    return text[: sum(total <= width for total in accumulate(map(text_width, text[:width])))]


def shorten(text: str, most: int) -> str:
    """Cuts the middle, since names often differ only at their end."""
    if text_width(text[: most + 1]) <= most:
        return text
    return f"{_head(text, most // 2)}…{_head(text[::-1], (most - 1) // 2)[::-1]}"
