"""Reads the rows under a header: one event each in a long table, and one for each judge in a wide table."""

import math
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from auditor.readers.records import Caveat, Note, OwnLabel, Rejected, Row
from auditor.readers.table.cells import NUMBER_FIELDS, Spelling, decimal_mark, is_gap, respeller
from auditor.readers.table.columns import Columns, name_columns
from auditor.readers.table.contents import is_model
from auditor.readers.table.dates import is_day_first
from auditor.readers.table.delimited import Cells, Header
from auditor.readers.table.headers import LABELS, VARIANT
from auditor.readers.table.items import Items
from auditor.readers.table.judges import is_person
from auditor.readers.table.labels import as_label
from auditor.readers.table.layout import JUDGMENTS
from auditor.readers.text import shorten

# Rows that are looked at first, to learn how the table writes numbers and dates.
_SAMPLE_ROWS = 20_000
_ROWS_TO_NAME_COLUMNS = 2_000
_SAMPLE_CHARS = 4_000_000
# Empty rows, rules drawn under a header, Markdown fences, and the Ctrl-Z that ends a DOS file.
_NO_DATA = re.compile(r"(?:[-=:+`]{3,}+)?\x1a?")
_UNIT = re.compile(r"[-\u2013\u2014]|\([^\d()]+\)|\[[^\d\[\]\"']+\]")
_TOTALS = frozenset(
    ("total", "totals", "grand total", "sum", "mean", "average", "summe", "mittelwert", "moyenne")
)
_FOOTER = re.compile(
    r"(?:gesamt|totale|promedio|итого|合計|合计):?$"
    r"|(?:exported|generated|created|printed) (?:on|at|by) |(?:source|notes?):|[#*©] ",
    re.IGNORECASE,
)
_JUDGE_FIELDS = ("component", "model", "requested_model", "model_key")
_HUGE_SCORES_NAMED = 5
_DECISION_FIELDS = frozenset(("component", "model", "verdict", "truth"))


def read_table(
    header: Header, records: Iterable[Cells | Rejected], overrides: Mapping[str, str]
) -> Iterator[Row | Rejected | Note]:
    records = iter(records)
    sample = _sample(records)
    units = sample.pop(0) if sample and _holds_units(sample[0]) else None
    rows = (record.cells for record in sample if isinstance(record, Cells))
    shown = list(islice((cells for cells in rows if _is_data(header.cells, cells)), _ROWS_TO_NAME_COLUMNS))
    columns = name_columns(header.cells, overrides, shown)
    yield from columns.notes
    if units:
        yield Note("the row under the header was taken as units and left out", units.line)
    spelling = Spelling(
        header.separator,
        decimal_mark(_cells_of(NUMBER_FIELDS, sample, columns.fields)),
        is_day_first(_cells_of({"time"}, sample, columns.fields)),
    )
    reader = _Reader(header.cells, columns, spelling, sample)
    if separating := reader.items and reader.items.separating:
        yield Note(f"rows that differ in {' or '.join(map(shorten, separating))} count as different items")
    if unexplained := reader.items and reader.items.unexplained:
        name = shorten(unexplained)
        yield Caveat(
            f"rows that differ in {name!r} were counted as repeated votes on one item. If that column "
            f"tells apart items, judges or criteria, say so; for items, use --column '{name}={VARIANT}'"
        )
    for record in chain(sample, records):
        if isinstance(record, Rejected):
            yield record
        elif _is_data(header.cells, record.cells):
            first = record.cells[0]
            is_total = first.lower().rstrip(":") in _TOTALS and any(record.cells[1:])
            if is_total and _is_summary(record.cells, columns, shown):
                yield Note(f"the row {first!r} was taken as a summary and left out", record.line)
            else:
                yield from reader.read(*record)


