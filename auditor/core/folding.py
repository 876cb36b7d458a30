"""Names that differ only by an id, such as a pod's suffix, and the rules that fold them into one."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from auditor.core.identity import identify

# With a digit, in hexadecimal, or in the vowelless alphabet of Kubernetes' suffixes.
_ID = re.compile(r".*\d.*|[a-f]{4,}|[b-df-hj-np-tv-xz]{5,10}", re.IGNORECASE)
_WORD = re.compile(r"([^\W_]+)")
# As in `worker17`.
_NUMBERED = re.compile(r"([^\W\d_]{3,})\d+")
_NO_WORD = re.compile(r"[a-f]+|[b-df-hj-np-tv-xz]+", re.IGNORECASE)
_SEPARATORS = " -_.:/#@()[]"
FEWEST_ALIKE = 5


def matches(pattern: str, name: str) -> bool:
    """Only `*` is special. It takes one pass, however many there are."""
    first, *middle, last = pattern.split("*")
    if not name.startswith(first):
        return False
    at = len(first)
    for part in middle:
        if (at := name.find(part, at)) < 0:
            return False
        at += len(part)
    return name[at:].endswith(last)


@dataclass(frozen=True)
class Fold:
    """From patterns to the name that each stands for. The longest pattern that matches wins."""

    rules: Mapping[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.rules)

    def name(self, name: str, declared: Collection[str] = ()) -> str:
        """A name that is declared, or that a rule gives, stays as it is."""
        if not self.rules or name in declared or name in self.rules.values():
            return name
        pattern = max((one for one in self.rules if matches(one, name)), key=len, default=None)
        return name if pattern is None else self.rules[pattern]


class Suggestion(NamedTuple):
    pattern: str
    name: str
    alike: list[str]
    # Names without an id that the pattern would fold too.
    also: list[str]


def _masked(name: str) -> str:
    pieces = _WORD.split(name)
    for place in range(1, len(pieces), 2):
        numbered = _NUMBERED.fullmatch(pieces[place])
        if numbered and not _NO_WORD.fullmatch(numbered[1]):
            pieces[place] = f"{numbered[1]}*"
        elif _ID.fullmatch(pieces[place]):
            pieces[place] = "*"
    # The parts of one id, and what separates them, become one star.
    return re.sub(r"\*(?:[\W_]*\*)+", "*", "".join(pieces))


def suggest_fold(names: Collection[str]) -> Suggestion | None:
    """For the largest set of names that differ only by an id. Models' names differ by digits, and are no ids."""
    masks = {name: _masked(name) for name in sorted(names)}
    for pattern, count in Counter(mask for mask in masks.values() if "*" in mask).most_common():
        if count < FEWEST_ALIKE:
            break
        alike = [name for name, mask in masks.items() if mask == pattern]
        if not any(identify(name).model for name in alike[:FEWEST_ALIKE]):
            parts = (part.strip(_SEPARATORS) for part in pattern.split("*"))
            also = [name for name, mask in masks.items() if "*" not in mask and matches(pattern, name)]
            return Suggestion(pattern, "-".join(filter(None, parts)) or "unnamed", alike, also)
    return None
