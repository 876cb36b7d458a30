"""What changed since the previous report."""

from collections import Counter
from collections.abc import Iterator

from auditor.core.plain import shorten
from auditor.core.prose import listed
from auditor.core.results.report import AuditReport, Changes, ReportRecord
from auditor.reports.layout import Cell, Chapter, Part, Row, Section, Table, Text
from auditor.reports.phrases import minute_text, rule_title, span_text


def change_sentence(report: AuditReport) -> str:
    changes = report["changes"]
    if changes is None:
        return "There is no earlier report to compare with." if report["report"]["number"] else ""
    since = f"report {changes['since']['number']} of {minute_text(changes['since']['as_of'])}"
    counts = Counter(
        "of another severity" if one["change"].startswith("was ") else one["change"]
        for one in changes["findings"]
    )
    if not counts:
        return f"No finding has changed since {since}."
    return f"Findings since {since}: {listed((f'{n:,} {change}' for change, n in counts.items()), most=9)}."


def chapter(report: AuditReport) -> Chapter:
    changes = report["changes"]
    if changes is None:
        return Chapter("What changed", [])
    findings: list[Row] = [
        [
            Cell(one["severity"], tone=one["severity"]),
            shorten(one["point"], 80),
            rule_title(one["rule"]),
            one["change"],
        ]
        for one in changes["findings"]
    ]
    parts: list[Part] = [Text(note, "note") for note in _circumstances(changes, report["report"])]
    if findings:
        parts.insert(0, Table(("Severity", "Point", "Finding", "Change"), findings))
    sections = [Section("", change_sentence(report), parts)]
    if figures := [
        [shorten(one["point"], 80), one["label"], one["before"] or "—", one["after"] or "—"]
        for one in changes["figures"]
    ]:
        caution = Text("A difference within a figure's interval may be chance.", "note")
        sections.append(
            Section("Figures", "", [Table(("Point", "Figure", "Then", "Now"), figures, 2), caution])
        )
    return Chapter("What changed", sections)


def _circumstances(changes: Changes, record: ReportRecord) -> Iterator[str]:
    since = changes["since"]
    if since["range"] != record["range"]:
        yield f"That report covered {span_text(since['range']) if since['range'] else 'no set range'}."
    versions = {
        "configuration": (since["config_version"], record["config_version"]),
        "product": (since["product_version"], record["product_version"]),
    }
    for name, (before, after) in versions.items():
        if before != after:
            yield f"The {name}'s version was {before or 'none'}, and is now {after}."
    if changes["points_added"]:
        yield f"New decision points: {listed(changes['points_added'], most=20)}."
    if changes["points_gone"]:
        yield f"No longer covered: {listed(changes['points_gone'], most=20)}."
