"""Bytes to text, in whichever encoding they were saved."""

import codecs
import io
import re
from typing import BinaryIO

CHUNK = 64 * 1024

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# The decoder leaves each byte that is not UTF-8 as U+DC00 plus that byte.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_ENCODED_SURROGATE = re.compile("\udced[\udca0-\udcbf][\udc80-\udcbf]")
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which PostgreSQL and UTF-8 cannot hold."""
    return text if text.isascii() and "\x00" not in text else _UNSTORABLE.sub("\ufffd", text)


def shorten(text: str, length: int = 60) -> str:
    return storable(text if len(text) <= length else text[:length] + "…")


def is_longer(text: str, limit: int) -> bool:
    """Whether the text takes more than `limit` bytes as UTF-8."""
    return len(text) * 4 > limit and len(text.encode(errors="replace")) > limit


def read_up_to(stream: BinaryIO, size: int) -> bytes:
    """Pipes and sockets may give fewer bytes than were asked for before they end."""
    data = b""
    while len(data) < size and (more := stream.read(size - len(data))):
        data += more
    return data


def _encoding(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # UTF-16 without a mark shows as a zero in every other byte.
    even, odd = head[:512:2].count(0), head[1:512:2].count(0)
    if max(even, odd) > max(len(head[:512]) / 4, 4 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


class Decoder:
    """Reads UTF-8, UTF-16 or UTF-32, and ends every line with a line feed.

    Bytes that are not valid UTF-8 are read as Windows-1252, which is what Excel writes.
    """

    def __init__(self, head: bytes) -> None:
        encoding = _encoding(head)
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        self._decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
        self.guessed = False

    def decode(self, data: bytes, final: bool) -> str:
        text = self._decoder.decode(data, final)
        if text.isascii() or not _STRAY_BYTE.search(text):
            return text
        self.guessed = True
        return _ENCODED_SURROGATE.sub("\ufffd", text).translate(_WINDOWS_1252)


def decode(data: bytes) -> str:
    return Decoder(data).decode(data, final=True)
