"""The parts from which sections are built. Each format knows how to draw these, and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import ClassVar
from urllib.parse import urlencode

from auditor.core.behind import Kind


def traces_with(**filters: str | Sequence[str]) -> str:
    """The query of the trace list behind a figure. Reports have no links and ignore it."""
    return urlencode(filters, doseq=True)


def items_with(kind: Kind, *judges: str, truth: str | None = None, if_all: bool = False) -> str:
    """The query of the items that a figure of the Panel tab counts. That tab links to nothing else."""
    narrowed = {name: value for name, value in (("truth", truth), ("if_all", if_all)) if value}
    return urlencode({"show": kind, "by": judges, **narrowed}, doseq=True)


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    tone: str = "plain"  # plain, note, or gap for what cannot be told


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    detail: str = ""
    help: str = ""
    query: str = ""


@dataclass(frozen=True)
class Figures:
    kind: ClassVar[str] = "figures"
    items: Sequence[Figure]


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    query: str = ""
    trace: str = ""
    # Set for a model, which is drawn in its family's colour.
    colour: str = ""
    tone: str = ""


Row = Sequence[Cell | str]


@dataclass(frozen=True)
class Table:
    kind: ClassVar[str] = "table"
    columns: Sequence[str]
    rows: Sequence[Row]
    # Columns from this one on hold numbers.
    numbers_from: int | None = None

    @property
    def header(self) -> list[tuple[str, bool]]:
        return [(column, self._is_number(place)) for place, column in enumerate(self.columns)]

    @property
    def body(self) -> list[list[tuple[Cell, bool]]]:
        return [
            [
                (Cell(cell) if isinstance(cell, str) else cell, self._is_number(place))
                for place, cell in enumerate(row)
            ]
            for row in self.rows
        ]

    def _is_number(self, place: int) -> bool:
        return self.numbers_from is not None and place >= self.numbers_from


@dataclass(frozen=True)
class Heatmap:
    """A symmetric matrix of correlations between judges, with the joint errors behind each."""

    kind: ClassVar[str] = "chart"
    title: str
    labels: Sequence[str]
    values: Sequence[Sequence[float | None]]
    counts: Sequence[Sequence[int]]
    # Set when it covers only the items with this label.
    truth: str | None = None


@dataclass(frozen=True)
class Series:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    # A baseline is drawn dashed and grey.
    baseline: bool = False
    # Drawn apart from the series before it, but in its colour and under its name.
    continues: bool = False


@dataclass(frozen=True)
class Mark:
    """A labelled upright line on a curve."""

    x: float
    label: str
    # Of the label, as a share of the chart's.
    height: float = 0


@dataclass(frozen=True)
class Curve:
    kind: ClassVar[str] = "chart"
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    percent: bool = True
    query: str = ""
    # Each x is then a time, in microseconds since the Unix epoch.
    dates: bool = False
    marks: Sequence[Mark] = ()

    @property
    def xs(self) -> list[float]:
        return sorted({x for series in self.series for x in series.x} | {mark.x for mark in self.marks})

    @property
    def numbered(self) -> list[tuple[int, Series]]:
        """Each series with the number of its colour."""
        numbers = accumulate(not series.continues for series in self.series)
        return [(number - 1, series) for number, series in zip(numbers, self.series, strict=True)]


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str
    tone: str = "accent"
    query: str = ""


@dataclass(frozen=True)
class Bars:
    kind: ClassVar[str] = "bars"
    bars: Sequence[Bar]
    # The value of a full bar; by default the largest.
    full: float | None = None

    @property
    def scaled(self) -> list[tuple[Bar, float]]:
        full = self.full or max((bar.value for bar in self.bars), default=0) or 1
        return [(bar, round(100 * max(0, bar.value) / full, 1)) for bar in self.bars]


@dataclass(frozen=True)
class Node:
    name: str
    role: str
    model: str
    colour: str


@dataclass(frozen=True)
class Edge:
    checker: int
    checked: int
    label: str = ""
    tone: str = "plain"


@dataclass(frozen=True)
class Diagram:
    kind: ClassVar[str] = "diagram"
    title: str
    checkers: Sequence[Node]
    checked: Sequence[Node]
    edges: Sequence[Edge]


@dataclass(frozen=True)
class Fact:
    label: str
    text: str
    # plain, prose in which `this` is code, code, or quote for someone's own words
    style: str = "plain"


@dataclass(frozen=True)
class Facts:
    kind: ClassVar[str] = "facts"
    items: Sequence[Fact]


@dataclass(frozen=True)
class Blanks:
    """Lines to fill in by hand."""

    kind: ClassVar[str] = "blanks"
    labels: Sequence[str]


@dataclass(frozen=True)
class Choice:
    """A menu whose value is kept in the address of a point's page. Reports never hold one."""

    kind: ClassVar[str] = "choice"
    name: str
    label: str
    # What each value is called.
    options: Mapping[str, str]
    chosen: str


Chart = Heatmap | Curve
Part = Text | Figures | Table | Bars | Chart | Diagram | Facts | Blanks | Choice


@dataclass(frozen=True)
class Section:
    """The answer first, then the picture, then the table, then the method."""

    title: str
    lead: str
    parts: Sequence[Part] = ()
    method: str = ""
    # May share a row with its neighbour on a wide page.
    half: bool = False
    badge: Cell | None = None
    # A page shows only its title and lead until it is opened. Reports show all of it.
    folded: bool = False
    # Its title is one of the questions that its topic answers.
    question: bool = False


@dataclass(frozen=True)
class Chapter:
    title: str
    sections: Sequence[Section]
