"""The public fields of each kind of event, and the check that each must pass."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from auditor import limits
from auditor.core.events import BAD_SCORES, KINDS
from auditor.readers import values
from auditor.readers.values import Check

RECEIVED = "auditor_received"
# What the auditor itself adds to an event. An export names these with a prefix, which no sender's field has.
ADDED = {
    f"auditor_{name}": name
    for name in (
        "received",
        "calls",
        "aside",
        "unread",
        "reading",
        "alias",
        "unsure",
        "bad_score",
        "outvoted",
        "advisory",
    )
}
EXPORTED = {name: exported for exported, name in ADDED.items()}
# A label's way to say "every point" even when the reader was given a default point.
ANY_POINT = "*"

# Kept as sent, since the sender looks them up again.
_IDS = (
    "id",
    "trace",
    "item",
    "parent",
    "case",
    "task",
    "prompt_hash",
    "input_hash",
    "args_hash",
    "result_hash",
)
_NAMES = (
    *("env", "point", "component", "model", "requested_model", "model_key", "experiment", "arm"),
    *("author_model", "by", "tool", "supervised_model", "grouped_by"),
)


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value) <= limits.MAX_NAME_CHARS and _name(value) == value


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**53


_name = values.composed(values.name)
# Senders used these names freely before they were fields, so a value that does not fit as it is stays in `attrs`.
FITS: dict[str, Callable[[Any], bool]] = {
    "criterion": _is_name,
    "order": lambda value: _is_name(value) and ">" in value[1:-1],
    "prompt_version": lambda value: _is_name(value) or _is_count(value),
    "input_tokens": _is_count,
    "output_tokens": _is_count,
    "cost_usd": lambda value: type(value) in (int, float) and 0 <= value < 2**53,
}
CHECKS: dict[str, Check] = {
    **dict.fromkeys(FITS, values.plain),
    **dict.fromkeys(_IDS, values.name),
    **dict.fromkeys(_NAMES, values.composed(values.name)),
    RECEIVED: values.time,
    "auditor_calls": values.whole_number(0, 2**31),
    **dict.fromkeys(("auditor_aside", "auditor_outvoted", "auditor_advisory"), values.boolean),
    **dict.fromkeys(("auditor_unread", "auditor_reading", "auditor_alias"), values.name),
    "auditor_unsure": values.text,
    "auditor_bad_score": values.one_of(*BAD_SCORES),
    "time": values.time,
    # The bounds are those of the database's columns. Attempts leave room to count on from the last.
    "seq": values.whole_number(-(2**63), 2**63 - 1),
    "attempt": values.whole_number(0, 1_000_000),
    "duration_ms": values.number,
    "text": values.text,
    "attrs": values.attrs,
    "verdict": values.composed(values.word),
    "truth": values.composed(values.word),
    "score": values.score,
    "scores": values.scores,
    "confidence": values.share,
    "defects": values.defects,
    "error": values.error,
    "sampling": values.one_of("random", "picked"),
    "withdrawn": values.boolean,
    "saw": values.field_names,
    "addressed": values.defects,
    "changed": values.paths,
    "args": values.plain,
    "result": values.plain,
    "action": values.one_of("renew", "intervene", "cancel", "escalate"),
    "trigger": values.one_of("lease", "budget"),
    "under_lease": values.boolean,
    "evidence": values.evidence,
    "expected": values.boolean,
    "found": values.boolean,
    "outcome": values.one_of("success", "failure", "exhausted", "abandoned", "finished"),
}
CHECKS_BY_KIND = {
    kind: {field: CHECKS[field] for field in (EXPORTED.get(name, name) for name in cls.__struct_fields__)}
    for kind, cls in KINDS.items()
}
FIELDS = frozenset(("kind", *CHECKS))

_OTHER_NAMES = {"judge": "component", "timestamp": "time", "ground_truth": "truth", "gold": "truth"}


def near_miss(unknown: str, known: list[str]) -> str | None:
    """The one of `known` that the sender probably meant."""
    spelled = unknown.strip().lower()[:40]
    for field in known:
        if field in (_OTHER_NAMES.get(spelled), spelled.removesuffix("_id")):
            return field
        if sorted(field) == sorted(spelled) and field[0] == spelled[0]:
            return field
    return next(iter(get_close_matches(spelled, known, n=1, cutoff=0.8)), None)
