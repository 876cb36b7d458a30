"""What a reviewer needs in order to trust a report: its record, waivers, gaps and methods."""

from typing import Any

from auditor.core.plain import shorten
from auditor.core.prose import counted, listed
from auditor.core.results.report import AuditReport, ReportRecord
from auditor.core.rules.base import Rule
from auditor.core.rules.registry import RULES
from auditor.reports.layout import Cell, Chapter, Fact, Facts, Row, Section, Table, Text
from auditor.reports.phrases import minute_text, place_text, rule_title, span_text
from auditor.reports.sections.cells import sentence
from auditor.reports.summary import checks_made

_WAIVER_TONES = {"in force": "accent", "expired": "warn", "unused": "plain"}
_GENERAL = (
    "The audit calls no model. It reads the configuration and the recorded events, and takes both at their "
    "word. Estimates come with a 95% interval and their sample size n. Where there is too little data, it "
    "says so and gives no number. Exposure counts all recorded decisions, whatever the range. Times are in "
    "UTC, and an event without one is dated by its arrival."
)


def record(report: AuditReport) -> Section:
    about = report["report"]
    events, earlier = about["events"], about["supersedes"]
    scope = span_text(about["range"]) if about["range"] else "All events given"
    if not about["range"] and (days := about.get("window_days")):
        scope = f"The {counted(days, 'day')} up to each point's latest event"
    files = ", ".join(about.get("config_files", ()))
    then = about.get("config_versions_then", [])
    facts = {
        "Subject": ", ".join(about.get("files", ())) or about["subject"],
        "Made": minute_text(report["as_of"]) + (f" by {about['author']}" if about.get("author") else ""),
        "Decision points": f"Only {listed(about['points'], most=20)}" if about.get("points") else "All",
        "Range": scope,
        "Events measured": f"{events['count']:,}, {span_text(events)}"
        if events and events["count"]
        else "None",
        "Configuration": f"Version {about['config_version']}: {files}"
        if about["config_version"]
        else files or "None",
        "In force in the range": ", ".join(f"version {number}" for number in then[-20:]).capitalize()
        + f", and {len(then) - 20:,} earlier" * (len(then) > 20)
        if about["range"] and then != [about["config_version"]]
        else "",
        "Product": f"Byzantine Auditor {about['product_version']}. Rule versions are under Methods.",
        "Events' text": "Quoted on request" if about["quotes_events"] else "Not quoted",
        "Supersedes": earlier and f"Report {earlier['number']}, whose SHA-256 is {earlier['sha256']}",
    }
    items = [Fact(label, text) for label, text in facts.items() if text]
    items += [
        Fact("Content SHA-256", report["sha256"], "code"),
        Fact("To check this file", "Run `auditor verify FILE`.", "prose"),
    ]
    return Section("About this report", "", [Facts(items)])


def waivers(report: AuditReport) -> Chapter:
    rows: list[Row] = [
        [
            Cell(one["status"], tone=_WAIVER_TONES[one["status"]]),
            Cell(one["rule"], f"at {one['point'] or 'every point'}"),
            one["reason"],
            Cell(one["author"] or "not named", place_text(one) if "file" in one else ""),
            minute_text(one["until"]) if one["until"] else "no expiry",
        ]
        for one in report["waivers"]
    ]
    if not rows:
        return Chapter("Waivers", [Section("", "Nothing is waived.")])
    table = Table(("Status", "Rule", "Reason", "Author", "Until"), rows)
    return Chapter("Waivers", [Section("", "A waiver accepts a risk. It does not remove it.", [table])])


def not_assessed(report: AuditReport) -> Chapter:
    rows: list[Row] = [
        [
            shorten(gap["point"], 80),
            Cell(rule_title(gap["rule"]), gap["rule"]),
            sentence(gap["reason"].replace("`", "")),
        ]
        for gap in report["not_assessed"]
    ]
    sections = [Section("", "No check was left out for want of data.")]
    if not any(map(checks_made, report["points"].values())):
        sections = [Section("", "No check was made: nothing declared or recorded is what a rule looks at.")]
    if rows:
        lead = (
            f"{counted(len(rows), 'check')} could not be made. These risks are neither found nor ruled out."
        )
        sections = [Section("", lead, [Table(("Point", "Check", "Why not"), rows)])]
    if report["warnings"]:
        sections.append(
            Section("Warnings about the input", "", [Text(one, "gap") for one in report["warnings"]])
        )
    return Chapter("What could not be assessed", sections)


def methods(report: AuditReport, used: dict[str, str]) -> Chapter:
    """`used` gives the title of each method that a point's section named."""
    applied = {rule for point in report["points"].values() for rule in point["assessed"]}
    applied |= {one["rule"] for key in ("findings", "resolved", "not_assessed") for one in report[key]}
    rules = [_rule(rule, report["report"]) for rule in RULES.values() if rule.id in applied]
    statistics = [Facts([Fact(title, text) for text, title in used.items()])] if used else []
    sections = [Section("", "", [Text(_GENERAL), *statistics])]
    if rules:
        sections.append(Section("Rules that applied, and when each fires", "", [Facts(rules)]))
    return Chapter("Methods", sections)


def _rule(rule: Rule[Any], about: ReportRecord) -> Fact:
    thresholds = listed(
        f"`{name}` is {value:g}" for name, value in about["rule_thresholds"].get(rule.id, {}).items()
    )
    text = rule.fires_when + f" Here {thresholds}." * bool(thresholds)
    return Fact(rule.id, f"{text} Version {about['rule_versions'][rule.id]}.", "prose")
