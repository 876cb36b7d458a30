"""Which event field a column's header and cells speak for. Each claim adds to `found`, a field by place."""

from collections.abc import Container, Mapping

from auditor import limits
from auditor.core.identity import identify
from auditor.readers.fields import CHECKS_BY_KIND, FIELDS
from auditor.readers.records import Caveat, ColumnsError, Note
from auditor.readers.table.contents import Column, is_model
from auditor.readers.table.headers import (
    AMBIGUOUS,
    AUTHORS,
    CRITERIA,
    DETAILS,
    EXACT,
    FLAG,
    JUDGED,
    KEEP,
    LABELS,
    LAST_RESORTS,
    SYNONYMS,
    TEXT_NAMES,
    TEXTS,
    VOTES,
    header_key,
    usual_field,
)
from auditor.readers.table.judges import is_named_judge, is_person, judge_name, may_vote
from auditor.readers.table.labels import holds_answers
from auditor.readers.table.layout import JUDGMENTS
from auditor.readers.table.wide import judged_field
from auditor.readers.text import shorten

_OF_LABELLING = {"labeled", "labelled", "annotated", "annotator", "annotatorid"}


def claim_by_content(found: dict[int, str], columns: list[Column]) -> list[Note]:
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


def claim_people(found: dict[int, str], columns: list[Column]) -> None:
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


def claim_by_name(found: dict[int, str], columns: list[Column], has_kind: bool) -> None:
    headers = [column.header for column in columns]
    keys = [header_key(header) for header in headers]
    if not has_kind:
        _claim_author(found, columns, keys)
    free = {key for place, key in enumerate(keys) if place not in found}
    own = FIELDS if has_kind else {*CHECKS_BY_KIND["verdict"], *CHECKS_BY_KIND["label"]}
    claim(found, headers, {key: field for key, field in EXACT.items() if field in own})
    if "model" in free and found.get(keys.index("model")) == "model":
        _refuse_two_models(found, headers)
    claim(found, headers, SYNONYMS)
    if not has_kind and not {"item", "trace"} & set(found.values()) and "id" in free:
        # Every judge's row repeats the item's id, so it cannot be the event's.
        found[keys.index("id")] = "item"
    for field, names in LAST_RESORTS.items():
        for name in names:
            claim(found, headers, {header_key(name): field})
    _settle_ambiguous(found, headers)
    if has_kind:
        claim(found, headers, {"question": "item"})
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


def claim_item(found: dict[int, str], columns: list[Column], is_wide: bool) -> None:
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


def claim(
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
