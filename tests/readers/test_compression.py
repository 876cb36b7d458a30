import gzip
import io

import pytest

from auditor.readers.compression import gunzip
from auditor.readers.records import TooLargeError, UnreadableError

PACKED = gzip.compress(b"a" * 1000)


def test_the_limit_counts_every_member():
    assert gunzip(io.BytesIO(PACKED * 2), 2000).read() == b"a" * 2000
    with pytest.raises(TooLargeError, match="AUDITOR_MAX_BODY_BYTES"):
        gunzip(io.BytesIO(PACKED * 2), 1999).read()


def test_reading_stops_at_the_limit():
    source = io.BytesIO(gzip.compress(bytes(1_000_000)) * 2000)
    with pytest.raises(TooLargeError):
        gunzip(source, 10_000).read()
    assert source.tell() < len(source.getvalue()) / 10


@pytest.mark.parametrize(
    ("data", "cause"),
    [(PACKED[:-9], "truncated"), (PACKED[:-8] + bytes(8), "corrupt"), (b"plain text", "corrupt")],
)
def test_damage_is_named(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        gunzip(io.BytesIO(data), None).read()
