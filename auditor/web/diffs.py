"""Line differences for the page."""

from difflib import unified_diff
from itertools import islice

MOST_LINES = 2000
_KINDS = {"+": "added", "-": "removed", "@": "place", " ": "same"}


def diff_lines(before: str, after: str) -> list[tuple[str, str]]:
    """Each changed line and its neighbours, with its kind."""
    lines = islice(unified_diff(before.splitlines(), after.splitlines(), lineterm=""), 2, MOST_LINES + 3)
    found = [(_KINDS[line[0]], line) for line in lines]
    return found if len(found) <= MOST_LINES else [*found[:-1], ("place", "The rest is not shown.")]
