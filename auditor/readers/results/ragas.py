"""The table that Ragas returns, with a column for each metric. It names no model."""

import re
from collections.abc import Iterator
from typing import Any

from auditor.core.events import NO_MODEL
from auditor.readers.records import Rejected, Row
from auditor.readers.results.cases import Case, Grade, judgment, passed, read_cases
from auditor.readers.results.members import Json, as_name, as_number, digest, is_remapped, names_of, rows_of
from auditor.readers.source import Record, Source, Start
from auditor.readers.text import shorten

TOOL = "Ragas"
# Each text under its present name, then under those of versions before 0.2.
_TEXTS = {
    "question": ("user_input", "question"),
    "answer": ("response", "answer"),
    "reference": ("reference", "ground_truth", "ground_truths"),
    "context": ("retrieved_contexts", "contexts"),
}
_DATASET = {name for names in _TEXTS.values() for name in names} | {"reference_contexts", "rubrics"}
_CODE = re.compile(
    r"(?:non_llm|id_based)_.+|(?:bleu|rouge|chrf|data_compare)_score.*|exact_match|string_present|tool_call_.+"
)
_SCORED = re.compile(
    r"faithfulness.*|answer_(?:relevancy|correctness|similarity)|semantic_similarity|(?:llm_)?context_"
    r"(?:precision|recall|relevancy|utilization|entity_recall).*|factual_correctness.*|noise_sensitivity.*"
    r"|nv_.+|summary_score|topic_adherence.*|agent_goal_accuracy|(?:domain_specific|instance)_rubrics"
)
# These critics answer 1 when the answer is bad.
_FAULTS = ("harmfulness", "maliciousness")
# With such a column the table is someone's own, and the reader of tables knows more.
_FOREIGN = re.compile(r"(?i)human|annotator|judge|verdict|label|^(?:truth|gold|score|item|.*model)$")
_FOOTER = re.compile(r"(?i)\W*(?:total|sum|mean|average|avg|overall)?\W*")
_NO_METRIC = re.compile(
    r"(?i)latency|seconds|duration|time|cost|tokens|count|^unnamed|(?:^|_)(?:id|index)$|^$"
)


def handles(start: Start) -> bool:
    if is_remapped(start) or not ("user_input" in start.text or "contexts" in start.text):
        return False
    names = names_of(start)
    if any(map(_FOREIGN.search, names)) or _DATASET.issuperset(names):
        return False
    is_old = {"question", "contexts"} <= {*names} and any(map(_SCORED.fullmatch, names))
    return is_old or ("user_input" in names and not {"response", "retrieved_contexts"}.isdisjoint(names))


def read(source: Source) -> Iterator[Record]:
    found = [_unless_footer(row) for row in rows_of(source)]
    rows = [row for row in found if isinstance(row, Row)]
    others = [
        name for name in dict.fromkeys(name for row in rows for name in row.fields) if name not in _DATASET
    ]
    cells = {name: [row.fields.get(name) for row in rows] for name in others}
    metrics = {name: _is_critic(name, cells[name]) for name in others if _is_metric(name, cells[name])}
    texts = [{text: _first(row.fields, names) for text, names in _TEXTS.items()} for row in rows]
    grades = [
        [_grade(name, row.fields.get(name), critic) for name, critic in metrics.items()] for row in rows
    ]
    run = digest([[text["question"] for text in texts], [[one.fields for one in own] for own in grades]])
    cases = [
        Case(row.line, f"{run}/{place}", text, own, {"component": "generator"})
        for place, (row, text, own) in enumerate(zip(rows, texts, grades, strict=True), 1)
    ]
    unread = shorten(", ".join(name for name in others if name and name not in metrics), 200)
    remark = unread and f"These columns were not taken for metrics: {unread}."
    return read_cases(source, [*cases, *(row for row in found if isinstance(row, Rejected))], TOOL, remark)


def _unless_footer(row: Row | Rejected) -> Row | Rejected:
    if isinstance(row, Rejected):
        return row
    texts = [text for names in _TEXTS.values() if (text := _first(row.fields, names))]
    if all(isinstance(text, str) and _FOOTER.fullmatch(text) for text in texts):
        return Rejected(row.line, None, "the row has no question and no answer, so it is no sample")
    return row


def _first(fields: Json, names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if fields.get(name)), None)


def _is_metric(name: str, cells: list[Any]) -> bool:
    if _SCORED.fullmatch(name) or _CODE.fullmatch(name):
        return True
    numbers = [as_number(cell) for cell in cells if as_name(cell).lower() not in ("", "nan")]
    top = 10 if re.search("score|rubric", name) else 1
    return (
        bool(numbers)
        and not _NO_METRIC.search(name)
        and all(n is not None and 0 <= n <= top for n in numbers)
    )


def _is_critic(name: str, cells: list[Any]) -> bool:
    """A critic answers yes or no. A share such as faithfulness stays a score, even if it is always 0 or 1."""
    return not _SCORED.fullmatch(name) and {as_number(cell) for cell in cells} <= {0, 1, None}


def _grade(name: str, cell: Any, is_critic: bool) -> Grade:
    score = as_number(cell)
    fields = judgment(score)
    if is_critic and score is not None:
        fields = {"verdict": passed((score == 1) != (name in _FAULTS))}
    return Grade(as_name(name), NO_MODEL if _CODE.fullmatch(name) else None, fields)
