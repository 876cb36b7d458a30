"""The formats of a report, one module each. A module is loaded only when its format is asked for."""

from importlib import import_module
from typing import NamedTuple

from auditor.core.results.report import AuditReport


class Format(NamedTuple):
    ending: str
    media_type: str


FORMATS = {
    "text": Format(".txt", "text/plain; charset=utf-8"),
    "json": Format(".json", "application/json"),
    "sarif": Format(".sarif", "application/sarif+json"),
    "html": Format(".html", "text/html; charset=utf-8"),
    "pdf": Format(".pdf", "application/pdf"),
    "csv": Format(".csv", "text/csv; charset=utf-8"),
}


def render(report: AuditReport, name: str) -> bytes:
    content: bytes = getattr(import_module(f"{__name__}.{name}"), f"to_{name}")(report)
    return content
