"""Scores exported from Langfuse: by its pages and its API in camelCase, and to storage in snake_case."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from auditor.readers.records import Rejected, Row
from auditor.readers.results.cases import Case, Grade, judgment, numbered, passed, read_cases
from auditor.readers.results.members import (
    Json,
    as_name,
    as_number,
    as_object,
    as_objects,
    as_time,
    is_remapped,
    names_of,
    plain_name,
    rows_of,
)
from auditor.readers.source import Record, Source, Start

TOOL = "Langfuse"
_SUBJECTS = ("traceid", "sessionid", "datasetrunid")
_BOOLEANS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
_NO_VERDICT = ("TEXT", "CORRECTION")


def handles(start: Start) -> bool:
    if is_remapped(start) or "source" not in start.text.lower():
        return False
    page = as_objects(start.first.get("data"))
    names = set(map(plain_name, page[0] if page else names_of(start)))
    # What an SDK sends may have a source too, but it has no time of its own, and joins its spans instead.
    is_dated = not names.isdisjoint(("timestamp", "createdat"))
    return is_dated and {"name", "source", "datatype", "traceid"} <= names


def read(source: Source) -> Iterator[Record]:
    page = source.start.first.get("data")
    return read_cases(source, _cases(numbered(page) if isinstance(page, list) else rows_of(source)), TOOL)


def _cases(rows: Iterable[Row | Rejected]) -> Iterator[Case | Rejected]:
    scores: list[Row] = []
    for row in rows:
        if isinstance(row, Rejected):
            yield row
        else:
            # Storage writes a null into a CSV as \N.
            scores.append(
                Row(row.line, {plain_name(key): one for key, one in row.fields.items() if one != "\\N"})
            )
    numbers = defaultdict(set)
    for _, score in scores:
        numbers[as_name(score.get("name"))].add(as_number(score.get("value")))
    binary = {name for name, found in numbers.items() if found <= {0, 1, None}}
    for line, score in scores:
        name = as_name(score.get("name"))
        subject = next(filter(None, (as_name(score.get(key)) for key in _SUBJECTS)), "")
        if not (name and subject):
            yield Rejected(line, None, "a score needs a name, and a trace, a session or a dataset run")
            continue
        item = "-".join(filter(None, (subject, as_name(score.get("observationid")))))
        case = Case(line, item, {}, [], time=as_time(score.get("timestamp") or score.get("createdat")))
        if as_name(score.get("datatype")).upper() not in _NO_VERDICT:
            _add(case, name, score, _value(score, name in binary))
        yield case


def _add(case: Case, name: str, score: Json, said: Json) -> None:
    if as_name(score.get("source")).upper() != "ANNOTATION":
        case.grades.append(Grade(name, None, said | {"text": score.get("comment")}))
    elif (truth := said.get("verdict", said.get("score"))) is not None:
        by = (
            score.get("authorusername")
            or score.get("authoruserid")
            or as_object(score.get("author")).get("name")
        )
        case.labels.append(
            {"truth": truth, "criterion": name, "by": as_name(by), "text": score.get("comment")}
        )


def _value(score: Json, is_binary: bool) -> Json:
    kind, value = as_name(score.get("datatype")).upper(), score.get("value")
    if kind == "CATEGORICAL":
        return judgment(as_name(score.get("stringvalue")) or as_name(value))
    if kind == "BOOLEAN":
        return judgment(_BOOLEANS.get((as_name(score.get("stringvalue")) or as_name(value)).lower()))
    number = as_number(value)
    return judgment(number) | ({"verdict": passed(number == 1)} if is_binary and number is not None else {})
