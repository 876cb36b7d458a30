"""Files that have no reader, but whose first bytes say what to do instead."""

from collections.abc import Iterator

from auditor.readers.records import UnknownFormatError
from auditor.readers.source import Record, Source, Start

_SIGNATURES = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook; save it as plain xlsx or CSV",
    b"PAR1\x15": "a Parquet file; save it as CSV or JSON Lines",
    b"%PDF-": "a PDF",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard; unpack it first",
    b"\xfd7zXZ": "compressed with xz; unpack it first",
    b"BZh9": "compressed with bzip2; unpack it first",
}


def handles(start: Start) -> bool:
    return start.data.startswith(tuple(_SIGNATURES))


def read(source: Source) -> Iterator[Record]:
    what = next(what for mark, what in _SIGNATURES.items() if source.start.data.startswith(mark))
    raise UnknownFormatError(f"not a known format: it is {what}")
