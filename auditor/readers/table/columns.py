"""Decides which event field each column of a table holds."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

from auditor import limits
from auditor.core.identity import identify
from auditor.readers.fields import ADDED, CHECKS_BY_KIND, FIELDS
from auditor.readers.records import Caveat, ColumnsError, ColumnsNote, ForeignTableError, Note
from auditor.readers.table.contents import Column, columns_of, is_model, is_number, is_prose
from auditor.readers.table.headers import (
    AMBIGUOUS,
    AUTHORS,
    CRITERIA,
    DETAILS,
    EXACT,
    IGNORE,
    JUDGED,
    KEEP,
    KNOWN,
    LABELS,
    LAST_RESORTS,
    RATINGS,
    SYNONYMS,
    SYSTEMS,
    TEXT_NAMES,
    TEXTS,
    VARIANT,
    VOTES,
    header_key,
    usual_field,
)
from auditor.readers.table.judges import is_named_judge, is_person, judge_model, judge_name, may_vote
from auditor.readers.table.labels import People, holds_answers
from auditor.readers.table.layout import JUDGES_DETAILS, JUDGMENTS, claim_judges, finish_wide
from auditor.readers.table.wide import Panel, judged_field
from auditor.readers.text import shorten, storable

_REPEATABLE = (*JUDGED, LABELS, VARIANT, KEEP, IGNORE)
_USUAL = ("item", "component", "model", "author_model", "verdict", "score", "truth")
CHOICES = (*_USUAL, *_REPEATABLE, *TEXTS, *sorted(FIELDS.difference(_USUAL, ADDED)))
FLAG = "--column HEADER=FIELD"

_OF_LABELLING = {"labeled", "labelled", "annotated", "annotator", "annotatorid"}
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
    _claim(found, headers, choices, (*_REPEATABLE, *JUDGES_DETAILS))
    chosen = set(found)
    has_kind = "kind" in found.values() or ("kind" in keys and "kind" not in choices)
    notes: list[Note] = []
    unsure = None
    if not has_kind:
        notes += _claim_by_content(found, columns)
        _claim_people(found, columns)
        unsure = claim_judges(found, columns, notes)
    is_wide = any(field in JUDGED for field in found.values())
    if not is_wide:
        _claim({}, headers, choices, _REPEATABLE)
    _claim_by_name(found, columns, has_kind)
    details = finish_wide(found, columns, chosen) if is_wide else {}
    if not has_kind:
        _claim_item(found, columns, is_wide)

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
            Note("where people's labels differ, the most common is the truth, or else the last column's")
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


def _claim_by_content(found: dict[int, str], columns: list[Column]) -> list[Note]:
    """Columns whose cells are not what their names promise."""
    meant = {place: found.get(place) or usual_field(column.header) for place, column in enumerate(columns)}
    keys = [header_key(column.header) for column in columns]
    free = {place: column for place, column in enumerate(columns) if place not in found}
    for place, column in free.items():
        if keys[place] in ("prediction", "predicted", "pred", "result") and column.is_prose:
            meant[place] = found[place] = KEEP if "answer" in found.values() else "answer"
        elif (keys[place] == "criterion" and column.is_prose) or (
            keys[place] == "confidence" and column.counts and not column.is_numeric
        ):
            found[place] = KEEP
    judged = [
        column
        for place, column in enumerate(columns)
        if meant[place] in ("verdict", "score", *JUDGED)
        or (meant[place] in (None, KEEP) and column.is_yes_no)
        or (meant[place] is None and is_named_judge(column.header) and may_vote(column))
    ]
    answers = [column for key, column in zip(keys, columns, strict=True) if TEXT_NAMES.get(key) == "answer"]
    notes: list[Note] = []
    for place, column in free.items():
        is_truth = meant[place] == "truth" and not is_person(column.header) and keys[place] != "label"
        if is_truth and holds_answers(column, judged, answers):
            found[place] = KEEP if "reference" in found.values() else "reference"
            header = shorten(column.header)
            notes.append(
                Caveat(
                    f"the column {header!r} holds answers and no verdicts, so it gives no labels; "
                    f"if it does, use --column '{header}=truth'"
                )
            )
    return notes


def _claim_people(found: dict[int, str], columns: list[Column]) -> None:
    people = [
        place
        for place, column in enumerate(columns)
        if place not in found
        and usual_field(column.header) is None
        and is_person(column.header)
        and may_vote(column)
        and (column.is_numeric or (column.counts and column.has_classes))
    ]
    keys = {header_key(column.header) for place, column in enumerate(columns) if place not in found}
    has_truth = "truth" in (*found.values(), *map(EXACT.get, keys), *map(SYNONYMS.get, keys))
    if len(people) > 1 and len({columns[place].is_numeric for place in people}) > 1:
        # `human_pass` and `human_score` are one person's word and number.
        people = [place for place in people if not columns[place].is_numeric]
    if len(people) > 1:
        found.update(dict.fromkeys(people, LABELS))
    elif people and not has_truth and LABELS not in found.values():
        found[people[0]] = "truth"


def _claim_by_name(found: dict[int, str], columns: list[Column], has_kind: bool) -> None:
    headers = [column.header for column in columns]
    keys = [header_key(header) for header in headers]
    if not has_kind:
        _claim_author(found, columns, keys)
    free = {key for place, key in enumerate(keys) if place not in found}
    own = FIELDS if has_kind else {*CHECKS_BY_KIND["verdict"], *CHECKS_BY_KIND["label"]}
    _claim(found, headers, {key: field for key, field in EXACT.items() if field in own})
    if "model" in free and found.get(keys.index("model")) == "model":
        _refuse_two_models(found, headers)
    _claim(found, headers, SYNONYMS)
    if not has_kind and not {"item", "trace"} & set(found.values()) and "id" in free:
        # Every judge's row repeats the item's id, so it cannot be the event's.
        found[keys.index("id")] = "item"
    for field, names in LAST_RESORTS.items():
        for name in names:
            _claim(found, headers, {header_key(name): field})
    _settle_ambiguous(found, headers)
    if has_kind:
        _claim(found, headers, {"question": "item"})
        return
    if {*JUDGED, *JUDGMENTS}.isdisjoint(found.values()):
        _claim_lone_judgment(found, columns)
    for key, field in (*DETAILS.items(), *TEXT_NAMES.items()):
        if key in keys and (place := keys.index(key)) not in found and field not in found.values():
            # A name would reach pages in a project that keeps no text.
            is_named_by_trace = field == "item" and "trace" in found.values()
            if field in ("text", *TEXTS) or not (columns[place].is_prose or is_named_by_trace):
                found[place] = field


def _claim_lone_judgment(found: dict[int, str], columns: list[Column]) -> None:
    """Such as `winner` or `accuracy_score`, in a table that has no other."""
    lone = [
        place
        for place, column in enumerate(columns)
        if place not in found
        and column.counts
        and may_vote(column)
        and not is_person(column.header)
        and (header_key(column.header) == "winner" or judge_name(column.header) != column.header)
        and not header_key(column.header).endswith("label")
    ]
    if len(lone) == 1 and (columns[lone[0]].is_numeric or columns[lone[0]].has_classes):
        found[lone[0]] = judged_field(CRITERIA, columns[lone[0]])


def _claim_author(found: dict[int, str], columns: list[Column], keys: list[str]) -> None:
    """Beside a judge that is another model, `model` is the one that was judged."""
    if "author_model" in (*found.values(), *map(EXACT.get, keys), *map(SYNONYMS.get, keys)):
        return
    judges = [
        column
        for place, column in enumerate(columns)
        if (found.get(place) or SYNONYMS.get(keys[place])) in ("component", "model")
        and keys[place] not in ("model", "modelname", "modelid")
        and column.names_models
    ]
    for place, column in enumerate(columns):
        if place in found:
            continue
        if (keys[place] in AUTHORS and column.names_models) or (
            keys[place] in ("model", "modelname", "modelid")
            and any(_is_other_model(column, judge) for judge in judges)
        ):
            found[place] = "author_model"
            return


def _is_other_model(models: Column, judges: Column) -> bool:
    pairs = {pair for pair in zip(judges.cells, models.cells, strict=True) if all(pair) and is_model(pair[0])}
    others = {(judge, model) for judge, model in pairs if not _runs_on(judge, model)}
    # A judge that falls back to another model now and then still runs on its own.
    rows = sum(pair in others for pair in zip(judges.cells, models.cells, strict=True))
    if not models.names_models and len({model for _, model in pairs}) == len(pairs):
        # Each judge has a deployment of its own.
        return False
    return rows * 3 > models.counts.total()


def _runs_on(judge: str, model: str) -> bool:
    one, other = identify(judge), identify(model)
    if one.model and other.model:
        return one.model == other.model
    return one.family == other.family or header_key(judge) in header_key(model)


def _claim_item(found: dict[int, str], columns: list[Column], is_wide: bool) -> None:
    """A wide table's first column names its items, if no other does."""
    if not is_wide or {"item", "trace"} & set(found.values()):
        return
    first = next(place for place, column in enumerate(columns) if column.header or column.counts)
    names = columns[first].cells
    is_unique = all(names) and len(set(names)) == len(names)
    has_question = any(header_key(column.header) == "question" for column in columns)
    if (
        first not in found
        and is_unique
        and not has_question
        and max(map(len, names), default=0) <= limits.MAX_NAME_CHARS
    ):
        found[first] = "item"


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


