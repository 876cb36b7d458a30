"""The JSON Schema of our own format, for editors. `python -m auditor.readers.config.schema` prints it."""

import json
from collections.abc import Iterable
from typing import Any

from auditor.core.answers import PART_CHOICES, PART_KINDS
from auditor.core.config import COMBINES, LABEL_RULES
from auditor.core.events import JUDGE, ROLES
from auditor.core.rules.base import SEVERITIES, Rule
from auditor.core.rules.registry import RULES
from auditor.readers.config import answers, native

Schema = dict[str, Any]

_TEXT: Schema = {"type": ["string", "number", "boolean"], "pattern": r"\S"}
_COUNT: Schema = {"type": "integer", "minimum": 0}
_PATTERNS: Schema = {
    "description": "Each pattern, in which * is any text, with the name that it stands for.",
    "type": ["object", "null"],
    "propertyNames": {"pattern": r"\*"},
    "additionalProperties": _TEXT,
}
_DESCRIPTIONS = {
    "$schema": "Where an editor finds this schema.",
    "models": "Each key names a model, a pool of models, or another key.",
    "aliases": "The model behind each opaque name, such as a deployment.",
    "points": "The places where a model decides.",
    "waivers": "Findings that are accepted. They stay visible and fail no gate.",
    "rules": "Changes to the severity or thresholds of rules.",
    "fold": "Rules that give one name to the points or components whose names differ only by an id.",
    "model": "A model or a key.",
    "fallbacks": "What takes over when the model fails.",
    "components": "The parts that generate, judge, repair, supervise or extract here.",
    "guards": "What has the last word besides a model.",
    "pass": "The verdicts that pass.",
    "threshold": "The lowest score that passes.",
    "missing": "More verdicts or scores that mean that the judge gave no answer.",
    "combine": "How the judges' verdicts become one decision.",
    "labels": "An item's truth: its latest label, or the majority of each annotator's latest.",
    "false_accept_cost": "How many false rejects one false accept is worth.",
    "advisory": "The judge only watches. It is measured, but is no part of the decision.",
    "min_agents": "How many agents must agree on a fact.",
    "min_sessions": "In how many sessions a fact must appear.",
    "protected": "Patterns of the paths that a repair must not change.",
    "polling_tools": "Tools whose repeated calls are no loop.",
    "volatile_fields": "Fields that are ignored when calls are compared.",
    "expect_every": "How often events should arrive, such as 90s, 15m, 6h or 2d.",
    "role": "The part that it plays. An examiner is a judge.",
    "keys": "The lookup chain. The first key that is bound wins.",
    "answer": "Where a judge's output holds its verdict. In a list, every condition must hold.",
    "defects": "The part that lists the defects: a path, or a mapping such as {tag: feedback}.",
    "fail": "The values that fail.",
    "at_most": "The highest score that passes, where less is better.",
    "sees": "What a repairer is shown.",
    "max_attempts": "How often a repairer may try.",
    "timeout_s": "How many seconds a watchdog may take.",
    "under_lease": "Whether a watchdog runs under the lease that it supervises.",
    "on_failure": "What happens when a watchdog fails, for each trigger.",
    "lease": "The action when a lease has run out.",
    "budget": "The action when a budget is spent.",
    "rule": "The rule to waive.",
    "point": "The point to waive it at. Without it, every point.",
    "reason": "Why the finding is accepted.",
    "until": "The last day, in UTC, or an RFC 3339 time. Without it, for good.",
    "author": "Who accepted it.",
    "severity": "The severity of its findings.",
}


def json_schema() -> Schema:
    binding = _record(native.BINDING_KEYS, {"model": _pool(), "fallbacks": _some(_TEXT)}, required=["model"])
    sections = {
        "$schema": _TEXT,
        "models": _table({"anyOf": [_pool(), binding]}),
        "aliases": _table(_TEXT),
        "points": _table(_point()),
        "fold": _record(native.FOLD_KEYS, dict.fromkeys(native.FOLD_KEYS, _PATTERNS)),
        "waivers": _some(_waiver()),
        "rules": _record(RULES, {rule.id: _rule(rule) for rule in RULES.values()}),
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Byzantine Auditor configuration",
        **_record(native.TOP_KEYS, sections),
    }


def _record(keys: Iterable[str], shapes: dict[str, Schema], required: list[str] | None = None) -> Schema:
    """`keys` is the reader's own table, so a key that is added there without a shape here fails at once."""
    properties = {
        key: shapes[key]
        if "description" in shapes[key]
        else {"description": _DESCRIPTIONS[key], **shapes[key]}
        for key in keys
    }
    presence = {"type": "object", "required": required} if required else {"type": ["object", "null"]}
    return {**presence, "properties": properties, "additionalProperties": False}


