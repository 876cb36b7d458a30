"""A sliding view of a text stream, so that a reader can look ahead in bounded memory."""

import re

from auditor.readers.text import CHUNK, Decoder

# Text kept across a slide: enough for a line's indentation, or a match that spans two chunks.
_OVERLAP = 256


class Window:
    """Readers work on `text` from `position`, and only ever move that forward."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self.text = decoder.read(CHUNK)
        self.position = self._counted = 0
        self._line = 1

    @property
    def line(self) -> int:
        self._line += self.text.count("\n", self._counted, self.position)
        self._counted = self.position
        return self._line

    @property
    def ahead(self) -> int:
        return len(self.text) - self.position

    def extend(self) -> bool:
        """Read on, doubling the text ahead. Offsets into `text` other than `position` go stale."""
        if self._decoder.ended:
            return False
        more = self._decoder.read(max(CHUNK, self.ahead))
        self._line = self.line
        dropped = max(0, self.position - _OVERLAP)
        self.text = self.text[dropped:] + more
        self.position = self._counted = self.position - dropped
        return True

    def skip_to(self, pattern: re.Pattern[str]) -> bool:
        """Move to the end of the next match, holding nothing on the way. False if the stream ends first."""
        while not (match := pattern.search(self.text, self.position)):
            self.position = max(self.position, len(self.text) - _OVERLAP)
            if not self.extend():
                self.position = len(self.text)
                return False
        self.position = match.end()
        return True

    def line_end(self, limit: int) -> int | None:
        """Where the current line ends, or None if that is more than `limit` characters away."""
        while (end := self.text.find("\n", self.position)) < 0:
            if self.ahead > limit:
                return None
            if not self.extend():
                return len(self.text)
        return end if end - self.position <= limit else None

    def skip_line(self) -> None:
        self.skip_to(_LINE_FEED)

    def indentation(self) -> int | None:
        """The width of the blanks before `position`, or None if its line has other text before it."""
        before = self.text[max(0, self.position - _OVERLAP) : self.position].rpartition("\n")[2]
        return None if before.strip() else len(before)


_LINE_FEED = re.compile("\n")
