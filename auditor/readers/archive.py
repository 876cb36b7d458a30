"""ZIP archives, which is what workbooks and Inspect's logs are. A member is expanded only up to a limit."""

import copy
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import zstandard

from auditor import limits
from auditor.readers.records import TooLargeError, UnreadableError
from auditor.readers.text import shorten

_ZSTANDARD = 93
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, zstandard.ZstdError, struct.error),
    *(EOFError, OSError, ValueError, OverflowError, RuntimeError),
)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise UnreadableError(
            f"the ZIP archive is truncated or damaged: {shorten(str(error), 200)}"
        ) from None


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        with _reporting_damage():
            self._zip = zipfile.ZipFile(file)
        # A member that was written again appears twice, and the later one counts.
        self.sizes = {member.filename: member.file_size for member in self._zip.infolist()}

    def read(self, name: str) -> bytes:
        member = self._zip.getinfo(name)
        if member.file_size > limits.MAX_BODY_BYTES:
            raise TooLargeError.past_body_limit(f"{shorten(name)} expands to")
        with _reporting_damage(), self._open(member) as stream:
            # One byte more shows a member that understates its size.
            data = stream.read(member.file_size + 1)
            if len(data) != member.file_size or zlib.crc32(data) != member.CRC:
                raise zipfile.BadZipFile(f"{name} does not match its checksum")
        return data

    def _open(self, member: zipfile.ZipInfo) -> IO[bytes]:
        # `zipfile` knows no Zstandard, and would cut a member silently at its stated size.
        unchecked = copy.copy(member)
        del unchecked.CRC
        if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            unchecked.file_size += 1
            return self._zip.open(unchecked)
        if member.compress_type != _ZSTANDARD:
            raise zipfile.BadZipFile(f"compression method {member.compress_type} is not supported")
        unchecked.compress_type, unchecked.file_size = zipfile.ZIP_STORED, member.compress_size
        return zstandard.ZstdDecompressor().stream_reader(self._zip.open(unchecked), read_across_frames=True)