def _claim(
    found: dict[int, str], headers: list[str], fields_by_key: Mapping[str, str], many: Container[str] = ()
) -> None:
    """Give free columns the fields that are still free."""
    taken = set(found.values())
    claimed: dict[str, str] = {}
    for place, header in enumerate(headers):
        field = fields_by_key.get(header_key(header))
        if field is None or place in found or field in taken:
            continue
        if field in claimed and field not in many:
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


def _refuse_two_models(found: dict[int, str], headers: list[str]) -> None:
    """Beside `judge_model`, a plain `model` is as likely to be the one that was judged."""
    for place, key in enumerate(map(header_key, headers)):
        if place not in found and key.endswith("model") and SYNONYMS.get(key) == "model":
            raise ColumnsError(
                f"the columns 'model' and {shorten(headers[place])!r} could both be the judge's model; "
                f"choose with {FLAG}, as in --column model=author_model"
            )


def _settle_ambiguous(found: dict[int, str], headers: list[str]) -> None:
    for place, header in enumerate(headers):
        taken = {"verdict" if field in JUDGED else field for field in found.values()}
        free = [field for field in AMBIGUOUS.get(header_key(header), ()) if field not in taken]
        if place in found or not free:
            continue
        if len(free) > 1 and ("by" in taken or not _OF_LABELLING.isdisjoint(map(header_key, headers))):
            free = ["truth"]
        if len(free) > 1:
            choices = " or ".join(f"--column {shorten(header)}={field}" for field in free)
            raise ColumnsError(
                f"the column {shorten(header)!r} could be the {' or the '.join(free)}; "
                f"say which with {FLAG}: {choices}"
            )
        found[place] = free[0]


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
