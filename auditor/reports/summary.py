"""A result document in one sentence."""

from collections import Counter

from auditor.core.estimates import Block
from auditor.core.prose import counted, listed
from auditor.core.rules.base import SEVERITIES

SIMULATED = "Simulated data: no model was called, and the figures say nothing about the models named."
EMPTY_RANGE = "No event lies in the range, so nothing was measured."


def live_findings(document: Block) -> list[Block]:
    return [finding for finding in document["findings"] if not finding["waived"]]


def verdict_sentence(document: Block) -> str:
    sentence = _findings_sentence(document)
    # Alone, "no open findings" would read as a pass.
    return f"{EMPTY_RANGE} {sentence}" if EMPTY_RANGE in document["warnings"] else sentence


def _findings_sentence(document: Block) -> str:
    live, points = live_findings(document), counted(len(document["points"]), "decision point")
    if not document["points"]:
        return "There is nothing to audit: no events and no decision points."
    if not live:
        gaps = len(document["not_assessed"])
        return f"No open findings at {points}" + (
            f", but {counted(gaps, 'check')} could not be made." if gaps else "."
        )
    counts = Counter(finding["severity"] for finding in live)
    by_severity = listed(
        f"{counts[severity]} {severity}" for severity in reversed(SEVERITIES) if counts[severity]
    )
    affected = len({finding["point"] for finding in live})
    return f"{counted(len(live), 'open finding')} at {affected} of {points}: {by_severity}."
