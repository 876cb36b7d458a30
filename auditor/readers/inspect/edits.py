"""Parts what a scorer said from what a person made of it afterwards."""

from typing import NamedTuple

from auditor.readers.inspect.logs import Json, as_object, as_objects, as_text

_NO_GRADE = "Grade not found in model output"


class Score(NamedTuple):
    """`scorers` is None if a person added the score. `edit` is the last that set a value."""

    scorers: Json | None
    edit: Json | None


def split_score(score: Json) -> Score:
    history = as_objects(score.get("history"))
    # The first edit of a score puts the original before it.
    has_original = len(history) > 1 and not history[0].get("provenance")
    original = history[0] if has_original else None if history else score
    edits = history[1:] if has_original else history
    # Older logs count a reply with no grade as incorrect.
    if original and as_text(original.get("explanation")).startswith(_NO_GRADE):
        original = original | {"value": None}
    return Score(original, next((one for one in edits[::-1] if one.get("value") != "UNCHANGED"), None))


def editor(edit: Json) -> Json:
    provenance = as_object(edit.get("provenance"))
    return {
        "by": as_text(provenance.get("author")) or "editor",
        "text": as_text(provenance.get("reason")),
    } | ({"time": provenance["timestamp"]} if provenance.get("timestamp") else {})
