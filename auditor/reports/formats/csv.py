"""One flat table, with a row for each finding, gap, waiver and figure. No cell runs as a formula."""

from collections.abc import Iterator, Mapping
from typing import TypedDict

from auditor.core.results.findings import Finding
from auditor.core.results.report import AuditReport
from auditor.reports import spreadsheet
from auditor.reports.phrases import exposure_text
from auditor.reports.seal import sealed
from auditor.reports.sections.coverage import coverage_lines
from auditor.reports.summary import SIMULATED


class Row(TypedDict, total=False):
    """The keys are the columns, in order."""

    record: str
    point: str | None
    name: str
    severity: str
    state: str
    value: float | None
    low: float | None
    high: float | None
    n: int | None
    text: str | None
    remedy: str
    components: str
    models: str
    exposure: str
    events: str
    id: str | None


COLUMNS = tuple(Row.__annotations__)


def to_csv(report: AuditReport) -> bytes:
    rows = ([row.get(column, "") for column in COLUMNS] for row in _rows(report))
    table = spreadsheet.header(COLUMNS) + spreadsheet.lines(rows)
    before = COLUMNS.index("text")
    return sealed(report, f"{table}seal{',' * before}".encode(), b"," * (len(COLUMNS) - before - 1) + b"\r\n")


def _rows(report: AuditReport) -> Iterator[Row]:
    about = {"as_of": report["as_of"], "sha256": report["sha256"], **report["report"]}
    about.pop("places", None)
    for name, value in _leaves(about):
        yield {"record": "report", "name": name, "text": str(value)}
    for warning in [SIMULATED] * report["report"]["simulated"] + report["warnings"]:
        yield {"record": "warning", "text": warning}
    yield from map(_finding, report["findings"] + report["resolved"])
    for gap in report["not_assessed"]:
        yield {"record": "not_assessed", "point": gap["point"], "name": gap["rule"], "text": gap["reason"]}
    for point, text in coverage_lines(report["points"]):
        yield {"record": "coverage", "point": point, "text": text}
    for one in report["waivers"]:
        text = (
            f"{one['reason']} (by {one['author'] or 'an unnamed author'}, until {one['until'] or 'revoked'})"
        )
        about_it: Row = {"point": one["point"], "name": one["rule"], "id": one["finding"]}
        yield {"record": "waiver", **about_it, "state": one["status"], "text": text}
    for news in report["changes"]["findings"] if report["changes"] else ():
        about_it = {"point": news["point"], "name": news["rule"], "id": news["id"]}
        yield {"record": "change", **about_it, "severity": news["severity"], "text": news["change"]}
    for event, text in report["excerpts"].items():
        yield {"record": "excerpt", "id": event, "text": text}
    for name, blocks in report["points"].items():
        for row in _figures(blocks, ()):
            yield {**row, "point": name}
    yield from _figures(report["experiments"], ("experiments",))


def _finding(finding: Finding) -> Row:
    evidence = finding["evidence"]
    return {
        "record": "finding",
        "id": finding["id"],
        "point": finding["point"],
        "severity": finding["severity"],
        "remedy": finding["remedy"],
        "components": ", ".join(finding["components"]),
        "models": ", ".join(finding["models"]),
        "name": finding["rule"],
        "state": finding.get("state", "waived" if finding["waived"] else "open"),
        "text": finding["summary"],
        "exposure": exposure_text(evidence["exposure"]) if "exposure" in evidence else "",
        "events": ", ".join(evidence.get("events", ())),
    }


def _leaves(block: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in block.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif value not in (None, [], ""):
            yield prefix + key, ", ".join(map(str, value)) if isinstance(value, list) else value


def _figures(value: object, path: tuple[str, ...], in_list: bool = False) -> Iterator[Row]:
    """Every estimate wherever it lies, and the plain numbers that have a name of their own."""
    name = ".".join(path)
    if isinstance(value, dict) and "value" in value and not isinstance(value["value"], dict):
        interval: Row = {"low": value.get("low"), "high": value.get("high"), "n": value.get("n")}
        yield {
            "record": "estimate",
            "name": name,
            "value": value["value"],
            **interval,
            "text": value.get("reason"),
        }
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _figures(item, (*path, key), in_list)
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield from _figures(item, (*path, str(place)), in_list=True)
    elif isinstance(value, int | float) and not isinstance(value, bool) and not in_list:
        yield {"record": "number", "name": name, "value": value}
