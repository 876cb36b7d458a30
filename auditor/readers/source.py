"""What a format is given: the start of a file to recognise it by, and then the file to read."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, BinaryIO

from auditor import limits
from auditor.readers import values
from auditor.readers.compression import GZIP_MAGIC, gunzip
from auditor.readers.ids import file_ids
from auditor.readers.jsonl import json_rows
from auditor.readers.parsing import parse_rows
from auditor.readers.records import (
    Accepted,
    AcceptedSpan,
    ConfigFile,
    Note,
    Rejected,
    Row,
    TooLargeError,
    UnreadableError,
)
from auditor.readers.text import CHUNK, Decoder, read_up_to
from auditor.readers.window import Window

Record = Accepted | AcceptedSpan | Rejected | Note | ConfigFile
Parsed = Iterator[Accepted | Rejected | Note]

_FIRST_OBJECT = re.compile(r"[\s\ufeff\x1e]*+(\[?)\s*+(?=\{)")
_decode_prefix = json.JSONDecoder(strict=False).raw_decode


class Start:
    """The start of a file, out of its gzip. Looking at it consumes nothing, even of a pipe."""

    def __init__(
        self, stream: BinaryIO, name: str, columns: Mapping[str, str], is_named: bool = True
    ) -> None:
        self.name, self.columns, self.is_named = name, columns, is_named
        # Compressing a file changes neither its point nor its events' ids.
        self.path = PurePath(name[:-3] if name.lower().endswith(".gz") else name)
        self.ending = self.path.suffix.lower()
        self._seen, self._rest = b"", stream
        self.is_packed = self.peek(CHUNK).startswith(GZIP_MAGIC)
        if self.is_packed:
            self._seen, self._rest = b"", gunzip(self.stream(), None)
        self.data = self.peek(CHUNK)
        # The one that has read the most of the file, if it is text.
        self.decoder: Decoder | None = None
        # Why `first` is empty, although the file starts like a JSON object.
        self.fault: UnreadableError | None = None

    def peek(self, size: int) -> bytes:
        self._seen += read_up_to(self._rest, size - len(self._seen))
        return self._seen[:size]

    def stream(self) -> BinaryIO:
        """The whole file, which can be read once."""
        seen, self._seen = self._seen, b""
        return io.BufferedReader(_Rejoined(seen, self._rest))

    def decode(self, data: bytes) -> str:
        self.decoder = Decoder(io.BytesIO(data))
        return self.decoder.read(len(data) + 1)

    @cached_property
    def text(self) -> str:
        return self.decode(self.data)

    @property
    def first(self) -> dict[str, Any]:
        """The first JSON object, whole: the document, its first line or its array's first element.

        Empty if the file does not start with one, or if that one is malformed or past the limit on a body.
        """
        return self._first[0]

    @property
    def is_array(self) -> bool:
        return bool((match := _FIRST_OBJECT.match(self.text)) and match[1])

    @property
    def is_document(self) -> bool:
        """Whether `first` is all that the file holds."""
        return self._first[1]

    @cached_property
    def _first(self) -> tuple[dict[str, Any], bool]:
        size, text = CHUNK, self.text
        while match := _FIRST_OBJECT.match(text):
            has_more = len(self.peek(size + 1)) > size
            try:
                first, end = _decode_prefix(text, match.end())
                if (follows := text[end:].strip(" \t\n\x1a")) or not has_more or size > limits.MAX_BODY_BYTES:
                    return first, not (follows or match[1])
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(text) - 16
                if not (is_cut and has_more):
                    cause = f"{error.msg.removesuffix(' at')} at character {error.colno}"
                    self.fault = UnreadableError(f"the JSON is cut off or not valid: {cause}", error.lineno)
                    break
                if size > limits.MAX_BODY_BYTES:
                    self.fault = TooLargeError.past_body_limit(
                        "unlike JSON Lines, one JSON object may not hold"
                    )
                    break
            except (ValueError, RecursionError):
                break
            size = min(size * 8, limits.MAX_BODY_BYTES + 1)
            text = self.decode(self.peek(size))
        return {}, False


@dataclass(frozen=True)
class Source:
    """One file and what the user said about it. A format calls one of the ways to read it, once."""

    start: Start
    received: int
    point: str | None
    truth: str | None
    salt: str

    @property
    def path(self) -> PurePath:
        return self.start.path

    @property
    def columns(self) -> Mapping[str, str]:
        return self.start.columns

    @cached_property
    def window(self) -> Window:
        """The text, streamed."""
        self.start.decoder = Decoder(self.start.stream())
        return Window(self.start.decoder)

    def whole(self, what: str = "the file holds") -> bytes:
        data = read_up_to(self.start.stream(), limits.MAX_BODY_BYTES + 1)
        if len(data) > limits.MAX_BODY_BYTES:
            raise TooLargeError.past_body_limit("the gzip data expands to" if self.start.is_packed else what)
        return data

    def json(self) -> Any:
        """The file as one JSON document, held whole."""
        if self.start.is_document:
            return self.start.first
        try:
            return json.loads(self.start.decode(self.whole()), strict=False)
        except RecursionError:
            raise UnreadableError(f"the JSON is {values.too_deep()}") from None
        except ValueError as error:
            raise UnreadableError(f"the file is truncated or is not JSON: {error}") from None

    def objects(self) -> Iterator[Row | Rejected]:
        """The objects of JSON Lines or of an array, streamed."""
        return json_rows(self.window)

    def parse(self, rows: Iterable[Row | Rejected | Note], fallback: str, identity: str = "") -> Parsed:
        """Checks the rows as events. `fallback` is their point, and `identity` stands for the file in their ids."""
        new_id = file_ids(identity or self.path.name + self.salt)
        return parse_rows(
            rows, new_id=new_id, received=self.received, point=self.point, fallback_point=fallback
        )


class _Rejoined(io.RawIOBase):
    """Puts back the bytes that were read to recognise a stream."""

    def __init__(self, start: bytes, rest: BinaryIO) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
