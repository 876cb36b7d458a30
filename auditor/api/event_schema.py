"""The JSON Schema of an event in its plainest form. The parser also takes looser ones, such as `"0.5"`."""

from typing import Any

from auditor import limits
from auditor.core.events import BAD_SCORES
from auditor.readers.fields import CHECKS_BY_KIND, RECEIVED

Schema = dict[str, Any]

_NAME: Schema = {"type": "string", "maxLength": limits.MAX_NAME_CHARS}
_TEXT: Schema = {"type": "string"}
_NUMBER: Schema = {"type": "number"}
_COUNT: Schema = {"type": "integer", "minimum": 0}
_BOOLEAN: Schema = {"type": "boolean"}
_ANY: Schema = {"description": "Any JSON value."}
_WORD: Schema = {"type": ["string", "number", "boolean"]}
_TIME: Schema = {
    "description": "RFC 3339, or Unix time in s, ms or ns.",
    "anyOf": [{"type": "string", "format": "date-time"}, _NUMBER],
}


def _list(member: Schema) -> Schema:
    return {"type": "array", "items": member}


# Every other field is a name.
_SHAPES: dict[str, Schema] = {
    **dict.fromkeys(("time", RECEIVED), _TIME),
    **dict.fromkeys(("text", "error"), _TEXT),
    **dict.fromkeys(("verdict", "truth"), _WORD),
    **dict.fromkeys(("score", "duration_ms"), _NUMBER),
    **dict.fromkeys(("withdrawn", "under_lease", "expected", "found"), _BOOLEAN),
    **dict.fromkeys(("auditor_aside", "auditor_outvoted", "auditor_advisory"), _BOOLEAN),
    **dict.fromkeys(("defects", "addressed"), _list({"type": ["string", "object"]})),
    **dict.fromkeys(("args", "result"), _ANY),
    "seq": {"type": "integer", "format": "int64"},
    "attempt": {"type": "integer", "minimum": 0, "maximum": 1_000_000},
    "auditor_calls": {"type": "integer", "minimum": 0, "maximum": 2**31},
    "order": {**_NAME, "pattern": ".>.", "examples": ["B>A"]},
    "auditor_bad_score": {"enum": list(BAD_SCORES)},
    "prompt_version": {"type": ["string", "integer"]},
    **dict.fromkeys(("input_tokens", "output_tokens"), _COUNT),
    "cost_usd": {**_NUMBER, "minimum": 0},
    "attrs": {"type": "object"},
    "scores": {"type": "object", "additionalProperties": _NUMBER},
    "confidence": {**_NUMBER, "minimum": 0, "maximum": 1},
    "saw": _list(_NAME),
    "changed": _list(_TEXT),
    "evidence": _list({"type": "object", "properties": dict.fromkeys(("agent", "session", "model"), _NAME)}),
    "sampling": {"enum": ["random", "picked"]},
    "action": {"enum": ["renew", "intervene", "cancel", "escalate"]},
    "trigger": {"enum": ["lease", "budget"]},
    "outcome": {"enum": ["success", "failure", "exhausted", "abandoned", "finished"]},
}


def event_schema() -> Schema:
    kinds = [
        {
            "title": kind,
            "type": "object",
            "required": ["kind", "truth"] if kind == "label" else ["kind"],
            "properties": {"kind": {"const": kind}} | {name: _SHAPES.get(name, _NAME) for name in fields},
        }
        for kind, fields in CHECKS_BY_KIND.items()
    ]
    return {"description": "Unknown fields are kept in `attrs`.", "anyOf": kinds}
