"""Decides which event field each column of a table holds."""

from collections.abc import Mapping
from dataclasses import dataclass

from auditor import limits
from auditor.readers.fields import CHECKS_BY_KIND, FIELDS
from auditor.readers.records import ColumnsError, ColumnsNote, ForeignTableError, Note
from auditor.readers.table.cells import is_gap
from auditor.readers.table.headers import (
    AMBIGUOUS,
    EXACT,
    IGNORE,
    KEEP,
    KNOWN,
    LAST_RESORTS,
    SYNONYMS,
    header_key,
    usual_field,
)
from auditor.readers.table.judges import RATINGS, VOTES, answers, find_judges, is_yes_no, judge_model
from auditor.readers.table.wide import EVENT_FIELDS, Panel
from auditor.readers.text import shorten, storable

_REPEATABLE = (VOTES, RATINGS, KEEP, IGNORE)
_USUAL = ("item", "component", "model", "verdict", "score", "truth")
CHOICES = (*_USUAL, *_REPEATABLE, *sorted(FIELDS.difference(_USUAL)))
FLAG = "--column HEADER=FIELD"


_JUDGMENTS = {"verdict", "score", "scores", "defects"}
_ONE_JUDGMENT = {*LAST_RESORTS["verdict"], *LAST_RESORTS["score"]}
_JUDGES_OWN = {*_JUDGMENTS, "id", "component", "model", "requested_model", "model_key", "confidence", "error"}


@dataclass(frozen=True)
class Columns:
    """`fields` has one entry a column: an event field, a name for `attrs`, or None to leave it out."""

    fields: list[str | None]
    kind: str
    notes: list[Note]
    judges: dict[int, str]
    panel: Panel | None


def count_recognised(headers: list[str], overrides: Mapping[str, str]) -> float:
    """Models and `pass` fill cells too, so they count for less than any other known name."""
    known = set(map(header_key, headers)) & (KNOWN | set(map(header_key, overrides)))
    votes = known & {"pass", "passed"}
    if known != votes:
        return len(known) - len(votes) / 2
    return (
        0.5 if len({header for header in headers[:50] if len(header) < 80 and judge_model(header)}) > 1 else 0
    )


def name_columns(headers: list[str], overrides: Mapping[str, str], rows: list[list[str]]) -> Columns:
    """`rows` are the first of the table: only its cells tell a judge's column from any other."""
    found: dict[int, str] = {}
    try:
        return _name_columns(found, headers, overrides, rows)
    except ColumnsError as error:
        error.columns = _pairs(found, headers)
        raise


def _pairs(found: dict[int, str], headers: list[str]) -> list[tuple[str, str]]:
    return [(storable(header), found.get(place, KEEP)) for place, header in enumerate(headers) if header]


def _name_columns(
    found: dict[int, str], headers: list[str], overrides: Mapping[str, str], rows: list[list[str]]
) -> Columns:
    keys = [header_key(header) for header in headers]
    chosen = {header_key(header): _overriding_field(header, field) for header, field in overrides.items()}
    _claim(found, headers, chosen)
    has_kind = "kind" in found.values() or ("kind" in keys and "kind" not in chosen)
    judges = {} if has_kind else _claim_judges(found, headers, rows)
    own = FIELDS if has_kind else {*CHECKS_BY_KIND["verdict"], *CHECKS_BY_KIND["label"]}
    _claim(found, headers, {key: field for key, field in EXACT.items() if field in own})
    _refuse_two_models(found, headers, chosen)
    _claim(found, headers, SYNONYMS)
    if not has_kind and not {"item", "trace"} & set(found.values()) and "id" in keys and "id" not in chosen:
        # Every judge's row repeats the item's id, so it cannot be the event's.
        found[keys.index("id")] = "item"
    for field, names in LAST_RESORTS.items():
        for name in names:
            _claim(found, headers, {header_key(name): field})
    _settle_ambiguous(found, headers)
    if judges:
        _finish_wide(found, headers, rows)

    fields = {EVENT_FIELDS.get(field, field) for field in found.values()}
    if not (has_kind or fields & _JUDGMENTS or "truth" in fields):
        raise ForeignTableError(
            f"no column holds a verdict, score or truth among {shorten(', '.join(headers), 300)}; "
            f"name one with {FLAG}, or each judge's own column with --column HEADER={VOTES}"
        )
    kind = "label" if "truth" in fields and not fields & _JUDGMENTS else "verdict"
    if kind == "label" and not has_kind and "by" not in fields:
        # Whoever gave a label is not one of the judges.
        found = {place: "by" if field == "component" else field for place, field in found.items()}
    described = _describe(found, headers, "events" if has_kind else f"{kind}s", bool(judges))
    notes: list[Note] = [ColumnsNote(described, columns=_pairs(found, headers))]
    notes += [
        Note(f"--column names {name!r}, which this table lacks")
        for name in overrides
        if header_key(name) not in keys
    ]
    return Columns(
        _with_attrs(found, headers), kind, notes, judges, Panel(headers, judges) if judges else None
    )