class _Reader:
    def __init__(
        self, headers: list[str], columns: Columns, spelling: Spelling, sample: list[Cells | Rejected]
    ) -> None:
        self._headers, self._columns = headers, columns
        self._readers = [
            (place, field, respeller(field, spelling), place in columns.apart)
            for place, field in enumerate(columns.fields)
            if field
        ]
        self._named = max(place for place, name in enumerate(headers, 1) if name)
        rows = [one.cells for one in sample if isinstance(one, Cells) and _is_data(headers, one.cells)]
        places = [
            (place, field)
            for place, field in enumerate(columns.fields)
            if field and place not in columns.apart
        ]
        gaps = set(filter(is_gap, set().union(*rows)))
        shared = [
            {field: row[place] for place, field in places if place < len(row) and row[place] not in gaps}
            for row in rows
        ]
        self.items = (
            None
            if columns.has_kind
            else Items(
                shared,
                from_question=columns.item_from_question,
                is_wide=bool(columns.panel),
                variants=columns.variants,
            )
        )
        judges = [row["component"] for row in shared if "component" in row]
        self._names_judges = columns.kind == "verdict" and len(judges) * 2 > len(rows)
        self._has_machines = not all(map(is_person, set(judges)))
        self._has_phrases = sum(" " in row[0] for row in rows) * 2 > len(rows)
        self._scores = [place for place, field in enumerate(columns.fields) if field == "score"]
        self._largest = {place: _largest_score(rows, place) for place in self._scores}
        self._judges: dict[str, tuple[bool, bool]] = {}
        self._rows = self._huge = 0

    def read(self, line: int, cells: list[str]) -> Iterator[Row | Rejected | Note]:
        if len(cells) < self._named or any(cells[len(self._headers) :]):
            yield Rejected(line, None, f"the row has {len(cells)} cells, but the header has {self._named}")
            return
        columns, width = self._columns, len(cells)
        fields: dict[str, Any] = {"kind": columns.kind}
        apart: dict[int, Any] = {}
        try:
            for place, field, respell, is_apart in self._readers:
                if place < width and (cell := cells[place]):
                    value = respell(cell) if respell else cell
                    if is_apart:
                        apart[place] = value
                    else:
                        fields[field] = value
        except ValueError as error:
            yield Rejected(line, field, str(error))
            return
        if not self.items:
            yield Row(line, fields)
        elif self._is_footer(cells):
            yield Rejected(line, None, "the row holds no verdict or label, and looks like a footer")
        elif self._names_judges and not any(map(fields.get, _JUDGE_FIELDS)):
            yield Rejected(line, "component", "the row names no judge, though the others do")
        else:
            self._rows += 1
            self.items.name(fields)
            if columns.apart and not (fields.get("item") or fields.get("trace")):
                fields["item"] = f"row {self._rows}"
            if self._scores:
                yield from self._huge_scores(line, fields, apart)
            yield from self._events(line, fields, apart)

    def _events(self, line: int, fields: dict[str, Any], apart: dict[int, Any]) -> Iterator[Row | Note]:
        columns = self._columns
        if columns.people:
            labels = list(columns.people.labels(fields, apart))
            if columns.kind == LABELS:
                yield from (Row(line, fields | label) for label in labels)
                return
            # People's labels come first, so that a column that settles the truth has the last word.
            yield from ((Row if columns.kind == "label" else OwnLabel)(line, label) for label in labels)
        judge = fields.get("component")
        if judge and columns.kind == "verdict" and not any(map(fields.get, _JUDGE_FIELDS[1:])):
            if judge not in self._judges:
                self._judges[judge] = is_model(judge), self._has_machines and is_person(judge)
                if self._judges[judge][1] and not columns.panel:
                    yield Note(f"the rows of {shorten(judge)!r} were taken as a person's labels", line)
            runs_on_itself, is_labeller = self._judges[judge]
            if is_labeller and not columns.panel:
                yield from filter(None, [as_label(line, fields)])
                return
            if runs_on_itself:
                fields["model"] = judge
        yield from columns.panel.spread(line, fields, apart) if columns.panel else (Row(line, fields),)

    def _is_footer(self, cells: list[str]) -> bool:
        """An item that no judge answered also has only its first cell, but is named like the others."""
        if any(cells[1:]) or self._columns.fields[0] in (*JUDGMENTS, "truth") or 0 in self._columns.apart:
            return False
        is_called_so = _FOOTER.match(cells[0]) or cells[0].lower().rstrip(":") in _TOTALS
        return bool(is_called_so) or (" " in cells[0] and not self._has_phrases)

    def _huge_scores(self, line: int, fields: dict[str, Any], apart: dict[int, Any]) -> Iterator[Note]:
        for place in self._scores:
            score = apart.get(place) if place in self._columns.apart else fields.get("score")
            if score and self._huge < _HUGE_SCORES_NAMED and _size(score) > self._largest[place]:
                self._huge += 1
                yield Caveat(
                    f"the score {shorten(score)} in the column {shorten(self._headers[place])!r} is far beyond "
                    "the others, and distorts every figure that it enters; mend or empty the cell",
                    line,
                )


def _size(score: str) -> float:
    try:
        return abs(float(score.replace(",", ".")))
    except ValueError:
        return 0


def _largest_score(rows: list[list[str]], place: int) -> float:
    """Past a hundred times the upper quartile, a score is on no scale that the others are on."""
    sizes = sorted(size for row in rows if place < len(row) and (size := _size(row[place])) > 0)
    return 100 * max(1, sizes[(len(sizes) - 1) * 3 // 4]) if sizes else math.inf


def _holds_units(record: Cells | Rejected) -> bool:
    filled = list(filter(None, record.cells)) if isinstance(record, Cells) else []
    return bool(filled) and all(map(_UNIT.fullmatch, filled))


def _is_data(header: list[str], cells: list[str]) -> bool:
    return not (_NO_DATA.fullmatch("".join(cells)) or _repeats(header, cells))


def _is_summary(cells: list[str], columns: Columns, shown: list[list[str]]) -> bool:
    """Under judges' columns, a summary holds counts or averages that are no item's answers."""
    if not columns.panel:
        return _decides_nothing(cells, columns.fields)
    own = {cells[place] for place in columns.panel.places if place < len(cells)} - {""}
    usual = {cell for row in shown if row[0] != cells[0] for cell in row[1:]}
    return not own or (not own <= usual and all(cell[0].isdigit() for cell in own))


def _sample(records: Iterator[Cells | Rejected]) -> list[Cells | Rejected]:
    sample, size = [], 0
    for record in records:
        sample.append(record)
        size += sum(map(len, record.cells)) + len(record.cells) if isinstance(record, Cells) else 0
        if len(sample) == _SAMPLE_ROWS or size > _SAMPLE_CHARS:
            break
    return sample


def _cells_of(wanted: Container[str], sample: list[Cells | Rejected], fields: list[str | None]) -> set[str]:
    places = [place for place, field in enumerate(fields) if field and field in wanted]
    rows = (record.cells for record in sample if isinstance(record, Cells))
    return {cells[place] for cells in rows for place in places if place < len(cells)}


def _decides_nothing(cells: list[str], fields: list[str | None]) -> bool:
    """Tells a row of totals from an item that is called `sum`."""
    own = [cell for field, cell in zip(fields[1:], cells[1:], strict=False) if field in _DECISION_FIELDS]
    return bool(own) and not any(own)


def _repeats(header: list[str], cells: list[str]) -> bool:
    """Files that were joined repeat their header, perhaps after a byte-order mark."""
    return cells[0].strip('\ufeff"') == header[0] and cells[1:] == header[1:]
