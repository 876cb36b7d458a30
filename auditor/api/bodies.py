"""Reads a request's body within the limit: plain or gzip, sized or chunked."""

import io

from django.http import HttpRequest

from auditor import limits
from auditor.readers.compression import gunzip
from auditor.readers.records import TooLargeError, UnreadableError

_CHUNK = 256 * 1024


def read_body(request: HttpRequest) -> bytes:
    limit = limits.MAX_BODY_BYTES
    too_large = TooLargeError(f"the request body is over {limit:,} bytes (AUDITOR_MAX_BODY_BYTES)")
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > limit:
        raise too_large
    # Django takes a body without a length for an empty one.
    stream = request.META["wsgi.input"] if "Transfer-Encoding" in request.headers and not length else request
    body = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        body.write(chunk)
        if body.tell() > limit:
            raise too_large
    if length.isdecimal() and body.tell() < int(length):
        raise UnreadableError("the request body ended before its Content-Length")
    encoding = request.headers.get("Content-Encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise UnreadableError(f"Content-Encoding {encoding!r} is not supported; send plain or gzip")
    data = body.getvalue()
    is_gzip = "gzip" in encoding or data.startswith(b"\x1f\x8b")
    return gunzip(io.BytesIO(data), limit).read() if is_gzip and data else data