def _table(value: Schema) -> Schema:
    return {"type": ["object", "null"], "additionalProperties": value}


def _some(item: Schema) -> Schema:
    return {"anyOf": [{"type": ["array", "null"], "items": item}, item]}


def _pool() -> Schema:
    return {"anyOf": [{"type": "array", "items": _TEXT, "minItems": 1}, _TEXT]}


def _point() -> Schema:
    shapes = {
        "components": _table(_component()),
        "guards": _some({"enum": list(native.GUARDS)}),
        "threshold": {"type": "number"},
        "combine": {"enum": list(COMBINES)},
        "labels": {"enum": list(LABEL_RULES)},
        "false_accept_cost": {"type": "number", "exclusiveMinimum": 0},
        "expect_every": {"type": ["string", "integer"], "pattern": r"^\s*\d", "minimum": 0},
        **dict.fromkeys(("min_agents", "min_sessions"), _COUNT),
        **dict.fromkeys(("pass", "missing", "protected", "polling_tools", "volatile_fields"), _some(_TEXT)),
    }
    return _record(native.POINT_KEYS, shapes)


def _component() -> Schema:
    shapes = {
        "role": {"enum": [*ROLES, native.EXAMINER]},
        "model": _TEXT,
        "keys": _some(_TEXT),
        "answer": _answer(),
        "sees": _some(_TEXT),
        "max_attempts": _COUNT,
        "timeout_s": {"type": "number"},
        **{key: {"type": "boolean"} for key in ("under_lease", "advisory")},
        "on_failure": _record(
            native.TRIGGERS, {key: {"enum": list(native.ACTIONS)} for key in native.TRIGGERS}
        ),
    }
    owners = {key: role for role, keys in native.ROLE_KEYS.items() for key in keys}
    return {
        **_record((*native.COMPONENT_KEYS, *owners), shapes, required=["role"]),
        "not": {"required": ["model", "keys"]},
        "dependencies": {
            key: {"properties": {"role": {"enum": [role, native.EXAMINER] if role == JUDGE else [role]}}}
            for key, role in owners.items()
        },
    }


def _answer() -> Schema:
    parts: dict[str, Schema] = {
        kind: {"description": meaning, **({"enum": [*PART_CHOICES[kind]]} if kind in PART_CHOICES else _TEXT)}
        for kind, meaning in PART_KINDS.items()
    }
    defects = {**_record(answers.DEFECT_KINDS, parts), "minProperties": 1, "maxProperties": 1}
    shapes = {
        **parts,
        **dict.fromkeys(answers.WORD_KEYS, _pool()),
        **{key: {"type": "number"} for key in answers.NUMBER_KEYS},
        "defects": {"anyOf": [_TEXT, defects]},
    }
    condition = {
        **_record(answers.ANSWER_KEYS, shapes),
        "type": "object",
        "oneOf": [{"required": [kind]} for kind in PART_KINDS],
        "not": {
            "anyOf": [
                {"required": [word, limit]} for word in answers.WORD_KEYS for limit in answers.NUMBER_KEYS
            ]
        },
    }
    several = {"type": "array", "items": condition, "minItems": 1, "maxItems": answers.MOST_CONDITIONS}
    return {"anyOf": [condition, several, {"type": "null"}]}


def _waiver() -> Schema:
    shapes: dict[str, Schema] = {
        "rule": {"enum": list(RULES)},
        "until": {"type": "string", "pattern": r"^\d{4}-\d\d-\d\d"},
        "components": {"description": "It covers only findings among these components.", **_some(_TEXT)},
        "models": {"description": "It covers only findings among these models.", **_some(_TEXT)},
        **dict.fromkeys(("point", "reason", "author"), _TEXT),
    }
    return _record(native.WAIVER_KEYS, shapes, required=["rule", "reason"])


def _rule(rule: Rule[Any]) -> Schema:
    severity: Schema = {"enum": list(SEVERITIES), "default": rule.severity}
    shapes: dict[str, Schema] = {"severity": severity}
    shapes |= {
        name: {
            "description": f"A threshold of {rule.id}.",
            "type": "number",
            "default": default,
            "minimum": 0,
            **({"maximum": 1} if native.is_share(default) else {}),
        }
        for name, default in rule.thresholds.items()
    }
    return {"description": f"{rule.title}. {rule.fires_when}", "anyOf": [severity, _record(shapes, shapes)]}


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
