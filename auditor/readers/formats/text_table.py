"""Tables as CSV, TSV or text with any other separator."""

from collections.abc import Iterator

from auditor.readers.formats import looks
from auditor.readers.records import Rejected
from auditor.readers.source import Record, Source, Start
from auditor.readers.table.columns import count_recognised
from auditor.readers.table.delimited import Cells, Header, find_header, find_unknown_header, read_cells
from auditor.readers.table.rows import read_table


def handles(start: Start) -> bool:
    return header_of(start) is not None


def read(source: Source) -> Iterator[Record]:
    return source.parse(read_table(*cells_of(source), source.columns), source.path.stem)


def header_of(start: Start) -> Header | None:
    head = start.text
    if looks.is_binary(head):
        return None
    header = find_header(head, lambda cells: count_recognised(cells, start.columns))
    # A title such as `Report: March` looks like YAML, and a YAML list such as `[item, score]` like a header.
    if header and looks.like_yaml(head) and looks.like_yaml(header.cells[0] + " "):
        return None
    return header or (
        None if looks.like_yaml(head) or head.lstrip().startswith("{") else find_unknown_header(head)
    )


def cells_of(source: Source) -> tuple[Header, Iterator[Cells | Rejected]]:
    """For a file in which `header_of` finds a header."""
    header = header_of(source.start)
    assert header
    return header, read_cells(source.window, header)
