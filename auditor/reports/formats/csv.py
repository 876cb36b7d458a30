"""One flat table, with a row for each finding, gap, waiver and figure. No cell runs as a formula."""

from collections.abc import Iterator
from typing import Any

from auditor.core.estimates import Block
from auditor.core.results.findings import Finding
from auditor.core.results.report import AuditReport
from auditor.reports import spreadsheet
from auditor.reports.phrases import exposure_text
from auditor.reports.seal import sealed
from auditor.reports.sections.coverage import coverage_lines
from auditor.reports.summary import SIMULATED

COLUMNS = (
    *("record", "point", "name", "severity", "state", "value", "low", "high", "n"),
    *("text", "remedy", "components", "models", "exposure", "events", "id"),
)


def to_csv(report: AuditReport) -> bytes:
    rows = ([row.get(column, "") for column in COLUMNS] for row in _rows(report))
    table = spreadsheet.header(COLUMNS) + spreadsheet.lines(rows)
    before = COLUMNS.index("text")
    return sealed(report, f"{table}seal{',' * before}".encode(), b"," * (len(COLUMNS) - before - 1) + b"\r\n")


def _rows(report: AuditReport) -> Iterator[Block]:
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
        about_it = {"point": one["point"], "name": one["rule"], "id": one["finding"]}
        yield {"record": "waiver", **about_it, "state": one["status"], "text": text}
    for news in report["changes"]["findings"] if report["changes"] else ():
        about_it = {"point": news["point"], "name": news["rule"], "id": news["id"]}
        yield {"record": "change", **about_it, "severity": news["severity"], "text": news["change"]}
    for event, text in report["excerpts"].items():
        yield {"record": "excerpt", "id": event, "text": text}
    for name, blocks in report["points"].items():
        yield from ({"point": name, **row} for row in _figures(blocks, ()))
    yield from _figures(report["experiments"], ("experiments",))


def _finding(finding: Finding) -> Block:
    evidence = finding["evidence"]
    return {
        "record": "finding",
        **{key: finding[key] for key in ("point", "severity", "remedy", "id")},
        **{key: ", ".join(finding[key]) for key in ("components", "models")},
        "name": finding["rule"],
        "state": finding.get("state", "waived" if finding["waived"] else "open"),
        "text": finding["summary"],
        "exposure": exposure_text(evidence["exposure"]) if "exposure" in evidence else "",
        "events": ", ".join(evidence.get("events", ())),
    }


def _leaves(block: Block, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in block.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif value not in (None, [], ""):
            yield prefix + key, ", ".join(value) if isinstance(value, list) else value


def _figures(value: Any, path: tuple[str, ...], in_list: bool = False) -> Iterator[Block]:
    """Every estimate wherever it lies, and the plain numbers that have a name of their own."""
    name = ".".join(path)
    if isinstance(value, dict) and "value" in value and not isinstance(value["value"], dict):
        numbers = {key: value.get(key) for key in ("value", "low", "high", "n")}
        yield {"record": "estimate", "name": name, **numbers, "text": value.get("reason")}
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _figures(item, (*path, key), in_list)
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield from _figures(item, (*path, str(place)), in_list=True)
    elif isinstance(value, int | float) and not isinstance(value, bool) and not in_list:
        yield {"record": "number", "name": name, "value": value}
