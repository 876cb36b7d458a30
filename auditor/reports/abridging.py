"""Bounds what is typeset of a large report. Its counts, and the formats for programs, stay whole."""

from dataclasses import replace

from auditor import limits
from auditor.core.prose import listed
from auditor.core.results.report import AuditReport
from auditor.reports.layout import Chapter, Part, Table, Text


def abridged(report: AuditReport) -> AuditReport:
    """Findings come worst first, and the points and experiments that they name before the others."""
    worst = dict.fromkeys([*(finding["point"] for finding in report["findings"]), *report["points"]])
    places = {name: place for place, name in enumerate(worst)}
    all_points, all_experiments, most = report["points"], report["experiments"], limits.REPORT_CHAPTERS
    points = set(sorted(all_points, key=places.__getitem__)[:most])
    experiments = set(
        sorted(all_experiments, key=lambda name: places.get(all_experiments[name]["point"], 0))[:most]
    )
    return {
        **report,
        "points": {name: one for name, one in all_points.items() if name in points},
        "experiments": {name: one for name, one in all_experiments.items() if name in experiments},
        "findings": report["findings"][: limits.REPORT_ROWS],
        "resolved": report["resolved"][: limits.REPORT_ROWS],
    }


def _sizes(report: AuditReport) -> dict[str, int]:
    return {
        "decision points": len(report["points"]),
        "experiments": len(report["experiments"]),
        "findings": len(report["findings"]),
        "resolved findings": len(report["resolved"]),
    }


def left_out(report: AuditReport, shown: AuditReport) -> str:
    whole = _sizes(report)
    cuts = [
        f"{size:,} of the {whole[noun]:,} {noun}"
        for noun, size in _sizes(shown).items()
        if size < whole[noun]
    ]
    if not cuts:
        return ""
    return (
        f"This file describes only {listed(cuts)}, chosen by the worst findings. The counts above cover all "
        "of them, and so does the JSON report."
    )


def with_short_tables(chapter: Chapter) -> Chapter:
    sections = [
        replace(section, parts=[short for part in section.parts for short in _shortened(part)])
        for section in chapter.sections
    ]
    return replace(chapter, sections=sections)


def _shortened(part: Part) -> list[Part]:
    if not isinstance(part, Table) or len(part.rows) <= limits.REPORT_ROWS:
        return [part]
    rest = f"And {len(part.rows) - limits.REPORT_ROWS:,} more, which are in the JSON report."
    return [replace(part, rows=part.rows[: limits.REPORT_ROWS]), Text(rest, "note")]
