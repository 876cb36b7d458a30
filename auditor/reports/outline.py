"""A report as chapters of sections, ready for any format to draw."""

import re
from dataclasses import dataclass, replace
from typing import Any

from auditor.core.plain import printable, shorten
from auditor.core.results.document import Point
from auditor.core.results.experiments import Experiment
from auditor.core.results.report import AuditReport
from auditor.reports.abridging import abridged, left_out, with_short_tables
from auditor.reports.chapters import appendices, changes, findings, summary
from auditor.reports.layout import Chapter, Chart, Section, Text
from auditor.reports.phrases import minute_text, span_text
from auditor.reports.sections import experiments
from auditor.reports.sections.topics import topics_of
from auditor.reports.summary import SIMULATED


@dataclass(frozen=True)
class Outline:
    name: str
    subject: str
    dateline: str
    # Shown on every page.
    caution: str
    sha256: str
    summary: Chapter
    record: Section
    chapters: list[Chapter]


def outline(report: AuditReport) -> Outline:
    report = _harmless(report)
    record = report["report"]
    shown = abridged(report)
    points = [_point(name, point) for name, point in shown["points"].items()]
    points += [_experiment(name, experiment) for name, experiment in shown["experiments"].items()]
    # A method is given once, at the end, and not again at each point.
    methods = {one.method: one.title for chapter in points for one in chapter.sections if one.method}
    chapters = [
        findings.standing(shown),
        findings.resolved(shown),
        changes.chapter(report),
        *(Chapter(one.title, list(map(_for_print, one.sections))) for one in points),
        appendices.waivers(report),
        appendices.not_assessed(report),
        appendices.methods(report, methods),
    ]
    covers = f" · Covers {span_text(record['range'])}" if record["range"] else ""
    return Outline(
        name=f"Audit report {record['number'] or ''}".strip(),
        subject=shorten(record["subject"], 120),
        dateline=f"As of {minute_text(report['as_of'])}{covers}",
        caution=SIMULATED * record["simulated"],
        sha256=report["sha256"],
        summary=summary.chapter(report, left_out(report, shown)),
        record=appendices.record(report),
        chapters=[with_short_tables(chapter) for chapter in chapters if chapter.sections],
    )


def _for_print(section: Section) -> Section:
    """In print every chart has its title above it, so a text that only says the same is left out."""
    titles = [Text(part.title) for part in section.parts if isinstance(part, Chart)]
    return replace(section, method="", parts=[part for part in section.parts if part not in titles])


def _point(name: str, point: Point) -> Chapter:
    sections = [section for topic in topics_of(point) for section in topic.sections(point)]
    nothing = Section("", "Nothing is declared here, and no decision lies in the time of this report.")
    return Chapter(f"Decision point: {shorten(name, 160)}", sections or [nothing])


def _experiment(name: str, experiment: Experiment) -> Chapter:
    mark = experiment.get("invalid")
    notice = [Section("", experiments.invalid_text(mark))] if mark else []
    title = f"Experiment: {shorten(name, 160)}{' (invalid)' if mark else ''}"
    return Chapter(title, [*notice, *experiments.sections(experiment)])


def _harmless(value: Any) -> Any:
    """Spells out the characters that would hide or reorder the text around them."""
    if isinstance(value, str):
        return re.sub(r"[^\n\t]+", lambda line: printable(line[0]), value.replace("\r\n", "\n"))
    if isinstance(value, dict):
        return {_harmless(key): _harmless(item) for key, item in value.items()}
    return [_harmless(item) for item in value] if isinstance(value, list) else value
