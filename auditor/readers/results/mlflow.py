"""MLflow's traces with their assessments, as JSON or as the table that an evaluation returns."""

import ast
from collections.abc import Iterator
from typing import Any

from auditor.core.events import NO_MODEL
from auditor.readers.records import Row
from auditor.readers.results.cases import (
    NO_GRADE,
    Case,
    Grade,
    each_case,
    judgment,
    numbered,
    passed,
    read_cases,
)
from auditor.readers.results.members import (
    Json,
    as_name,
    as_number,
    as_object,
    as_objects,
    as_text,
    as_time,
    digest,
    is_damaged,
    is_remapped,
    names_of,
    rows_of,
    unquoted,
    usage,
)
from auditor.readers.source import Record, Source, Start

TOOL = "MLflow"
_OWN = "mlflow.assessment."
_VOTES = "mlflow.ensemble.sub_feedbacks"
_MODEL_CALLS = ("CHAT_MODEL", "LLM")
_REFERENCES = ("expected_response", "expected_facts")
_LONGEST_LITERAL = 1_000_000


def handles(start: Start) -> bool:
    if _is_trace(start.first) or _listed(start) or is_damaged(start, "info", "trace_location"):
        return True
    return (
        not is_remapped(start)
        and "assessments" in start.text
        and {"trace_id", "assessments"} <= {*names_of(start)}
    )


def _is_trace(row: Json) -> bool:
    info = as_object(row.get("info"))
    return "trace_id" in info and not info.keys().isdisjoint(("trace_location", "assessments"))


def _listed(start: Start) -> bool:
    return any(map(_is_trace, as_objects(start.first.get("traces"))[:1]))


def read(source: Source) -> Iterator[Record]:
    if _listed(source.start):
        rows = numbered(source.start.first["traces"])
    else:
        is_json = source.start.text.lstrip().startswith("{")
        rows = source.objects() if is_json else rows_of(source)
    return read_cases(source, each_case(rows, _case), TOOL)


def _trace(row: Json) -> Json:
    """A table has the whole trace in one cell, or else its parts as Python wrote them."""
    if _is_trace(trace := as_object(unquoted(row.get("trace"))) or row):
        return trace
    if "assessments" not in row or not as_name(row.get("trace_id")):
        raise ValueError("not a trace: it has no `info` with a `trace_id`")
    info = row | {key: _literal(row, key) for key in ("assessments", "trace_metadata", "tags")}
    return {"info": info, "data": {"spans": _literal(row, "spans")}}


def _literal(row: Json, key: str) -> Any:
    value = unquoted(row.get(key))
    if not (value and isinstance(value, str)):
        return value
    try:
        if len(value) <= _LONGEST_LITERAL:
            return ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError, MemoryError):
        pass
    if key == "assessments":
        raise ValueError("its assessments cannot be read; save each trace with Trace.to_json()")
    return None


def _case(row: Row) -> Case:
    trace = _trace(row.fields)
    info, spans = trace["info"], as_objects(as_object(trace.get("data")).get("spans"))
    metadata = as_object(info.get("trace_metadata"))
    root = next((_attributes(span) for span in spans if not span.get("parent_span_id")), {})
    name = as_name(as_object(info.get("tags")).get("mlflow.traceName")) or None
    texts = {
        "question": root.get("mlflow.spanInputs") or unquoted(metadata.get("mlflow.traceInputs")),
        "answer": root.get("mlflow.spanOutputs") or unquoted(metadata.get("mlflow.traceOutputs")),
    }
    tokens, cost = (
        as_object(unquoted(metadata.get(f"mlflow.trace.{key}"))) for key in ("tokenUsage", "cost")
    )
    spent = usage(tokens.get("input_tokens"), tokens.get("output_tokens"), cost.get("total_cost"))
    author = {"component": name or "generator", "model": _last_model(spans)} | spent
    case = Case(
        row.line, as_name(info["trace_id"]), texts, [], author, point=name, time=info.get("request_time")
    )
    assessments = as_objects(info.get("assessments"))
    for assessment in assessments:
        if "expectation" not in assessment and "feedback" in assessment:
            _add_feedback(case, assessment)
    for assessment in assessments:
        _add_expectation(case, assessment)
    return case


def _attributes(span: Json) -> Json:
    return {key: unquoted(value) for key, value in as_object(span.get("attributes")).items()}


def _last_model(spans: list[Json]) -> str | None:
    """The last call wrote the answer."""
    for span in sorted(spans, key=lambda span: as_number(span.get("end_time_unix_nano")) or 0, reverse=True):
        said = _attributes(span)
        if said.get("mlflow.spanType") in _MODEL_CALLS:
            asked = as_object(said.get("mlflow.spanInputs")).get("model")
            if model := as_name(said.get("mlflow.llm.model") or said.get("model") or asked):
                return model
    return None


def _name(assessment: Json) -> str:
    return as_name(assessment.get("assessment_name") or assessment.get("name")) or "feedback"


def _add_feedback(case: Case, assessment: Json) -> None:
    metadata = as_object(assessment.get("metadata"))
    if votes := as_objects(unquoted(metadata.get(_VOTES))):
        # The ensemble's own value only sums these up.
        members, criterion = votes, _name(assessment)
    else:
        members, criterion = [assessment], ""
    for member in members:
        if as_text(as_object(member.get("source")).get("source_type")) == "HUMAN":
            _add_label(case, member, as_object(member.get("feedback")).get("value"), criterion)
        else:
            # An overridden verdict is marked invalid, but it is still what the judge said.
            case.grades.append(_grade(member, criterion))


def _add_expectation(case: Case, assessment: Json) -> None:
    expectation = as_object(assessment.get("expectation"))
    value = expectation.get("value", unquoted(as_object(expectation.get("serialized_value")).get("value")))
    if _name(assessment) in _REFERENCES:
        case.texts.setdefault("reference", value)
    elif any(grade.name == _name(assessment) for grade in case.grades):
        _add_label(case, assessment, value, "")


def _add_label(case: Case, assessment: Json, value: Any, criterion: str) -> None:
    truth = passed(value) if isinstance(value, bool) else as_name(value)
    if truth and assessment.get("valid") is not False:
        label = {
            "truth": truth,
            "criterion": criterion or _name(assessment),
            "text": assessment.get("rationale"),
        }
        by = as_name(as_object(assessment.get("source")).get("source_id"))
        case.labels.append(label | {"by": by, "time": as_time(assessment.get("create_time"))})


def _grade(assessment: Json, criterion: str) -> Grade:
    source, feedback = as_object(assessment.get("source")), as_object(assessment.get("feedback"))
    metadata = as_object(assessment.get("metadata"))
    fields = usage(
        *(metadata.get(_OWN + key) for key in ("judgeInputTokens", "judgeOutputTokens", "judgeCost"))
    )
    model = None
    if error := as_object(feedback.get("error") or assessment.get("error")):
        fields["error"] = error.get("error_message") or error.get("error_code") or NO_GRADE
    else:
        fields |= judgment(feedback.get("value")) | {"text": assessment.get("rationale")}
    if source.get("source_type") in ("LLM_JUDGE", "AI_JUDGE"):
        model = named if (named := as_name(source.get("source_id"))) not in ("", "default") else None
    elif source.get("source_type") == "CODE" and not error:
        # A judge that raised is recorded as code, whatever it is.
        model = NO_MODEL
    # A retrieval judge grades each document, and those grades are no votes on one question.
    rubric = digest([_name(assessment), metadata["chunk_index"]]) if "chunk_index" in metadata else ""
    return Grade(_name(assessment), model, fields, rubric, criterion=criterion)
