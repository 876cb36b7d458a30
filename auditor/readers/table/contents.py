"""What the first cells of a column show about it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from auditor import limits
from auditor.core.identity import identify
from auditor.readers.table.cells import is_gap

# Words that only a judgment uses. A flag says true or false as well.
JUDGING_WORDS = frozenset(
    "pass passed accept accepted correct fail failed reject rejected incorrect".split()  # noqa: SIM905
)
YES = frozenset(("pass", "passed", "true", "yes", "accept", "accepted", "correct", "1"))
_YES_NO = JUDGING_WORDS | YES | {"false", "no", "0"}
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:e[-+]?\d+)?%?")
_WHOLE = re.compile(r"(?<=\d)[.,]0+$")
_CODE = re.compile(r"(?=\D*\d)[\w./:#-]{1,64}", re.ASCII)
# Chinese, Japanese and Thai put no spaces between words.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
_MAX_CLASSES = 12
_MAX_VOTE_CHARS = 40


def is_prose(cell: str) -> bool:
    return (
        len(cell) > limits.MAX_NAME_CHARS
        or cell.endswith(("?", "\uff1f", "。"))
        or len(cell.split(maxsplit=4)) > 4
        or (not cell.isascii() and len(_UNSPACED.findall(cell)) > 11)
    )


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_code(cell: str) -> bool:
    """Such as `q17`, which gives nothing away."""
    return bool(_CODE.fullmatch(cell))


def is_model(name: str) -> bool:
    """A bare `nova` or `command` is as likely to be any other name."""
    if len(name) > limits.MAX_NAME_CHARS or is_prose(name):
        return False
    identity = identify(name)
    return bool(identity.model or (identity.family and any(map(str.isdigit, name))))


def _word(cell: str) -> str:
    if len(cell) > _MAX_VOTE_CHARS:
        return cell
    return _WHOLE.sub("", unicodedata.normalize("NFKC", cell).casefold())


class Column:
    """`cells` has one entry a row, which is empty at a gap."""

    def __init__(self, header: str, cells: list[str]) -> None:
        self.header = header
        self.cells = ["" if is_gap(cell) else cell for cell in cells]

    @cached_property
    def words(self) -> list[str]:
        return list(map(_word, self.cells))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, self.words))

    def mostly(self, fits: Callable[[str], object]) -> bool:
        """A few dirty cells must not change what a column is."""
        return sum(count for word, count in self.counts.items() if fits(word)) * 2 > self.counts.total()

    def answers_like(self, other: "Column") -> bool:
        return self.mostly(other.counts.__contains__)

    @cached_property
    def is_yes_no(self) -> bool:
        return self.mostly(_YES_NO.__contains__)

    @cached_property
    def is_numeric(self) -> bool:
        return self.mostly(_NUMBER.fullmatch)

    @cached_property
    def is_fractional(self) -> bool:
        return self.is_numeric and any(
            _NUMBER.fullmatch(word) and not word.lstrip("+-").isdigit() for word in self.counts
        )

    @cached_property
    def is_short(self) -> bool:
        return not self.counts or self.mostly(lambda word: len(word) <= _MAX_VOTE_CHARS)

    @cached_property
    def is_prose(self) -> bool:
        return self.mostly(is_prose)

    @property
    def has_classes(self) -> bool:
        return len(self.counts) <= _MAX_CLASSES

    @cached_property
    def names_models(self) -> bool:
        return not self.is_numeric and self.mostly(is_model)


def columns_of(headers: list[str], rows: list[list[str]]) -> list[Column]:
    return [
        Column(header, [row[place] if place < len(row) else "" for row in rows])
        for place, header in enumerate(headers)
    ]
