"""For a terminal or a CI log."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator

from auditor.core.plain import printable
from auditor.core.prose import listed
from auditor.core.results.findings import Finding
from auditor.core.results.models import Place
from auditor.core.results.report import AuditReport
from auditor.reports.phrases import exposure_text, path_text, place_text
from auditor.reports.sections.cost import cost_lines
from auditor.reports.sections.coverage import coverage_lines
from auditor.reports.sections.experiments import outcomes
from auditor.reports.summary import SIMULATED, verdict_sentence

WIDTH = 110
PATHS_SHOWN = 6
_COLOURS = {"CRITICAL": "1;37;41", "HIGH": "1;31", "MEDIUM": "1;33", "LOW": "1;36", "WAIVED": "2"}


def _wrapped(text: str, indent: str = "  ", hang: int = 0) -> list[str]:
    wrapper = textwrap.TextWrapper(
        WIDTH, indent, indent + " " * hang, break_long_words=False, break_on_hyphens=False
    )
    return wrapper.wrap(printable(text))


def _finding(finding: Finding, places: dict[str, Place]) -> Iterator[str]:
    evidence = finding["evidence"]
    severity = "waived" if finding["waived"] else finding["severity"]
    place = evidence.get("location") or places.get(finding["id"])
    yield printable(
        f"{severity.upper()} {finding['rule']} at {finding['point']}  {place_text(place) if place else ''}".rstrip()
    )
    yield from _wrapped(finding["summary"])
    paths = evidence.get("paths", [])
    for path in paths[:PATHS_SHOWN]:
        yield from _wrapped(
            f"{'seen:    ' if path['source'] == 'events' else 'declared:'} {path_text(path, place)}",
            "    ",
            10,
        )
    if len(paths) > PATHS_SHOWN:
        yield f"    and {len(paths) - PATHS_SHOWN} more"
    if "guessed_roles" in evidence:
        yield from _wrapped(f"The roles of {listed(evidence['guessed_roles'])} are guessed from their names.")
    if "status" in evidence:
        yield f"  Status: {evidence['status']}."
    if "exposure" in evidence:
        yield f"  Exposure: {exposure_text(evidence['exposure'])}."
    if waiver := finding.get("waiver"):
        yield from _wrapped(
            f"Waived{' until ' + waiver['until'][:10] if waiver['until'] else ''}: {waiver['reason']}"
        )
    else:
        if (expired := finding.get("expired_waiver")) and expired["until"]:
            yield f"  Its waiver expired on {expired['until'][:10]}."
        yield from _wrapped(f"Fix: {finding['remedy']}", hang=5)
    yield ""


def _block(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield from (title, *(part for line in lines for part in _wrapped(line, hang=2)), "")


def _lines(report: AuditReport) -> Iterator[str]:
    if report["report"]["simulated"]:
        yield from (SIMULATED, "")
    for finding in report["findings"]:
        yield from _finding(finding, report["report"].get("places", {}))
    figures = [
        f"{one['point']}: {one['label']}: {one['text']} ({one['detail']})" for one in report["headlines"]
    ]
    figures += [
        f"{name}{' (invalid)' if 'invalid' in experiment else ''}: {outcome}"
        for name, experiment in report["experiments"].items()
        for outcome in outcomes(experiment)
    ]
    gaps = defaultdict(list)
    for gap in report["not_assessed"]:
        gaps[gap["point"], gap["reason"]].append(gap["rule"])
    resolved = [f"{one['rule']} at {one['point']}: {one['summary']}" for one in report["resolved"]]
    quoted = [f"{event}: {text}" for event, text in report["excerpts"].items()]
    yield from _block("Resolved", resolved)
    yield from _block("Excerpts", quoted)
    yield from _block("Read", [f"{point}: {text}" for point, text in coverage_lines(report["points"])])
    yield from _block("Measured", figures)
    yield from _block("Cost by component", list(cost_lines(report["points"])))
    yield from _block(
        "Not assessed", [f"{', '.join(rules)} at {point}: {why}" for (point, why), rules in gaps.items()]
    )
    yield from _block("Warnings", report["warnings"])
    yield printable(verdict_sentence(report))


def to_text(report: AuditReport) -> bytes:
    return "".join(f"{line}\n" for line in _lines(report)).encode()


def in_colour(text: bytes) -> bytes:
    def paint(match: re.Match[str]) -> str:
        return f"\x1b[{_COLOURS[match[1]]}m{match[1]}\x1b[0m \x1b[1m{match[2]}\x1b[0m"

    return re.sub(rf"^({'|'.join(_COLOURS)}) (\S+)", paint, text.decode(), flags=re.MULTILINE).encode()
