"""The first page, for a reader who reads nothing else."""

from collections.abc import Iterator
from itertools import islice

from auditor import limits
from auditor.core.plain import shorten
from auditor.core.prose import counted
from auditor.core.results.findings import Finding
from auditor.core.results.report import AuditReport
from auditor.reports.chapters.changes import change_sentence
from auditor.reports.layout import (
    Blanks,
    Cell,
    Chapter,
    Fact,
    Facts,
    Figure,
    Figures,
    Part,
    Row,
    Section,
    Table,
    Text,
)
from auditor.reports.phrases import rule_title
from auditor.reports.sections.cost import overall
from auditor.reports.sections.coverage import read_sentence
from auditor.reports.sections.topics import topics_of
from auditor.reports.summary import checks_made, live_findings, verdict_sentence

# What fits on one page.
MOST_FINDINGS, MOST_MEASURES, NAME_WIDTH = 4, 3, 44

_SIGN_OFF = Section(
    "Sign-off",
    "",
    [
        Text("I have read this report, including its waivers and what it could not assess.", "note"),
        Blanks(("Reviewer", "Role", "Date", "Signature")),
    ],
)


def chapter(report: AuditReport, left_out: str = "") -> Chapter:
    live = live_findings(report)
    counts = {
        "Open findings": len(live),
        "Waived": len(report["findings"]) - len(live),
        # Only a project remembers what has resolved.
        **({"Resolved": len(report["resolved"])} if report["report"]["number"] else {}),
        "Checks made": sum(len(point["assessed"]) for point in report["points"].values()),
        "Not assessed": len(report["not_assessed"]),
    }
    figures = Figures([Figure(label, f"{count:,}") for label, count in counts.items()])
    sections = [Section("", verdict_sentence(report), [figures]), *_worst(live), *_measured(report)]
    return Chapter("Summary", [*sections, _limits(report, left_out), _SIGN_OFF])


def _worst(live: list[Finding]) -> Iterator[Section]:
    rows: list[Row] = [
        [
            Cell(finding["severity"], tone=finding["severity"]),
            shorten(finding["point"], NAME_WIDTH),
            Cell(rule_title(finding["rule"]), shorten(finding["summary"], 260)),
        ]
        for finding in live[:MOST_FINDINGS]
    ]
    parts: list[Part] = [Table(("Severity", "Where", "What is wrong"), rows)]
    if rest := len(live) - len(rows):
        which = "each" if len(live) <= limits.REPORT_ROWS else f"the worst {limits.REPORT_ROWS:,}"
        parts.append(
            Text(f"And {rest:,} more. The findings chapter says what to change for {which}.", "note")
        )
    if rows:
        yield Section("What matters most", "", parts)


def _measured(report: AuditReport) -> Iterator[Section]:
    """The opening sentence of each topic that has a headline figure, from the worst point down."""
    names = dict.fromkeys([*(finding["point"] for finding in live_findings(report)), *report["points"]])
    points = {name: report["points"][name] for name in names if name in report["points"]}
    facts = [
        Fact(shorten(name, NAME_WIDTH), shorten(section.lead, 200))
        for name, point in points.items()
        for topic in topics_of(point)
        if topic.id != "cost" and list(topic.headline(point))
        for section in islice(topic.sections(point), 1)
    ]
    if cost := overall(points.values()):
        facts.insert(min(len(facts), MOST_MEASURES - 1), Fact("Cost", cost))
    parts: list[Part] = [Facts(facts[:MOST_MEASURES])]
    if len(facts) > MOST_MEASURES:
        parts.append(Text(f"And {len(facts) - MOST_MEASURES:,} more, in the points' chapters.", "note"))
    if facts:
        yield Section("What was measured", "", parts)


def _limits(report: AuditReport, left_out: str) -> Section:
    gaps, warnings = len(report["not_assessed"]), len(report["warnings"])
    any_made = any(map(checks_made, report["points"].values()))
    sentences = [
        read_sentence(report["points"].values()),
        f"{counted(gaps, 'check')} could not be made, which is not a pass."
        if gaps
        else "Every check that applies could be made."
        if any_made
        else "No check was made, which is not a pass.",
        f"There {'is' if warnings == 1 else 'are'} {counted(warnings, 'warning')} about the input."
        * bool(warnings),
        "The audit sees only what was declared or recorded.",
        left_out,
        change_sentence(report),
    ]
    return Section("Before you sign", "", [Text(" ".join(filter(None, sentences)))])
