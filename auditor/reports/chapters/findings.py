"""Each finding, with its remedy, exposure and evidence."""

from collections.abc import Iterator

from auditor.core.plain import shorten
from auditor.core.prose import listed
from auditor.core.results.findings import Evidence, Finding
from auditor.core.results.report import AuditReport
from auditor.core.rules.registry import RULES
from auditor.reports.layout import Cell, Chapter, Fact, Facts, Section
from auditor.reports.phrases import exposure_text, minute_text, path_text, place_text, rule_title
from auditor.reports.sections.cells import sentence

# The JSON report has them all.
PATHS_SHOWN, IDS_SHOWN = 6, 6


def standing(report: AuditReport) -> Chapter:
    sections = [_section(finding, report) for finding in report["findings"]]
    return Chapter("Findings", sections or [Section("", "No rule that could be assessed raised a finding.")])


def resolved(report: AuditReport) -> Chapter:
    return Chapter("Resolved findings", [_section(finding, report) for finding in report["resolved"]])


def _section(finding: Finding, report: AuditReport) -> Section:
    badge = Cell(finding["severity"], tone=finding["severity"])
    if finding.get("state") == "resolved":
        badge = Cell(f"resolved, was {badge.text}", tone="good")
    elif finding["waived"]:
        badge = Cell(f"waived, {badge.text}", tone="plain")
    rule = f"{finding['rule']}, version {finding['rule_version']} · finding {finding['id']}"
    facts = [
        *_advice(finding),
        *_evidence(finding["evidence"], report["excerpts"]),
        Fact("Rule", rule, "code"),
    ]
    title = f"{rule_title(finding['rule'])}, at {shorten(finding['point'], 80)}"
    return Section(title, finding["summary"], [Facts(facts)], badge=badge)


def _advice(finding: Finding) -> Iterator[Fact]:
    if finding["rule"] in RULES:
        yield Fact("Why it matters", RULES[finding["rule"]].why, "prose")
    yield Fact(
        "Remedy" if finding.get("state") == "resolved" else "What to change", finding["remedy"], "prose"
    )
    if status := " ".join(_status(finding)):
        yield Fact("Status", status)


def _status(finding: Finding) -> Iterator[str]:
    is_resolved = finding.get("state") == "resolved"
    if "opened_at" in finding:
        yield f"First raised {minute_text(finding['opened_at'])}."
    if "resolved_at" in finding:
        when = minute_text(finding["resolved_at"])
        yield f"Resolved {when}." if is_resolved else f"Resolved after the range ended, {when}."
    if is_resolved:
        return
    if finding.get("state") == "acknowledged":
        yield "Acknowledged."
    if finding.get("carried_over"):
        yield "It stands, though the events that this report measures do not show it by themselves."
    if "status" in finding["evidence"]:
        yield sentence(finding["evidence"]["status"])
    if waiver := finding.get("waiver"):
        by = f" by {waiver['author']}" if waiver["author"] else ""
        until = f" until {minute_text(waiver['until'])}" if waiver["until"] else " with no expiry"
        yield f"Waived{by}{until}: {waiver['reason']}"
    elif (expired := finding.get("expired_waiver")) and expired["until"]:
        yield f"Its waiver expired {minute_text(expired['until'])}."


def _evidence(evidence: Evidence, excerpts: dict[str, str]) -> Iterator[Fact]:
    if "exposure" in evidence:
        yield Fact("Exposure", f"{exposure_text(evidence['exposure'])}.")
    place = evidence.get("location")
    if place:
        yield Fact("Location", place_text(place), "code")
    for source, label in (("configuration", "Declared"), ("events", "Observed")):
        if paths := [
            path_text(path, place) for path in evidence.get("paths", ()) if path["source"] == source
        ]:
            yield Fact(label, _some(paths, PATHS_SHOWN), "code")
    if "guessed_roles" in evidence:
        yield Fact("Roles", f"Guessed from the names of {listed(evidence['guessed_roles'])}.")
    for label, names in (
        ("Example events", evidence.get("events")),
        ("Example traces", evidence.get("traces")),
    ):
        if names:
            yield Fact(label, ", ".join(names[:IDS_SHOWN]), "code")
    for event in evidence.get("events", ()):
        if event in excerpts:
            yield Fact(f"Text of {shorten(event, 40)}", excerpts[event], "quote")


def _some(lines: list[str], most: int) -> str:
    return "\n".join(lines[:most] + [f"and {len(lines) - most:,} more"] * (len(lines) > most))
