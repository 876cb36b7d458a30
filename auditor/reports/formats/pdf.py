"""Typeset by Typst. The outline reaches the template as JSON, so no name is ever read as markup."""

from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import msgspec
import typst

from auditor import paths
from auditor.core.plain import text_width
from auditor.core.results.report import AuditReport
from auditor.reports.layout import Bars, Curve, Diagram, Heatmap, Table
from auditor.reports.outline import outline
from auditor.reports.seal import sealed
from auditor.reports.svg import to_svg

TEMPLATE = paths.TEMPLATES / "report" / "report.typ"
# In letters. Text wider than this wraps, and so claims no more of a table's width.
WIDEST_COLUMN = 56


def to_pdf(report: AuditReport) -> bytes:
    data = msgspec.json.encode(_plain(outline(report))).decode()
    pdf = typst.compile(str(TEMPLATE), font_paths=_fonts(), sys_inputs={"outline": data})
    # A comment here moves no object, so the file's offsets stay right.
    body, keyword, end = pdf.rpartition(b"startxref")
    return sealed(report, body + b"% ", b"\n" + keyword + end)


@cache
def _fonts() -> typst.Fonts:
    """Looking through the system's fonts takes longer than typesetting a short report."""
    return typst.Fonts()


def _plain(value: Any) -> Any:
    if isinstance(value, Heatmap | Curve | Diagram):
        return {"kind": value.kind, "title": value.title, "svg": to_svg(value)}
    if isinstance(value, Table):
        return {"kind": "table", "header": value.header, "body": _plain(value.body), "widths": _widths(value)}
    if isinstance(value, Bars):
        return {"kind": "bars", "bars": _plain(value.scaled)}
    if is_dataclass(value):
        own = {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
        return {"kind": getattr(value, "kind", None), **own}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _widths(table: Table) -> list[float]:
    """Shares of the page. Left to itself, Typst lets one long name squeeze out the other columns."""
    widths = [float(max(map(len, column.split()), default=0)) for column in table.columns]
    for row in table.body:
        for place, (cell, _) in enumerate(row):
            ornament = 3 * bool(cell.colour or cell.tone)
            widths[place] = max(
                widths[place], text_width(cell.text) + ornament, 0.85 * text_width(cell.detail)
            )
    # The root favours narrow columns, whose words cannot wrap.
    return [(min(width, WIDEST_COLUMN) + 3) ** 0.8 for width in widths]
