"""A report as chapters of sections, ready for any format to draw."""

from dataclasses import dataclass

from auditor.core.estimates import Block
from auditor.core.rules.registry import RULES
from auditor.reports.layout import Cell, Section, Table, Text
from auditor.reports.sections.topics import topics_of
from auditor.reports.summary import verdict_sentence


@dataclass(frozen=True)
class Chapter:
    title: str
    sections: list[Section]


def outline(report: Block) -> list[Chapter]:
    summary = Section("", verdict_sentence(report), [Text(warning, "gap") for warning in report["warnings"]])
    findings = [
        Section(
            f"{RULES[one['rule']].title}, at {one['point']}",
            "",
            [
                Table(("Severity", "Rule"), [[Cell(one["severity"], tone=one["severity"]), one["rule"]]]),
                Text(one["summary"]),
                Text(one["remedy"]),
            ],
        )
        for one in report["findings"]
    ]
    points = [
        Chapter(name, [section for topic in topics_of(point) for section in topic.sections(point[topic.id])])
        for name, point in report["points"].items()
    ]
    gaps = Table(
        ("Point", "Rule", "Why"),
        [[gap["point"], gap["rule"], gap["reason"]] for gap in report["not_assessed"]],
    )
    return [
        Chapter("Summary", [summary]),
        Chapter("Findings", findings),
        *points,
        Chapter("Not assessed", [Section("", "", [gaps])]),
    ]
