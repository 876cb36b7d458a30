"""Pieces of a finding's evidence, in words."""

from auditor.core.prose import counted
from auditor.core.results.coverage import Window
from auditor.core.results.findings import Exposure, ModelPath
from auditor.core.results.models import Place
from auditor.core.results.report import EventSpan
from auditor.core.results.values import TimeRange
from auditor.core.rules.registry import RULES


def place_text(place: Place) -> str:
    return f"{place['file']}:{place['line']}"


def path_text(path: ModelPath, home: Place | None = None) -> str:
    """`examiner (line 12) → key role.fast (b.yaml:3) → gpt-4o`: the file of `home` goes without saying."""
    words, last = [], None
    for step in path["steps"]:
        name = step["name"] if step["kind"] in ("component", "model") else f"{step['kind']} {step['name']}"
        place = None
        if "file" in step:
            place = f"line {step['line']}" if home and step["file"] == home["file"] else place_text(step)
        words.append(f"{name} ({place})" if place and place != last else name)
        last = place
    return " → ".join(words)


def exposure_text(exposure: Exposure) -> str:
    return (
        f"{counted(exposure['decisions'], 'decision')} in {counted(exposure['trace_count'], 'trace')}, "
        f"from {minute_text(exposure['from'])} to {minute_text(exposure['to'])}"
    )


def minute_text(time: str) -> str:
    return f"{time[:10]} {time[11:16]} UTC"


def span_text(span: TimeRange | EventSpan | Window) -> str:
    """A stretch of time, of which either end may be open."""
    start, end = (time and minute_text(time) for time in (span["from"], span["to"]))
    if start and end:
        return f"{start} to {end}"
    return f"from {start}" if start else f"up to {end}"


def rule_title(rule: str) -> str:
    """A stored finding can outlive its rule."""
    return RULES[rule].title if rule in RULES else rule
