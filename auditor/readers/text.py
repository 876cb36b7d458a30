"""Bytes to text, and text that is fit to store and show."""

import codecs
import io
import re
from typing import BinaryIO

import chardet

CHUNK = 64 * 1024

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
WESTERN = (*_UNICODE, "cp1252")
# Each further candidate makes a short file in one of these likelier to be misread.
ENCODINGS = (*WESTERN, "cp1251", "cp932", "gb18030")
# Plain ASCII reads the same in every candidate, so the choice waits for the first other byte.
_PLAIN = re.compile(rb"[\x01-\x7f]*+")
_LEAD = 64
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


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


class Decoder:
    """Reads a stream as text in the encoding that chardet names, and ends every line with a line feed."""

    def __init__(self, stream: BinaryIO, candidates: tuple[str, ...] = ENCODINGS) -> None:
        self._stream, self._candidates = stream, candidates
        self._decoder: codecs.IncrementalDecoder | None = None
        self._newlines = io.IncrementalNewlineDecoder(None, translate=True)
        self.encoding, self.ended, self._has_replaced = "utf-8", False, False

    def read(self, size: int) -> str:
        data = read_up_to(self._stream, size)
        if not self._decoder and (b"\0" in data or not data.isascii()) and (plain := _PLAIN.match(data)):
            data, size = data + read_up_to(self._stream, CHUNK), size + CHUNK
            found = chardet.detect(data[max(0, plain.end() - _LEAD) :], include_encodings=self._candidates)
            self.encoding = found["encoding"] or self.encoding
            self._decoder = codecs.getincrementaldecoder(self.encoding)("replace")
        self.ended = len(data) < size
        text = self._decoder.decode(data, self.ended) if self._decoder else data.decode()
        # A replacement character that the file itself holds is no loss.
        self._has_replaced |= "\ufffd" in text and text.count("\ufffd") > data.count("\ufffd".encode())
        return self._newlines.decode(text, self.ended)

    @property
    def warning(self) -> str | None:
        advice = "if names look wrong, save it as UTF-8"
        if not self.encoding.lower().startswith("utf"):
            return f"the text is not Unicode and was read as {self.encoding}; {advice}"
        if self._has_replaced:
            return f"some bytes are not {self.encoding.upper()} and were replaced with \ufffd; {advice}"
        return None


def decode(data: bytes) -> str:
    return Decoder(io.BytesIO(data)).read(len(data) + 1)
