"""DeepEval's test runs. Each metric is a judge of its own criterion."""

import re
from collections.abc import Iterator

from auditor.core.events import NO_MODEL
from auditor.readers.records import Rejected, UnknownFormatError
from auditor.readers.results.cases import Case, Grade, judgment, numbered, passed, read_cases
from auditor.readers.results.members import (
    Json,
    as_name,
    as_number,
    as_object,
    as_objects,
    digest,
    is_damaged,
    usage,
)
from auditor.readers.source import Record, Source, Start

TOOL = "DeepEval"
_CASES = ("testCases", "conversationalTestCases")
_SPANS = ("baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans")
_CODE = ("exact match", "pattern match", "json correctness", "tool correctness")
_ONLY_A_LINK = {"testRunLink"}
_HOST = re.compile(r" \([^()]*\)$")


def handles(start: Start) -> bool:
    run = _run(start.first)
    is_run = not run.keys().isdisjoint(_CASES) and not run.keys().isdisjoint(("metricsScores", "testPassed"))
    is_run = is_run or run.keys() == _ONLY_A_LINK
    return is_run or is_damaged(start, "testCases|testRunData", "metricsData|metricsMetadata|actualOutput")


def _run(document: Json) -> Json:
    return as_object(document.get("testRunData")) or document


def read(source: Source) -> Iterator[Record]:
    run = _run(as_object(source.json()))
    if run.keys() == _ONLY_A_LINK:
        raise UnknownFormatError(
            "DeepEval sent this run to Confident AI and saved only its link; "
            "set DEEPEVAL_RESULTS_FOLDER, run it again and give the test_run file in that folder"
        )
    return read_cases(source, _cases(run), TOOL)


def _cases(run: Json) -> Iterator[Case | Rejected]:
    tests = [test for key in _CASES if isinstance(run.get(key), list) for test in run[key]]
    # A run has no id, and its two files differ in what they leave out.
    identity = digest(
        [[test.get(key) for key in ("input", "actualOutput", "runDuration")] for test in as_objects(tests)]
    )
    settings = {name.lower(): value for name, value in as_object(run.get("hyperparameters")).items()}
    author = as_name(settings.get("model") or settings.get("model_name")) or None
    for row in numbered(tests):
        if isinstance(row, Rejected):
            yield row
            continue
        line, test = row
        texts = {
            "question": test.get("input") or test.get("scenario"),
            "answer": test.get("actualOutput") or _conversation(test),
            "reference": test.get("expectedOutput") or test.get("expectedOutcome"),
            "context": test.get("retrievalContext") or test.get("context"),
        }
        trace = as_object(test.get("trace"))
        spent = usage(test.get("inputTokenCount"), test.get("outputTokenCount"), test.get("tokenCost"))
        output = {"component": "generator", "model": author} | spent
        yield Case(line, f"{identity}/{line}", texts, _grades(test) or _grades(trace), output)
        steps = [span for key in _SPANS for span in as_objects(trace.get(key))]
        for place, step in enumerate(steps, 1):
            if grades := _grades(step):
                texts = {"question": step.get("input"), "answer": step.get("output")}
                output = {"component": as_name(step.get("name")), "model": as_name(step.get("model"))}
                yield Case(line, f"{identity}/{line}/{place}", texts, grades, output)


def _conversation(test: Json) -> str:
    return "\n\n".join(f"{turn.get('role')}: {turn.get('content')}" for turn in as_objects(test.get("turns")))


def _grades(holder: Json) -> list[Grade]:
    return [
        _grade(metric) for metric in as_objects(holder.get("metricsData") or holder.get("metricsMetadata"))
    ]


def _grade(metric: Json) -> Grade:
    name = as_name(metric.get("name") or metric.get("metric")) or "metric"
    model = _HOST.sub("", as_name(metric.get("evaluationModel"))) or None
    if model is None and name.lower() in _CODE:
        model = NO_MODEL
    fields = usage(
        metric.get("inputTokenCount"), metric.get("outputTokenCount"), metric.get("evaluationCost")
    )
    score = as_number(metric.get("score"))
    # A metric that failed or was skipped is saved as unsuccessful, with no score.
    fields |= {"error": metric["error"]} if metric.get("error") else judgment(score)
    if "error" not in fields and isinstance(metric.get("success"), bool):
        fields["verdict"] = passed(metric["success"])
    return Grade(name, model, fields | {"text": metric.get("reason")})
