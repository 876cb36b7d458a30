"""A posted file, held only in memory since its text may be hashed or dropped before it is stored."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

from django.core.files.uploadhandler import MemoryFileUploadHandler, SkipFile
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from auditor import limits
from auditor.readers.compression import GZIP_MAGIC, gunzip
from auditor.readers.files import read_file
from auditor.readers.records import ConfigFile, TooLargeError, UnreadableError
from auditor.store.again.choices import Choices, remembered
from auditor.store.again.comparison import Comparison, Earlier, compare
from auditor.store.again.held import Record
from auditor.store.models import Project
from auditor.store.results import now
from auditor.web.access import ProjectRequest, View, project_page

_CLAUSE_WITH_FLAG = re.compile(
    r"(?:; |\. )(?:(?!; |\. ).)*--(?:column|truth|replace)\b.*| \([^()]*--column[^()]*\)"
)


class InMemory(MemoryFileUploadHandler):
    """Django's own handlers would put a large file on disk."""

    def handle_raw_input(self, *_: Any, **__: Any) -> None:
        self.activated, self.size = True, 0

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.size += len(raw_data)
        if self.size > limits.MAX_BODY_BYTES:
            raise SkipFile
        self.file.write(raw_data)


def takes_upload(view: View) -> View:
    """The CSRF check reads the body, so it has to wait until the upload handler is replaced."""
    protected = csrf_protect(require_POST(view))

    @wraps(view)
    def receiving(request: ProjectRequest) -> HttpResponseBase:
        request.upload_handlers = [InMemory(request)]
        return protected(request)

    return csrf_exempt(project_page()(receiving))


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    point: str
    truth: str
    columns: dict[str, str]
    replaces: bool = False
    # The corrections are those of an earlier import.
    is_remembered: bool = False

    @property
    def choices(self) -> Choices:
        return Choices(self.columns, self.point, self.truth)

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

    def compared(self, project: Project, earlier: Earlier) -> Comparison:
        return compare(project, earlier, self._data(), point=self.point or None, replace=self.replaces)

    def _data(self) -> Iterator[Record]:
        for record in self.records():
            if isinstance(record, ConfigFile):
                raise UnreadableError("a configuration is stored from the Configuration page")
            yield record


def posted_upload(request: HttpRequest, project: Project) -> Upload:
    file = request.FILES.get("file")
    if file is None:
        raise UnreadableError(
            f"choose a file of at most {limits.MAX_BODY_BYTES:,} bytes (AUDITOR_MAX_BODY_BYTES)"
        )
    pairs = (choice.rpartition("=") for choice in request.POST.getlist("column"))
    upload = Upload(
        name=file.name or "upload",
        content=file.read(),
        point=request.POST.get("point", "").strip(),
        truth=request.POST.get("truth", ""),
        columns={header: field for header, _, field in pairs if header},
        replaces=request.POST.get("earlier") == "replace",
    )
    if "previewed" in request.POST or upload.choices != Choices():
        return upload
    last = remembered(project, upload.name, upload.records)
    return replace(
        upload, columns=last.columns, point=last.point, truth=last.truth, is_remembered=last != Choices()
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
