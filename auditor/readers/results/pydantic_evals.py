"""pydantic-evals' reports. Each evaluator is a judge."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from auditor.core.events import NO_MODEL
from auditor.readers.records import Row
from auditor.readers.results.cases import NO_GRADE, Case, Grade, each_case, judgment, numbered, read_cases
from auditor.readers.results.members import (
    Json,
    as_name,
    as_object,
    as_objects,
    digest,
    is_damaged,
    unquoted,
    usage,
)
from auditor.readers.source import Record, Source, Start

TOOL = "pydantic-evals"
# An evaluator of the user's own may call a model, so only these are known to be code.
_CODE = (
    *("Equals", "EqualsExpected", "Contains", "IsInstance", "MaxDuration", "HasMatchingSpan", "Python"),
    *("ToolCorrectness", "TrajectoryMatch", "ArgumentCorrectness", "MaxToolCalls", "MaxModelRequests"),
)
_SPANS = "If the project also receives this run's spans, its judges' verdicts count twice."


def handles(start: Start) -> bool:
    cases = as_objects(start.first.get("cases"))
    if cases:
        return {"assertions", "scores", "task_duration"} <= cases[0].keys()
    return {"cases", "failures", "name"} <= start.first.keys() or is_damaged(start, "cases", "task_duration")


def read(source: Source) -> Iterator[Record]:
    report = as_object(source.json())
    run = as_name(report.get("trace_id")) or digest(report.get("cases"))
    cases = each_case(numbered(report.get("cases")), partial(_case, report, run))
    answers = frozenset(answer_mark(case.get("output")) for case in as_objects(report.get("cases")))
    failed = len(as_objects(report.get("failures")))
    remark = f"Cases whose task failed are left out: {failed:,}. {_SPANS}" if failed else _SPANS
    return read_cases(source, cases, TOOL, remark, answers=answers)


def answer_mark(answer: Any) -> str:
    """The same for an answer in a report and in a span, which holds it as JSON."""
    return digest(unquoted(answer))


def _case(report: Json, run: str, row: Row) -> Case:
    case = row.fields
    texts = {
        "question": case.get("inputs"),
        "answer": case.get("output"),
        "reference": case.get("expected_output"),
    }
    metrics = as_object(case.get("metrics"))
    author = {
        "component": as_name(report.get("name")) or "task",
        "model": as_name(as_object(report.get("experiment_metadata")).get("model")),
    } | usage(metrics.get("input_tokens"), metrics.get("output_tokens"), metrics.get("cost"))
    point = as_name(report.get("dataset_name") or report.get("name")) or None
    return Case(row.line, f"{run}/{row.line}", texts, _grades(case), author, point=point)


def _grades(case: Json) -> list[Grade]:
    grades: dict[tuple[str, str, str | None], Grade] = {}
    for group in ("assertions", "labels", "scores"):
        for name, result in as_object(case.get(group)).items():
            result = as_object(result)
            grade = _grade(name, result, judgment(result.get("value")) | {"text": result.get("reason")})
            # LLMJudge may report one call twice, as an assertion and as a score.
            first = grades.setdefault((grade.name, grade.rubric, grade.model), grade)
            first.fields = grade.fields | first.fields
    failures = [
        _grade(failure.get("name"), failure, {"error": failure.get("error_message") or NO_GRADE})
        for failure in as_objects(case.get("evaluator_failures"))
    ]
    return [*grades.values(), *failures]


def _grade(given: Any, result: Json, fields: Json) -> Grade:
    source = as_object(result.get("source"))
    kind, name, arguments = as_name(source.get("name")), as_name(given), source.get("arguments")
    options = as_object(arguments)
    # The numbers that tell namesakes apart shift when one of them fails.
    if re.fullmatch(rf"{re.escape(kind)}(?:_pass|_score)?(?:_\d+)?", name):
        name = kind
    model = options.get("model")
    model = NO_MODEL if kind in _CODE else as_name(as_object(model).get("model_name") or model) or None
    if kind == "LLMJudge":
        rubric = digest([options.get("rubric")] if options else arguments)
    else:
        rubric = digest([name, {**options, "model": None} if options else arguments])
    return Grade(name or "evaluator", model, fields, rubric)
