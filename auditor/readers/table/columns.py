"""Names a table's columns, by the user's choices and then by their claims, and says how it was read."""

from collections.abc import Mapping
from dataclasses import dataclass

from auditor.readers.fields import ADDED, FIELDS
from auditor.readers.records import Caveat, ColumnsError, ColumnsNote, ForeignTableError, Note
from auditor.readers.table.claims import claim, claim_by_content, claim_by_name, claim_item, claim_people
from auditor.readers.table.contents import Column, columns_of, is_number, is_prose
from auditor.readers.table.headers import (
    CRITERIA,
    DETAILS,
    EXACT,
    FLAG,
    IGNORE,
    JUDGED,
    KEEP,
    KNOWN,
    LABELS,
    RATINGS,
    SYNONYMS,
    SYSTEMS,
    TEXT_NAMES,
    TEXTS,
    VARIANT,
    VOTES,
    header_key,
)
from auditor.readers.table.judges import is_person, judge_model
from auditor.readers.table.labels import People
from auditor.readers.table.layout import JUDGES_DETAILS, JUDGMENTS, claim_judges, finish_wide
from auditor.readers.table.wide import Panel, judged_field
from auditor.readers.text import shorten, storable

_REPEATABLE = (*JUDGED, LABELS, VARIANT, KEEP, IGNORE)
_USUAL = ("item", "component", "model", "author_model", "verdict", "score", "truth")
CHOICES = (*_USUAL, *_REPEATABLE, *TEXTS, *sorted(FIELDS.difference(_USUAL, ADDED)))

_DETAIL_NAMES = {*DETAILS, *TEXT_NAMES}
_LAYOUTS = {
    CRITERIA: "one column a criterion",
    SYSTEMS: "one column a system that was judged",
    **dict.fromkeys((VOTES, RATINGS), "one item a row and one column a judge"),
}


@dataclass(frozen=True)
class Columns:
    """`fields` has one entry a column: an event field, a name for `attrs`, or None to leave it out."""

    fields: list[str | None]
    kind: str
    notes: list[Note]
    # The columns whose cells belong to one verdict or label of their row, and not to all of them.
    apart: set[int]
    panel: Panel | None
    people: People | None
    has_kind: bool
    item_from_question: bool
    variants: list[str]


def count_recognised(headers: list[str], overrides: Mapping[str, str]) -> float:
    """Models and `pass` fill cells too, so they count for less than any other known name."""
    keys = set(map(header_key, headers))
    known = keys & (KNOWN | set(map(header_key, overrides)))
    votes = known & {"pass", "passed"}
    first = [header for header in headers[:50] if header]
    # A line of a long cell may hold a known word too, but it does not look like a row of names.
    names = [header for header in first if not (is_prose(header) or is_number(header))]
    likeness = (1 + len(names)) / (1 + len(first))
    details = len(keys & _DETAIL_NAMES - known) + sum(map(is_person, names))
    if known != votes or details > 1:
        return (len(known) - len(votes) / 2) * likeness + (details * 0.6 * likeness if details > 1 else 0)
    return 0.5 * likeness if len({name for name in names if len(name) < 80 and judge_model(name)}) > 1 else 0


def name_columns(headers: list[str], overrides: Mapping[str, str], rows: list[list[str]]) -> Columns:
    """`rows` are the first of the table: only its cells tell a judge's column from any other."""
    found: dict[int, str] = {}
    try:
        return _name_columns(found, columns_of(headers, rows), overrides)
    except ColumnsError as error:
        error.columns = _pairs(found, headers)
        raise


def _pairs(found: dict[int, str], headers: list[str]) -> list[tuple[str, str]]:
    return [(storable(header), found.get(place, KEEP)) for place, header in enumerate(headers) if header]


