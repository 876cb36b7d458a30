"""What differs between a report and the one that it supersedes."""

from collections.abc import Iterator

from auditor.core.clock import parse_time
from auditor.core.results.findings import Finding
from auditor.core.results.report import AuditReport, Changes, FindingChange


def changes_since(previous: AuditReport, report: AuditReport) -> Changes:
    """`previous` may come from an earlier release, so only keys that every report has are read."""
    before, after = (
        {(figure["point"], figure["label"]): figure["text"] for figure in one["headlines"]}
        for one in (previous, report)
    )
    record = previous["report"]
    return {
        "since": {
            "as_of": previous["as_of"],
            "number": record["number"],
            "range": record["range"],
            "config_version": record["config_version"],
            "product_version": record["product_version"],
        },
        "findings": list(_findings(previous, report)),
        "figures": [
            {"point": key[0], "label": key[1], "before": before.get(key), "after": after.get(key)}
            for key in after | before
            if before.get(key) != after.get(key)
        ],
        "points_added": [name for name in report["points"] if name not in previous["points"]],
        "points_gone": [name for name in previous["points"] if name not in report["points"]],
    }


def _findings(previous: AuditReport, report: AuditReport) -> Iterator[FindingChange]:
    def entry(finding: Finding, change: str) -> FindingChange:
        return {
            "id": finding["id"],
            "rule": finding["rule"],
            "point": finding["point"],
            "severity": finding["severity"],
            "change": change,
        }

    earlier = {finding["id"]: finding for finding in previous["findings"]}
    known_resolved = {finding["id"]: finding.get("resolved_at") for finding in previous["resolved"]}
    for finding in report["findings"]:
        old = earlier.pop(finding["id"], None)
        if old is None:
            change = "reopened" if finding["id"] in known_resolved else "new"
            yield entry(finding, f"{change} and waived" if finding["waived"] else change)
            continue
        if old["severity"] != finding["severity"]:
            yield entry(finding, f"was {old['severity']}")
        if old["waived"] != finding["waived"]:
            yield entry(finding, "waived" if finding["waived"] else "no longer waived")
    for finding in report["resolved"]:
        if earlier.pop(finding["id"], None):
            yield entry(finding, "resolved")
        elif finding["id"] not in known_resolved and _is_later(finding["resolved_at"], previous["as_of"]):
            yield entry(finding, "opened and resolved")
    # Without a record that it was mended, all that is known is that this report does not show it.
    yield from (entry(finding, "not in this report") for finding in earlier.values())


def _is_later(time: str, than: str) -> bool:
    return parse_time(time) > parse_time(than)
