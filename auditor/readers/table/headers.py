"""The names that people give to columns."""

import re

from auditor.readers.fields import FIELDS

IGNORE, KEEP = "ignore", "keep"


def header_key(header: str) -> str:
    """`Ground Truth`, `ground_truth` and `groundTruth` are one name."""
    return re.sub(r"[\W_]+", "", header.casefold()) or header.strip()


def _by_key(synonyms: dict[str, str]) -> dict[str, str]:
    return {header_key(name): field for field, names in synonyms.items() for name in names.split()}


EXACT = {header_key(field): field for field in FIELDS}
SYNONYMS = _by_key(
    {
        "item": "item_id sample_id example_id question_id instance_id case_id test_id problem_id qid",
        "trace": "trace_id",
        "component": "judge judge_id judge_name grader evaluator rater scorer reviewer examiner",
        "model": "judge_model grader_model evaluator_model model_name model_id",
        "verdict": "vote judgment judgement prediction predicted predicted_label pred decision judge_verdict "
        "judge_label",
        "truth": "gold gold_label gold_answer ground_truth ground_truth_label gt human human_label "
        "human_verdict true_label correct_answer",
        "score": "judge_score",
        "time": "timestamp created_at datetime",
        "point": "decision_point",
        "env": "environment",
        "author_model": "generator_model candidate_model",
        "by": "labeller labeler labelled_by labeled_by",
        "id": "event_id",
    }
)
# Taken only when no other column claims the field, the first listed first.
LAST_RESORTS = {
    "item": ("task_id", "sample", "example", "instance", "test_case", "case", "question"),
    "verdict": ("grade", "passed", "pass", "result", "outcome"),
    "truth": ("expected", "expected_label", "expected_verdict"),
    "score": ("rating",),
    "component": ("annotator",),
    "text": ("explanation", "reasoning", "rationale", "reason"),
}
AMBIGUOUS = {"label": ("verdict", "truth")}
KNOWN = {
    *EXACT,
    *SYNONYMS,
    *AMBIGUOUS,
    *(header_key(name) for names in LAST_RESORTS.values() for name in names),
}


def usual_field(header: str) -> str | None:
    """`keep` for a name that is known but may yet go to another column."""
    key = header_key(header)
    if key == "label" or key in map(header_key, LAST_RESORTS["truth"]):
        return "truth"
    return (
        EXACT.get(key)
        or SYNONYMS.get(key)
        or ("component" if key == "annotator" else KEEP if key in KNOWN else None)
    )