def _name_columns(found: dict[int, str], columns: list[Column], overrides: Mapping[str, str]) -> Columns:
    headers = [column.header for column in columns]
    keys = [header_key(header) for header in headers]
    choices = {header_key(header): _overriding_field(header, field) for header, field in overrides.items()}
    claim(found, headers, choices, (*_REPEATABLE, *JUDGES_DETAILS))
    chosen = set(found)
    has_kind = "kind" in found.values() or ("kind" in keys and "kind" not in choices)
    notes: list[Note] = []
    unsure = None
    if not has_kind:
        notes += claim_by_content(found, columns)
        claim_people(found, columns)
        unsure = claim_judges(found, columns, notes)
    is_wide = any(field in JUDGED for field in found.values())
    if not is_wide:
        claim({}, headers, choices, _REPEATABLE)
    claim_by_name(found, columns, has_kind)
    details = finish_wide(found, columns, chosen) if is_wide else {}
    if not has_kind:
        claim_item(found, columns, is_wide)

    fields = set(found.values())
    has_verdicts = is_wide or bool(fields & JUDGMENTS)
    if not (has_kind or has_verdicts or fields & {"truth", LABELS}):
        raise ForeignTableError(
            f"no column holds a verdict, score or truth among {shorten(', '.join(headers), 300)}; "
            f"name one with {FLAG}, or each judge's own column with --column HEADER={VOTES}"
        )
    kind = "label" if fields & {"truth", LABELS} and not has_verdicts else "verdict"
    if kind == "label" and not has_kind and "by" not in fields:
        # Whoever gave a label is not one of the judges.
        found.update({place: "by" for place, field in found.items() if field == "component"})
    judged = {place: field for place, field in sorted(found.items()) if field in JUDGED}
    labels = {place: headers[place] for place, field in sorted(found.items()) if field == LABELS}
    panel = Panel(columns, judged, details, unsure) if judged else None
    if panel and not panel.shares_truth and "truth" in fields:
        notes.append(
            Caveat("the truth is about a whole row, so no single column's verdicts are set against it")
        )
    if panel and not fields & {"truth", LABELS}:
        notes += [
            Note(f"if the column {header!r} is the truth, use --column '{header}=truth'")
            for place, header in enumerate(headers)
            if place not in found and keys[place] in ("iscorrect", "ispass") and len(header) < 20
        ]
    if len(labels) > 1 and "truth" not in fields:
        notes.append(
            Note(
                "where people's labels differ, the most common is the truth, or else the last column's. "
                "With the point's `labels: majority`, a tie is no truth"
            )
        )
    notes += [
        Note(f"--column names {name!r}, which this table lacks")
        for name in overrides
        if header_key(name) not in keys
    ]
    described = _describe(found, headers, "events" if has_kind else f"{kind}s")
    names = _with_attrs(found, columns)
    return Columns(
        names,
        kind if has_kind or has_verdicts or "truth" in fields else LABELS,
        [ColumnsNote(described, columns=_pairs(found, headers)), *notes],
        {*labels, *(panel.places if panel else ())},
        panel,
        People(labels, panel.criteria if panel else set()) if labels else None,
        has_kind,
        not has_kind and _question_is_item(found, columns),
        [name for place, name in enumerate(names) if name and found.get(place) == VARIANT],
    )


def _question_is_item(found: dict[int, str], columns: list[Column]) -> bool:
    """A `prompt` column may also hold one template for every row, or the names of a few."""
    question = next((columns[place] for place, field in found.items() if field == "question"), None)
    if question is None or {"item", "trace"} & set(found.values()):
        return False
    if header_key(question.header) == "question" or len(question.counts) == question.counts.total():
        return True
    return len(question.counts) > 1 and (not question.has_classes or question.mostly(_is_phrase))


def _is_phrase(cell: str) -> bool:
    return " " in cell or not cell.isascii()


def _overriding_field(header: str, field: str) -> str:
    key = header_key(field)
    choices = {header_key(choice): choice for choice in CHOICES}
    if found := choices.get(key) or EXACT.get(key) or SYNONYMS.get(key):
        return found
    raise ColumnsError(f"--column {header}={field} names no field; use one of {', '.join(CHOICES)}")


def _with_attrs(found: dict[int, str], columns: list[Column]) -> list[str | None]:
    names: list[str | None] = []
    used = {*FIELDS, *TEXTS.keys() & found.values()}
    for place, column in enumerate(columns):
        field, header = found.get(place, KEEP), column.header
        if field in (KEEP, VARIANT):
            names.append(
                header if header and header not in used else f"{header} (column {place + 1})".strip()
            )
            used.add(header)
        elif field in JUDGED:
            names.append(judged_field(field, column))
        else:
            names.append({IGNORE: None, LABELS: "truth"}.get(field, field))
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
    layout = next((words for field, words in _LAYOUTS.items() if field in found.values()), "one a row")
    return f"read as {what}, {layout}, from the columns {', '.join(read)}{rest}. Change this with {FLAG}"
