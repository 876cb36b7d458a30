"""Whether a changed path lies under a `protected` glob."""

import posixpath
import re
from fnmatch import fnmatchcase

_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]|\.\.[/\\]")


def covers(glob: str, path: str) -> bool:
    """`*` stays within a name, `**` spans folders, and a folder covers all that it holds.

    A glob of one name matches at any depth. So does every glob when the path is absolute or
    leads upwards, since the root to which the glob refers is then unknown.
    """
    pattern, names = _names(glob), _names(path)
    floats = len(pattern) == 1 or _ABSOLUTE.match(path.strip())
    places = set(range(len(names))) if floats else {0}
    for part in pattern:
        if part == "**":
            places = set(range(min(places), len(names) + 1)) if places else places
        else:
            places = {place + 1 for place in places if place < len(names) and fnmatchcase(names[place], part)}
    return bool(pattern and places)


def _names(path: str) -> list[str]:
    plain = posixpath.normpath(path.strip().replace("\\", "/"))
    return [name for name in plain.split("/") if name not in ("", ".")]
