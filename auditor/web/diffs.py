"""Differences between two texts, for the page."""

import re
from bisect import bisect_left
from difflib import SequenceMatcher, unified_diff
from itertools import islice

from auditor.core.plain import shorten

MOST_LINES = 2000
_KINDS = {"+": "added", "-": "removed", "@": "place", " ": "same"}


def diff_lines(before: str, after: str) -> list[tuple[str, str]]:
    """Each changed line and its neighbours, with its kind."""
    lines = islice(unified_diff(before.splitlines(), after.splitlines(), lineterm=""), 2, MOST_LINES + 3)
    found = [(_KINDS[line[0]], line) for line in lines]
    return found if len(found) <= MOST_LINES else [*found[:-1], ("place", "The rest is not shown.")]


# Comparing takes time that grows with the square of the words.
MOST_WORDS = 1500
CONTEXT_CHARS = 160


def _shared_start(one: str, other: str) -> str:
    """By bisection, since a text may be megabytes long."""
    lengths = range(1, min(len(one), len(other)) + 1)
    return one[: bisect_left(lengths, True, key=lambda length: not other.startswith(one[:length]))]


def diff_words(before: str, after: str) -> list[tuple[str, str]]:
    """Each run of words with its kind, and with long unchanged runs folded."""
    head = _shared_start(before, after).rpartition(" ")[0]
    old, new = (
        re.findall(r"\s*\S{1,80}", text[len(head) : len(head) + 40 * MOST_WORDS]) for text in (before, after)
    )
    runs = [("same", head)]
    for kind, a, b, c, d in SequenceMatcher(None, old[:MOST_WORDS], new[:MOST_WORDS]).get_opcodes():
        changed = [("removed", "".join(old[a:b])), ("added", "".join(new[c:d]))]
        runs += [("same", "".join(new[c:d]))] if kind == "equal" else changed
    shown = [
        (kind, shorten(text, (2 if kind == "same" else 8) * CONTEXT_CHARS)) for kind, text in runs if text
    ]
    is_cut = max(len(old), len(new)) > MOST_WORDS or len(shown) > 200
    return [*shown[:200], ("same", " … (the rest is in the raw event)")] if is_cut else shown
