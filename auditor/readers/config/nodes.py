"""A YAML value that knows its line, with accessors that fail in the user's terms."""

import difflib
import math
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NoReturn

from auditor import limits
from auditor.core.config import Location, Name
from auditor.readers.records import UnreadableError

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass
class Scalar:
    """A value's place in the source. `kept` is what may be stored of it, once a reader has needed it."""

    text: str
    end: int
    kept: str | None = None
    is_key: bool = False


@dataclass
class Node:
    at: Location
    value: "Scalar | list[Node] | dict[str, Node] | None"
    name: str = "the file"
    repeated: list["Node"] = field(default_factory=list)
    key: Scalar | None = None

    def fail(self, message: str) -> NoReturn:
        raise UnreadableError(message, self.at.line, self.at.file)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> "Node":
        """An absent key, or any key of something that has none, gives an empty node."""
        found = self.value.get(key) if isinstance(self.value, dict) else None
        if found is None:
            return Node(self.at, None, key)
        if found.key and found.key.kept is None:
            found.key.kept = key
        return found

    def has(self, key: str) -> bool:
        """Also when the key has no value."""
        return self[key].key is not None

    def entries(self) -> dict[str, "Node"]:
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            self.fail(f"{self.name} must be a mapping of names to values")
        return self.value

    def strict_entries(self, allowed: Collection[str] | None = None) -> dict[str, "Node"]:
        """Entries in which a repeated or unknown key is an error, since either would be silently lost."""
        for node in self.repeated:
            node.fail(f"{node.name!r} appears twice in {self.name}")
        for key, node in self.entries().items():
            node.check_length(key)
            if allowed is not None and key not in allowed:
                node.fail(f"unknown key {key!r} in {self.name}; {suggest(key, allowed)}")
        return self.entries()

    def items(self) -> list["Node"]:
        """A lone value counts as a list of one."""
        return self.value if isinstance(self.value, list) else [self] if self else []

    def text(self) -> str:
        if not isinstance(self.value, Scalar) or not self.value.text.strip():
            self.fail(f"{self.name} must be a single value" if self else f"{self.name} needs a value")
        return self.value.text.strip()

    def as_name(self) -> Name:
        self.check_length(self.text())
        return Name(self.text(), self.at)

    def texts(self) -> tuple[str, ...]:
        return tuple(item.text() for item in self.items())

    def choice(self, allowed: Collection[str], what: str) -> str:
        word = unicodedata.normalize("NFKC", self.text()).casefold()
        if word not in allowed:
            self.fail(f"unknown {what} {self.text()[:80]!r}; {suggest(word, allowed)}")
        return word

    def number(self) -> float:
        try:
            number = float(self.text())
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            self.fail(f"{self.name} must be a number, such as 2 or 0.5")
        return number

    def count(self) -> int:
        if self.number() < 0 or not self.number().is_integer():
            self.fail(f"{self.name} must be a whole number, zero or more")
        return int(self.number())

    def flag(self) -> bool:
        if self.text().casefold() not in _TRUTHS:
            self.fail(f"{self.name} must be true or false")
        return _TRUTHS[self.text().casefold()]

    def check_length(self, name: str) -> None:
        if len(name) > limits.MAX_NAME_CHARS:
            self.fail(f"a name is longer than {limits.MAX_NAME_CHARS} characters (AUDITOR_MAX_NAME_CHARS)")


def suggest(word: str, valid: Collection[str]) -> str:
    nearest = difflib.get_close_matches(word.casefold(), list(valid), n=1, cutoff=0)
    if not nearest:
        return "none is defined"
    choices = f" Valid here: {', '.join(valid)}" if 1 < len(valid) <= 12 else ""
    return f"did you mean {nearest[0]!r}?{choices}"
