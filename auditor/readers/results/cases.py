"""What every tool records, whatever it calls it: cases, each with an answer and its grades."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from auditor.core.events import NO_MODEL
from auditor.readers import values
from auditor.readers.records import Note, OwnLabel, Rejected, Row, UnknownFormatError, UnreadableError
from auditor.readers.results.members import Json, as_name, as_number, as_prose, as_time
from auditor.readers.source import Parsed, Source
from auditor.readers.text import shorten

NO_GRADE = "the judge gave no grade"


@dataclass
class Grade:
    """One judge's word on a case. `fields` are those of its verdict."""

    name: str
    model: str | None
    fields: Json
    # What was asked. Grades of one case that share it are a panel; it is compared, and never stored.
    rubric: str = ""
    # Unset for a benchmark, whose judges all answer one question.
    is_criterion: bool = True
    criterion: str = ""


@dataclass
class Case:
    line: int
    item: str
    texts: Json
    grades: list[Grade]
    # The fields of its output and of its labels.
    author: Json | None = None
    labels: list[Json] = field(default_factory=list)
    point: str | None = None
    time: Any = None


@dataclass(frozen=True)
class Run(Note):
    """How a result file was read, and what tells another file of the same run."""

    tool: str = ""
    # Of two files with the same `outcome`, the one with more `detail` is kept.
    outcome: str = ""
    detail: int = 0
    models: frozenset[str] = frozenset()
    items: frozenset[str] = frozenset()
    answers: frozenset[str] = frozenset()


def judgment(value: Any) -> Json:
    """A word or a boolean is a verdict, and a number is a score."""
    if isinstance(value, bool) or (isinstance(value, str) and value.strip()):
        return {"verdict": passed(value) if isinstance(value, bool) else as_name(value)}
    if isinstance(value, dict) and (scores := _scores(value)):
        return {"scores": scores}
    if isinstance(value, dict | list):
        return {"auditor_unread": "the grade is a list or an object"}
    return {"error": NO_GRADE} if (score := as_number(value)) is None else {"score": score}


def _scores(value: Json) -> dict[str, float]:
    return {as_name(name): score for name, one in value.items() if (score := as_number(one)) is not None}


def passed(value: bool) -> str:
    return "pass" if value else "fail"


def each_case(rows: Iterable[Row | Rejected], read: Callable[[Row], Case]) -> Iterator[Case | Rejected]:
    """`read` raises `ValueError` for a row that cannot be used."""
    for row in rows:
        try:
            yield row if isinstance(row, Rejected) else read(row)
        except (ValueError, RecursionError) as error:
            yield Rejected(row.line, None, str(error) if isinstance(error, ValueError) else values.too_deep())


def numbered(members: Any) -> Iterator[Row | Rejected]:
    """The objects of a list in a document, whose line is their place in it."""
    for place, member in enumerate(members if isinstance(members, list) else (), 1):
        if isinstance(member, dict):
            yield Row(place, member)
        else:
            yield Rejected(place, None, str(values.expected("a JSON object", member)))


def read_cases(
    source: Source, found: Iterable[Case | Rejected], tool: str, remark: str = "", **run: Any
) -> Parsed:
    """Items name their run, so the ids are the same in every file of it, whatever that file is called."""
    found = list(found)
    cases = [one for one in found if isinstance(one, Case)]
    rejected = [one for one in found if isinstance(one, Rejected)]
    judged = [case for case in cases if case.grades or case.labels]
    if not judged and rejected:
        raise UnreadableError(f"no result of {tool} can be read: {rejected[0].message}", rejected[0].line)
    if not judged:
        raise UnknownFormatError(
            f"these results of {tool} hold no grade: nothing was run, or nothing was judged"
        )
    _name_criteria(judged)
    _name_judges(judged)
    grades = [grade for case in judged for grade in case.grades]
    models = {grade.model for grade in grades} | {(case.author or {}).get("model") for case in judged}
    note = Run(
        " ".join(filter(None, (_describe(tool, grades, len(cases) - len(judged)), remark))),
        tool=tool,
        models=frozenset(filter(None, models)),
        items=frozenset(case.item for case in cases),
        **run,
    )
    rows = (row for case in judged for row in _rows(case, source.point))
    yield note
    yield from rejected
    yield from source.parse(rows, tool.lower(), tool)


def _name_criteria(cases: list[Case]) -> None:
    """Rubrics under one name are numbered: by themselves if every case has the same few, else by place."""
    known: dict[str, dict[str, None]] = defaultdict(dict)
    most: Counter[str] = Counter()
    for case in cases:
        for name, rubrics in _rubrics(case).items():
            known[name] |= rubrics
            most[name] = max(most[name], len(rubrics))
    fixed = {name: _places(rubrics) for name, rubrics in known.items() if len(rubrics) == most[name]}
    for case in cases:
        places = {name: fixed.get(name) or _places(rubrics) for name, rubrics in _rubrics(case).items()}
        panels: dict[str, str] = {}
        for grade in case.grades:
            if (place := places[grade.name][grade.rubric]) > 1:
                grade.name = f"{grade.name} #{place}"
            if grade.is_criterion and not grade.criterion:
                grade.criterion = panels.setdefault(grade.rubric, grade.name) if grade.rubric else grade.name


def _rubrics(case: Case) -> dict[str, dict[str, None]]:
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for grade in case.grades:
        found[grade.name][grade.rubric] = None
    return found


def _places(rubrics: Iterable[str]) -> dict[str, int]:
    return {rubric: place for place, rubric in enumerate(rubrics, 1)}


def _name_judges(cases: list[Case]) -> None:
    """One name on several models is several judges. A failure often names no model, and is its namesake's."""
    models: dict[str, set[str | None]] = defaultdict(set)
    grades = [grade for case in cases for grade in case.grades]
    for grade in grades:
        if grade.model or not grade.fields.get("error"):
            models[grade.name].add(grade.model)
    for grade in grades:
        if len(own := models[grade.name]) == 1:
            (grade.model,) = own
        elif grade.model:
            grade.name = f"{grade.name}/{grade.model}"


def _describe(tool: str, grades: list[Grade], unjudged: int) -> str:
    shown = {None: "model not named", NO_MODEL: "code"}
    judges = dict.fromkeys(f"{grade.name} ({shown.get(grade.model, grade.model)})" for grade in grades)
    said = f"read as results of {tool}, with these judges: {shorten(', '.join(judges), 600) or 'none'}."
    return f"{said} Cases that nothing judged are left out: {unjudged:,}." if unjudged else said


def _rows(case: Case, point: str | None) -> Iterator[Row]:
    common = {"item": case.item, "attempt": 0, "point": point or case.point, "time": as_time(case.time)}
    texts = {name: text for name, value in case.texts.items() if (text := as_prose(value))}
    if case.author is not None:
        yield Row(case.line, common | {"kind": "output"} | case.author)
    for grade in case.grades:
        named = {
            "kind": "verdict",
            "component": grade.name,
            "model": grade.model,
            "criterion": grade.criterion or None,
        }
        attrs = texts | grade.fields.get("attrs", {})
        yield Row(case.line, common | named | _in_words(grade.fields) | {"attrs": attrs})
    for label in case.labels:
        own = {"kind": "label", "attrs": None if case.grades else texts}
        yield OwnLabel(case.line, common | own | _in_words(label))


def _in_words(fields: Json) -> Json:
    return fields | {name: as_prose(fields[name]) for name in ("text", "error") if name in fields}
