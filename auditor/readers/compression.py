"""Gzip, expanded as it is read."""

import gzip
import io
import zlib
from typing import Any, BinaryIO

from auditor.readers.records import TooLargeError, UnreadableError
from auditor.readers.text import CHUNK

GZIP_MAGIC = b"\x1f\x8b"


class _Expanded(io.RawIOBase):
    def __init__(self, stream: BinaryIO, limit: int | None) -> None:
        self._gzip = gzip.GzipFile(fileobj=stream, mode="rb")
        self._limit = limit
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._gzip.read1(min(len(buffer), CHUNK))
        except EOFError:
            raise UnreadableError("the gzip data is truncated: it stops before its end marker") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise UnreadableError(f"the gzip data is corrupt: {error}") from None
        self._size += len(data)
        if self._limit is not None and self._size > self._limit:
            raise TooLargeError(
                f"the gzip data expands to more than {self._limit:,} bytes (AUDITOR_MAX_BODY_BYTES)"
            )
        buffer[: len(data)] = data
        return len(data)


def gunzip(stream: BinaryIO, limit: int | None) -> BinaryIO:
    """Expands as it is read, so `TooLargeError` and `UnreadableError` come from reading the result."""
    return io.BufferedReader(_Expanded(stream, limit))
