"""Short ways to make reports and to read what they show."""

import io
import json

from pypdf import PdfReader

from auditor.reports.snapshot import make_report
from auditor.reports.stored.archive import file_of, make, request_report
from auditor.reports.stored.scope import read_scope
from tests.support.inputs import audited, config, event


def report_of(events=(), *configs):
    return make_report(audited(events, *configs), "subject", config(*configs))


def stored_report(project, start=None, end=None, points=(), excerpts=False):
    scope = read_scope(project, points, start, end, excerpts=excerpts)
    report = request_report(project, scope, "test", by_worker=False)
    make(report)
    return json.loads(file_of(report, "json"))


def pdf_pages(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf), strict=True).pages]


def votes(items, judges=3, **fields):
    """Judges that all miss every fourth item."""
    return [
        event(
            "verdict",
            f"judge-{judge}",
            "gpt-4o",
            trace=f"i{item}",
            verdict=item % 4 > 0,
            truth=True,
            **fields,
        )
        for item in items
        for judge in range(judges)
    ]
