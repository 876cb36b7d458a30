"""Decides which event field each column of a table holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from auditor.readers.fields import CHECKS_BY_KIND, FIELDS
from auditor.readers.records import ColumnsError, ColumnsNote, Note
from auditor.readers.text import shorten, storable

IGNORE, KEEP = "ignore", "keep"
# In a wide table: the column is one judge, and holds its verdicts or its scores.
VOTES, RATINGS = "votes", "ratings"
_REPEATABLE = (VOTES, RATINGS, KEEP, IGNORE)
_USUAL = ("item", "component", "model", "verdict", "score", "truth")
CHOICES = (*_USUAL, *_REPEATABLE, *sorted(FIELDS.difference(_USUAL)))
FLAG = "--column HEADER=FIELD"


def _key(header: str) -> str:
    """`Ground Truth`, `ground_truth` and `groundTruth` are one name."""
    return re.sub(r"[\W_]+", "", header.casefold()) or header.strip()


def _by_key(synonyms: dict[str, str]) -> dict[str, str]:
    return {_key(name): field for field, names in synonyms.items() for name in names.split()}


_EXACT = {_key(field): field for field in FIELDS}
_SYNONYMS = _by_key(
    {
        "item": "item_id sample_id example_id question_id instance_id case_id test_id problem_id qid",
        "trace": "trace_id",
        "component": "judge judge_id judge_name grader evaluator rater scorer reviewer examiner",
        "model": "judge_model grader_model evaluator_model model_name model_id",
        "verdict": "vote judgment judgement prediction predicted predicted_label pred decision judge_verdict "
        "judge_label",
        "truth": "gold gold_label gold_answer ground_truth ground_truth_label gt human human_label "
        "human_verdict true_label correct_answer",
        "score": "judge_score",
        "time": "timestamp created_at datetime",
        "point": "decision_point",
        "env": "environment",
        "author_model": "generator_model candidate_model",
        "by": "labeller labeler labelled_by labeled_by",
        "id": "event_id",
    }
)
# Taken only when no other column claims the field, the first listed first.
_LAST_RESORTS = {
    "item": ("task_id", "sample", "example", "instance", "test_case", "case", "question"),
    "verdict": ("grade", "passed", "pass", "result", "outcome"),
    "truth": ("expected", "expected_label", "expected_verdict"),
    "score": ("rating",),
    "component": ("annotator",),
    "text": ("explanation", "reasoning", "rationale", "reason"),
}
_AMBIGUOUS = {"label": ("verdict", "truth")}
_KNOWN = {
    *_EXACT,
    *_SYNONYMS,
    *_AMBIGUOUS,
    *(_key(name) for names in _LAST_RESORTS.values() for name in names),
}
_JUDGMENTS = {"verdict", "score", "scores", "defects"}


@dataclass(frozen=True)
class Columns:
    """`fields` has one entry a column: an event field, a name for `attrs`, or None to leave it out."""

    fields: list[str | None]
    kind: str
    notes: list[Note]


def count_recognised(headers: list[str], overrides: Mapping[str, str]) -> int:
    return len(set(map(_key, headers)) & (_KNOWN | set(map(_key, overrides))))


def name_columns(headers: list[str], overrides: Mapping[str, str]) -> Columns:
    found: dict[int, str] = {}
    try:
        return _name_columns(found, headers, overrides)
    except ColumnsError as error:
        error.columns = _pairs(found, headers)
        raise


def _pairs(found: dict[int, str], headers: list[str]) -> list[tuple[str, str]]:
    return [(storable(header), found.get(place, KEEP)) for place, header in enumerate(headers) if header]


def _name_columns(found: dict[int, str], headers: list[str], overrides: Mapping[str, str]) -> Columns:
    keys = [_key(header) for header in headers]
    chosen = {_key(header): _overriding_field(header, field) for header, field in overrides.items()}
    _claim(found, headers, chosen)
    has_kind = "kind" in found.values() or ("kind" in keys and "kind" not in chosen)
    own = FIELDS if has_kind else {*CHECKS_BY_KIND["verdict"], *CHECKS_BY_KIND["label"]}
    _claim(found, headers, {key: field for key, field in _EXACT.items() if field in own})
    _refuse_two_models(found, headers, chosen)
    _claim(found, headers, _SYNONYMS)
    if not has_kind and not {"item", "trace"} & set(found.values()) and "id" in keys and "id" not in chosen:
        # Every judge's row repeats the item's id, so it cannot be the event's.
        found[keys.index("id")] = "item"
    for field, names in _LAST_RESORTS.items():
        for name in names:
            _claim(found, headers, {_key(name): field})
    _settle_ambiguous(found, headers)

    fields = set(found.values())
    if not (has_kind or fields & _JUDGMENTS or "truth" in fields):
        raise ColumnsError(
            f"no column holds a verdict, score or truth among {shorten(', '.join(headers), 300)}; "
            f"name one with {FLAG}"
        )
    kind = "label" if "truth" in fields and not fields & _JUDGMENTS else "verdict"
    if kind == "label" and not has_kind and "by" not in fields:
        # Whoever gave a label is not one of the judges.
        found = {place: "by" if field == "component" else field for place, field in found.items()}
    described = _describe(found, headers, "events" if has_kind else f"{kind}s")
    notes: list[Note] = [ColumnsNote(described, columns=_pairs(found, headers))]
    notes += [
        Note(f"--column names {name!r}, which this table lacks")
        for name in overrides
        if _key(name) not in keys
    ]
    return Columns(_with_attrs(found, headers), kind, notes)


def _overriding_field(header: str, field: str) -> str:
    key = _key(field)
    if found := key if key in _REPEATABLE else _EXACT.get(key) or _SYNONYMS.get(key):
        return found
    raise ColumnsError(f"--column {header}={field} names no field; use one of {', '.join(CHOICES)}")


def _claim(found: dict[int, str], headers: list[str], fields_by_key: Mapping[str, str]) -> None:
    """Give free columns the fields that are still free."""
    taken = set(found.values())
    claimed: dict[str, str] = {}
    for place, header in enumerate(headers):
        field = fields_by_key.get(_key(header))
        if field is None or place in found or field in taken:
            continue
        if field in claimed and field not in _REPEATABLE:
            first, second = shorten(claimed[field]), shorten(header)
            fix = (
                "rename one"
                if _key(first) == _key(second)
                else f"choose with {FLAG}, as in --column '{first}={field}'"
            )
            raise ColumnsError(f"the columns {first!r} and {second!r} could both be the {field}; {fix}")
        found[place], claimed[field] = field, header


def _refuse_two_models(found: dict[int, str], headers: list[str], chosen: Mapping[str, str]) -> None:
    """Beside `judge_model`, a plain `model` is as likely to be the one that was judged."""
    keys = [_key(header) for header in headers]
    if "model" in keys and "model" not in chosen and found.get(keys.index("model")) == "model":
        for place, key in enumerate(keys):
            if place not in found and key.endswith("model") and _SYNONYMS.get(key) == "model":
                raise ColumnsError(
                    f"the columns 'model' and {shorten(headers[place])!r} could both be the judge's model; "
                    f"choose with {FLAG}, as in --column model=author_model"
                )


def _settle_ambiguous(found: dict[int, str], headers: list[str]) -> None:
    for place, header in enumerate(headers):
        free = [field for field in _AMBIGUOUS.get(_key(header), ()) if field not in found.values()]
        if place in found or not free:
            continue
        if len(free) > 1:
            choices = " or ".join(f"--column {shorten(header)}={field}" for field in free)
            raise ColumnsError(
                f"the column {shorten(header)!r} could be the {' or the '.join(free)}; "
                f"say which with {FLAG}: {choices}"
            )
        found[place] = free[0]


def _with_attrs(found: dict[int, str], headers: list[str]) -> list[str | None]:
    names: list[str | None] = []
    used = set(FIELDS)
    for place, header in enumerate(headers):
        if found.get(place, KEEP) != KEEP:
            names.append(None if found[place] == IGNORE else found[place])
        else:
            names.append(
                header if header and header not in used else f"{header} (column {place + 1})".strip()
            )
            used.add(header)
    return names


def _describe(found: dict[int, str], headers: list[str], what: str) -> str:
    read = [
        field if headers[place] == field else f"{shorten(headers[place])} as {field}"
        for place, field in sorted(found.items())
        if field not in (IGNORE, KEEP)
    ]
    others = {
        "kept in attrs": [
            header for place, header in enumerate(headers) if header and found.get(place, KEEP) == KEEP
        ],
        "ignored": [headers[place] for place, field in found.items() if field == IGNORE],
    }
    rest = "".join(f"; {fate}: {shorten(', '.join(names), 300)}" for fate, names in others.items() if names)
    return f"read as {what}, one a row, from the columns {', '.join(read)}{rest}. Change this with {FLAG}"
