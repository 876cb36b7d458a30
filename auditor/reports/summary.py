"""A result document in one sentence."""

from collections import Counter

from auditor.core.coverage import missing_judge
from auditor.core.plain import shorten
from auditor.core.prose import counted, listed
from auditor.core.results.document import Point, ResultDocument
from auditor.core.results.findings import Finding
from auditor.core.rules.base import SEVERITIES

SIMULATED = "Simulated data: no model was called, and the figures say nothing about the models named."
EMPTY_RANGE = "No event lies in the range, so nothing was measured."


def live_findings(document: ResultDocument) -> list[Finding]:
    return [finding for finding in document["findings"] if not finding["waived"]]


def waived_findings(document: ResultDocument) -> list[Finding]:
    return [finding for finding in document["findings"] if finding["waived"]]


def checks_made(point: Point) -> set[str]:
    """That a model's name is known clears nothing."""
    return set(point["assessed"]) - {"unresolved-model"}


def verdict_sentence(document: ResultDocument) -> str:
    sentence = _findings_sentence(document)
    if waived := waived_findings(document):
        verb = "is" if len(waived) == 1 else "are"
        sentence += f" {counted(len(waived), 'finding')} {verb} waived: {_by_severity(waived)}."
    earlier = {
        name: len(past["found"])
        for name, point in document["points"].items()
        if "models" in point and (past := point["models"].get("earlier")) and past["found"]
    }
    if earlier:
        findings = counted(sum(earlier.values()), "other finding" if live_findings(document) else "finding")
        sentence += f" Earlier in this time, {findings} exposed decisions at {_named(list(earlier))}."
    # Alone, "no open findings" would read as a pass.
    return f"{EMPTY_RANGE} {sentence}" if EMPTY_RANGE in document["warnings"] else sentence


def _findings_sentence(document: ResultDocument) -> str:
    live, points = live_findings(document), counted(len(document["points"]), "decision point")
    if not document["points"]:
        return "Not assessed: there is no decision point, and no model call or verdict to audit."
    unjudged = [name for name, point in document["points"].items() if missing_judge(point)]
    if not live:
        return _quiet_sentence(document, unjudged)
    affected = len({finding["point"] for finding in live})
    found = f"{counted(len(live), 'open finding')} at {affected} of {points}: {_by_severity(live)}."
    return f"{found} No judge was found at {_named(unjudged)}." if unjudged else found


def _by_severity(findings: list[Finding]) -> str:
    counts = Counter(finding["severity"] for finding in findings)
    return listed(f"{counts[severity]} {severity}" for severity in reversed(SEVERITIES) if counts[severity])


def _named(points: list[str]) -> str:
    return listed((shorten(point, 40) for point in points), most=3)


def _quiet_sentence(document: ResultDocument, unjudged: list[str]) -> str:
    """ "No open findings" is said only of the points at which something was checked."""
    points = document["points"]
    unchecked = [name for name, point in points.items() if not checks_made(point) and name not in unjudged]
    reasons = [
        *[f"no judge was found at {_named(unjudged)}"] * bool(unjudged),
        *[f"no check could be made at {_named(unchecked)}"] * bool(unchecked),
    ]
    not_assessed = f"Not assessed: {', and '.join(reasons)}." if reasons else ""
    checked = points.keys() - {*unjudged, *unchecked}
    if not checked:
        return not_assessed
    gaps = sum(gap["point"] in checked for gap in document["not_assessed"])
    but = f", but {counted(gaps, 'check')} could not be made" if gaps else ""
    return f"No open findings at {counted(len(checked), 'decision point')}{but}. {not_assessed}".rstrip()
