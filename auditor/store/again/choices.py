"""What someone said about how a file is read, remembered for the next one like it."""

import hashlib
from collections.abc import Callable, Iterable
from itertools import islice

import msgspec

from auditor.readers.records import ColumnsError, ColumnsNote, UnreadableError
from auditor.store.again.comparison import find_earlier
from auditor.store.models import Project

# A table says how it was read before its first row.
_RECORDS_BEFORE_COLUMNS = 50


class Choices(msgspec.Struct, omit_defaults=True):
    columns: dict[str, str] = {}
    point: str = ""
    truth: str = ""
    # A digest of the table's headers.
    headers: str = ""


def headers_of(read: Callable[[], Iterable[object]]) -> list[str]:
    try:
        notes = (one for one in islice(read(), _RECORDS_BEFORE_COLUMNS) if isinstance(one, ColumnsNote))
        return [header for note in islice(notes, 1) for header, _ in note.columns]
    except ColumnsError as error:
        return [header for header, _ in error.columns]
    except UnreadableError:
        return []


def headers_digest(headers: Iterable[str]) -> str:
    joined = "\n".join(sorted(map(_plain, headers)))
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:32] if joined else ""


def remembered(project: Project, name: str, read: Callable[[], Iterable[object]]) -> Choices:
    """Those of the last file of this name, or else the columns of the last with these headers."""
    if not project.imports.exclude(choices={}).exists():
        return Choices()
    headers = headers_of(read)
    versions = find_earlier(project, name).versions
    alike = project.imports.filter(choices__headers=headers_digest(headers))
    last = versions[0] if versions else alike.first()
    choices = msgspec.convert(last.choices, Choices) if last else Choices()
    known = set(map(_plain, headers))
    columns = {header: field for header, field in choices.columns.items() if _plain(header) in known}
    return Choices(columns, choices.point, choices.truth) if versions else Choices(columns)


def _plain(header: str) -> str:
    return " ".join(header.casefold().split())
