"""Lists rejected lines on the terminal, and sums up those that repeat one cause."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from auditor.management.inputs import say
from auditor.readers.records import Note, Rejected

_SHOWN_OF_A_CAUSE = 5
_RANGES_SHOWN = 20
# What differs between two messages of one cause: the value that they quote.
_VALUE = re.compile(r"""['"\[{].*|[-+]?\d[\d.,]*""", re.DOTALL)


@dataclass
class _Cause:
    count: int = 0
    example: Rejected | None = None
    ranges: list[list[int]] = field(default_factory=list)

    def add(self, line: int) -> None:
        if self.ranges and 0 <= line - self.ranges[-1][1] <= 1:
            self.ranges[-1][1] = line
        elif len(self.ranges) <= _RANGES_SHOWN:
            self.ranges.append([line, line])

    def lines(self) -> str:
        shown = [f"{a}" if a == b else f"{a}-{b}" for a, b in self.ranges[:_RANGES_SHOWN]]
        return ", ".join(shown) + (" and later" if len(self.ranges) > _RANGES_SHOWN else "")


class Problems:
    """What is wrong in one file. Leaving the `with` block sums up what was held back."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._causes: defaultdict[tuple[str | None, str], _Cause] = defaultdict(_Cause)

    def __enter__(self) -> "Problems":
        return self

    def say(self, problem: Rejected | Note) -> None:
        if isinstance(problem, Rejected):
            cause = self._causes[problem.field, _VALUE.sub("", problem.message)]
            cause.count += 1
            if cause.count > _SHOWN_OF_A_CAUSE:
                cause.example = cause.example or problem
                cause.add(problem.line)
                return
        say(problem, self._path)

    def __exit__(self, *_: object) -> None:
        for cause in self._causes.values():
            if cause.example and (more := cause.count - _SHOWN_OF_A_CAUSE) > 1:
                say(
                    f"{more:,} more like this, on lines {cause.lines()}; the first is {cause.example}",
                    self._path,
                )
            elif cause.example:
                say(cause.example, self._path)
