"""What a search can find in an event."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, starmap
from typing import NamedTuple

import msgspec

# An event's body, text and attributes, as they are stored.
Stored = tuple[str, str | None, str | None]
# Of an event's text, and again of its other values together.
MOST_CHARS = 100_000
# A shorter word would occur in ids and timestamps by chance.
SHORTEST_ID = 8

# These name other events or are ours, and nobody reads them as words.
_UNSAID = {"id", "parent", "alias", "reading", "kind"}
_UNSAID |= {"prompt_hash", "input_hash", "args_hash", "result_hash"}
_GENERATED = re.compile(
    r"""(?<![0-9a-f]) (?:
        (?=[0-9]*[a-f]) [0-9a-f]{16,}                                  # a hash, or a trace's or span's id
      | [0-9a-f]{8} (?:-[0-9a-f]{4}){3} -[0-9a-f]{12}                  # a UUID
      | \d{4}-\d\d-\d\dt\d\d:\d\d [\d:.,+z-]*                          # a time
      | 1[5-9]\d{8} (?:\d{3}){0,3} (?:\.\d+)? (?![0-9a-f])             # a Unix time
    )""",
    re.VERBOSE,
)
# A Unix time in seconds. Most words are shorter, and need not be searched.
_SHORTEST_GENERATED = 10


class Words(NamedTuple):
    """Each word once, with spaces between them."""

    plain: str
    # The words that hold an id or a timestamp. The rest of such a word is among the plain ones too.
    ids: str


def split(text: str) -> list[str]:
    """The same for what is stored and what is asked, so that both databases ignore case in every script."""
    return list(dict.fromkeys(text.casefold().replace("\x00", " ").split()))


def words_of(events: Iterable[Stored]) -> Words:
    said = split(" ".join(dict.fromkeys(chain.from_iterable(starmap(_said, events)))))
    stripped = {word: _GENERATED.sub(" ", word) for word in said if len(word) >= _SHORTEST_GENERATED}
    ids = [word for word, rest in stripped.items() if rest != word]
    return Words(" ".join([stripped.get(word, word) for word in said] if ids else said), " ".join(ids))


def _said(body: str, text: str | None, attrs: str | None) -> list[str]:
    values = []
    for field, value in msgspec.json.decode(body).items():
        if type(value) is str:
            if field not in _UNSAID:
                values.append(value)
        elif isinstance(value, dict | list) or field in ("args", "result", "prompt_version"):
            values += _inside([value])
    if attrs:
        values += _inside([msgspec.json.decode(attrs)])
    if len(body) + len(attrs or "") > MOST_CHARS:
        # The shortest first, so that one huge value does not crowd out the names.
        values = [" ".join(sorted(values, key=len))[:MOST_CHARS]]
    return [*values, (text or "")[:MOST_CHARS]]


def _inside(values: list[object]) -> Iterator[str]:
    """Keys, strings and whole numbers, at any depth. Fractions are measurements."""
    while values:
        value = values.pop()
        if isinstance(value, dict):
            values += [*value, *value.values()]
        elif isinstance(value, list):
            values += value
        elif isinstance(value, str) or type(value) is int:
            yield str(value)
