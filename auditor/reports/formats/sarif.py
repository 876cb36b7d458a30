"""SARIF 2.1.0, for code scanning."""

from pathlib import PurePath
from urllib.parse import quote

from auditor.core.results.findings import Finding
from auditor.core.results.models import Place
from auditor.core.results.report import AuditReport, ReportRecord
from auditor.core.rules.registry import RULES
from auditor.reports.formats.json import to_json
from auditor.reports.reference import rule_markdown
from auditor.reports.sections.coverage import coverage_lines
from auditor.reports.summary import SIMULATED, live_findings, verdict_sentence

_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}


# SARIF's own schema says what these hold, and the tests check them against it.
Node = dict[str, object]


def _message(text: str) -> Node:
    """In a message, brackets make links and braces make placeholders."""
    for mark, plain in (("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")):
        text = text.replace(mark, plain)
    return {"text": text}


def _location(place: Place) -> Node:
    path = PurePath(place["file"])
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix())
    return {
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": max(place["line"], 1)}}
    }


def _place(finding: Finding, record: ReportRecord) -> Place:
    """GitHub rejects the whole upload for one result without a file."""
    files = [*record.get("files", ()), *record.get("config_files", ()), "auditor.yaml"]
    known = finding["evidence"].get("location") or record.get("places", {}).get(finding["id"])
    return known or {"file": files[0], "line": 1}


def _result(finding: Finding, place: Place) -> Node:
    evidence = finding["evidence"]
    steps = {
        (step["file"], step["line"]): step
        for path in evidence.get("paths", ())
        for step in reversed(path["steps"])
        if "file" in step
    }
    logical: Node = {"logicalLocations": [{"name": finding["point"]}]}
    return {
        "ruleId": finding["rule"],
        "ruleIndex": list(RULES).index(finding["rule"]),
        "level": _LEVELS[finding["severity"]],
        "message": _message(f"{finding['summary']} {finding['remedy']}"),
        "locations": [_location(place) | logical],
        "relatedLocations": [
            {"id": number, "message": _message(f"{step['kind']} {step['name']}"), **_location(step)}
            for number, step in enumerate(steps.values())
        ],
        "partialFingerprints": {"findingId/v1": finding["id"]},
        "properties": {"severity": finding["severity"], "point": finding["point"]},
    }


def to_sarif(report: AuditReport) -> bytes:
    rules = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.title},
            "fullDescription": {"text": rule.fires_when},
            "help": {"text": f"{rule.why} {rule.remedy}", "markdown": rule_markdown(rule)},
            "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        }
        for rule in RULES.values()
    ]
    gaps = [
        f"{gap['rule']} was not assessed at {gap['point']}: {gap['reason']}."
        for gap in report["not_assessed"]
    ]
    simulated = [SIMULATED] * report["report"]["simulated"]
    read = [f"Read at {point}: {text}" for point, text in coverage_lines(report["points"])]
    # GitHub ignores `suppressions`, so as results these would be open alerts.
    waived = [
        f"{one['rule']} is waived at {one['point']}: {one['waiver']['reason']}"
        for one in report["findings"]
        if one["waived"]
    ]
    texts = (*simulated, *report["warnings"], *waived, *gaps, *read, verdict_sentence(report))
    notes = [{"level": "note", "message": _message(text)} for text in texts]
    run = {
        "tool": {
            "driver": {
                "name": "Byzantine Auditor",
                "version": report["report"]["product_version"],
                "rules": rules,
            }
        },
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [_result(one, _place(one, report["report"])) for one in live_findings(report)],
    }
    return to_json(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    )
