"""A posted file, held only in memory since its text may be hashed or dropped before it is stored."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.core.files.uploadhandler import MemoryFileUploadHandler, SkipFile
from django.http import HttpRequest

from auditor import limits
from auditor.readers.compression import GZIP_MAGIC, gunzip
from auditor.readers.files import read_file
from auditor.readers.records import ConfigFile, TooLargeError, UnreadableError
from auditor.store.imports import Record
from auditor.store.results import now

_CLAUSE_WITH_FLAG = re.compile(r"(?:; |\. )(?:(?!; |\. ).)*--(?:column|truth)\b.*| \([^()]*--column[^()]*\)")


class InMemory(MemoryFileUploadHandler):
    """Django's own handlers would put a large file on disk."""

    def handle_raw_input(self, *_: Any, **__: Any) -> None:
        self.activated, self.size = True, 0

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.size += len(raw_data)
        if self.size > limits.MAX_BODY_BYTES:
            raise SkipFile
        self.file.write(raw_data)


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    point: str
    truth: str
    columns: dict[str, str]

    def records(self) -> Iterator[Record | ConfigFile]:
        _refuse_expansion(self.content)
        yield from read_file(
            io.BytesIO(self.content),
            self.name,
            received=now(),
            point=self.point or None,
            columns=self.columns,
            truth=self.truth or None,
        )


def posted_upload(request: HttpRequest) -> Upload:
    file = request.FILES.get("file")
    if file is None:
        raise UnreadableError(
            f"choose a file of at most {limits.MAX_BODY_BYTES:,} bytes (AUDITOR_MAX_BODY_BYTES)"
        )
    pairs = (choice.rpartition("=") for choice in request.POST.getlist("column"))
    return Upload(
        name=file.name or "upload",
        content=file.read(),
        point=request.POST.get("point", "").strip(),
        truth=request.POST.get("truth", ""),
        columns={header: field for header, _, field in pairs if header},
    )


def without_flags(message: str) -> str:
    """Readers end with advice for the command line, where the page has a control instead."""
    return _CLAUSE_WITH_FLAG.sub("", message)


def _refuse_expansion(content: bytes) -> None:
    limit = limits.MAX_BODY_BYTES
    if content.startswith(GZIP_MAGIC):
        content = gunzip(io.BytesIO(content), limit).read()
    # A damaged archive is for its reader to describe. No member can be read past the size that it declares.
    damaged = suppress(zipfile.BadZipFile, NotImplementedError, ValueError)
    with damaged, zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise TooLargeError(
                f"the file expands to more than {limit:,} bytes (AUDITOR_MAX_BODY_BYTES); use auditor load"
            )
