"""What readers hand on, and how they say that something is wrong."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from auditor import limits
from auditor.core.events import Event
from auditor.core.spans import Span


class Row(NamedTuple):
    """One event as its format gave it, before any field is checked."""

    line: int
    fields: dict[str, Any]


class OwnLabel(Row):
    """A label that came beside its verdicts, so it holds at their decision point and at no other."""


class Accepted(NamedTuple):
    line: int
    event: Event


@dataclass(frozen=True)
class Rejected:
    """A line that cannot be used. It costs no other line."""

    line: int
    field: str | None
    message: str

    @classmethod
    def conflict(cls, record: Accepted) -> "Rejected":
        return cls(
            record.line, "id", f"conflict: the id {record.event.id!r} is already used for other content"
        )

    def __str__(self) -> str:
        return f"line {self.line}: {f'{self.field}: ' if self.field else ''}{self.message}"


@dataclass(frozen=True)
class RejectedInSheet(Rejected):
    sheet: str

    def __str__(self) -> str:
        return f"sheet {self.sheet!r}, {super().__str__()}"


@dataclass(frozen=True)
class Note:
    """Something that the user should know about how the input was read."""

    message: str
    line: int | None = None
    field: str | None = None

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}" if self.line else self.message


@dataclass(frozen=True)
class Caveat(Note):
    """A note that changes what a figure means, so it belongs among the audit's warnings."""

    # An import keeps its notes as text, where this tells the caveats from the rest.
    MARK = "warning: "

    def __str__(self) -> str:
        return self.MARK + super().__str__()

    @classmethod
    def as_warnings(cls, file: str, notes: Iterable[str]) -> list[str]:
        return [f"In {file}, {note.removeprefix(cls.MARK)}." for note in notes if note.startswith(cls.MARK)]


@dataclass(frozen=True)
class ColumnsNote(Note):
    """How a table was read: each header with its field, as `--column` spells it."""

    columns: list[tuple[str, str]] = dataclasses.field(default_factory=list, hash=False)


@dataclass(frozen=True)
class ConfigFile:
    """A file that holds a configuration, decoded but not yet parsed."""

    name: str
    text: str


class UnreadableError(Exception):
    """The input as a whole cannot be read, or cannot be read any further."""

    def __init__(self, message: str, line: int | None = None, file: str | None = None) -> None:
        super().__init__(message)
        self.message, self.line, self.file = message, line, file

    def __str__(self) -> str:
        place = ": ".join(filter(None, (self.file, f"line {self.line}" if self.line else None)))
        return f"{place}: {self.message}" if place else self.message


class TooLargeError(UnreadableError):
    """The input is past a limit, which the message names."""

    @classmethod
    def past_body_limit(cls, what: str) -> "TooLargeError":
        return cls(f"{what} more than {limits.MAX_BODY_BYTES:,} bytes (AUDITOR_MAX_BODY_BYTES)")


class UnknownFormatError(UnreadableError):
    """The input is none of the formats that have a reader, as opposed to a damaged file of one."""


class ColumnsError(UnreadableError):
    """A table needs `--column`. `columns` is as in `ColumnsNote`, as far as the reading got."""

    def __init__(self, message: str, columns: list[tuple[str, str]] | None = None) -> None:
        super().__init__(message)
        self.columns = columns or []


class ForeignTableError(ColumnsError, UnknownFormatError):
    """A table in which no column seems to hold a judgment."""


class AcceptedSpan(NamedTuple):
    """`line` is its place in the request or file."""

    line: int
    span: Span