def _claim_judges(found: dict[int, str], headers: list[str], rows: list[list[str]]) -> dict[int, str]:
    """The judges' own columns. A table that names its verdict, or its judge, in one column has none."""
    named = {place: field for place, field in found.items() if field in EVENT_FIELDS}
    meant = {place: found.get(place) or usual_field(header) for place, header in enumerate(headers)}
    if not named and _JUDGMENTS.intersection(meant.values()):
        return {}
    columns = [answers(_column(rows, place)) for place in range(len(headers))]
    truth = next((place for place, field in meant.items() if field == "truth"), None)
    truths = answers([]) if truth is None else columns[truth]
    free = {}
    for place, field in meant.items():
        if field is None and place not in found:
            free[place] = headers[place]
        elif field == "component":
            # `reviewer` is a judge's own column if it holds votes, and otherwise says who judged.
            if place not in found and (
                is_yes_no(columns[place]) or set() < set(columns[place]) <= set(truths)
            ):
                free[place] = headers[place]
            elif not named:
                return {}
    judges = find_judges(free, columns, truths) | named
    is_long = any(header_key(header) in _ONE_JUDGMENT for header in headers)
    if not named and is_long and sum(bool(judge_model(headers[place])) for place in judges) < 2:
        return {}
    found.update(judges)
    return dict(sorted(judges.items()))


def _column(rows: list[list[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and not is_gap(row[place])]


def _finish_wide(found: dict[int, str], headers: list[str], rows: list[list[str]]) -> None:
    """The other columns describe the item, since what is a judge's own cannot hold for all of them."""
    for place, field in list(found.items()):
        if (
            field == "model"
            and "author_model" not in found.values()
            and "judge" not in header_key(headers[place])
        ):
            found[place] = "author_model"
        elif field in _JUDGES_OWN:
            found[place] = KEEP
    first = next(place for place, header in enumerate(headers) if header or _column(rows, place))
    names = _column(rows, first)
    is_unique = len(set(names)) == len(rows) and all(len(name) <= limits.MAX_NAME_CHARS for name in names)
    if not {"item", "trace"} & set(found.values()) and first not in found and is_unique:
        found[first] = "item"


def _overriding_field(header: str, field: str) -> str:
    key = header_key(field)
    if found := key if key in _REPEATABLE else EXACT.get(key) or SYNONYMS.get(key):
        return found
    raise ColumnsError(f"--column {header}={field} names no field; use one of {', '.join(CHOICES)}")


def _claim(found: dict[int, str], headers: list[str], fields_by_key: Mapping[str, str]) -> None:
    """Give free columns the fields that are still free."""
    taken = set(found.values())
    claimed: dict[str, str] = {}
    for place, header in enumerate(headers):
        field = fields_by_key.get(header_key(header))
        if field is None or place in found or field in taken:
            continue
        if field in claimed and field not in _REPEATABLE:
            first, second = shorten(claimed[field]), shorten(header)
            fix = (
                "rename one"
                if header_key(first) == header_key(second)
                else f"choose with {FLAG}, as in --column '{first}={field}'"
            )
            if field in ("component", "verdict"):
                fix += f". If each is a judge, use --column HEADER={VOTES}"
            raise ColumnsError(f"the columns {first!r} and {second!r} could both be the {field}; {fix}")
        found[place], claimed[field] = field, header


def _refuse_two_models(found: dict[int, str], headers: list[str], chosen: Mapping[str, str]) -> None:
    """Beside `judge_model`, a plain `model` is as likely to be the one that was judged."""
    keys = [header_key(header) for header in headers]
    if "model" in keys and "model" not in chosen and found.get(keys.index("model")) == "model":
        for place, key in enumerate(keys):
            if place not in found and key.endswith("model") and SYNONYMS.get(key) == "model":
                raise ColumnsError(
                    f"the columns 'model' and {shorten(headers[place])!r} could both be the judge's model; "
                    f"choose with {FLAG}, as in --column model=author_model"
                )


def _settle_ambiguous(found: dict[int, str], headers: list[str]) -> None:
    for place, header in enumerate(headers):
        taken = {"verdict" if field in EVENT_FIELDS else field for field in found.values()}
        free = [field for field in AMBIGUOUS.get(header_key(header), ()) if field not in taken]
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
            names.append(None if found[place] == IGNORE else EVENT_FIELDS.get(found[place], found[place]))
        else:
            names.append(
                header if header and header not in used else f"{header} (column {place + 1})".strip()
            )
            used.add(header)
    return names


def _describe(found: dict[int, str], headers: list[str], what: str, is_wide: bool) -> str:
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
    layout = "one item a row and one column a judge" if is_wide else "one a row"
    return f"read as {what}, {layout}, from the columns {', '.join(read)}{rest}. Change this with {FLAG}"
