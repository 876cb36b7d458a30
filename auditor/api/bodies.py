"""Reads a request's body within the limit: plain or gzip. The gateway has collected it, and set its length."""

import io

from django.http import HttpRequest

from auditor import limits
from auditor.readers.compression import gunzip
from auditor.readers.records import TooLargeError, UnreadableError


def read_body(request: HttpRequest) -> bytes:
    limit = limits.MAX_BODY_BYTES
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > limit:
        raise TooLargeError(f"the request body is over {limit:,} bytes (AUDITOR_MAX_BODY_BYTES)")
    encoding = request.headers.get("Content-Encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise UnreadableError(f"Content-Encoding {encoding!r} is not supported; send plain or gzip")
    data = request.read()
    is_gzip = "gzip" in encoding or data.startswith(b"\x1f\x8b")
    return gunzip(io.BytesIO(data), limit).read() if is_gzip and data else data
