"""The names that people give to columns."""

import re

from auditor.readers.fields import FIELDS

FLAG = "--column HEADER=FIELD"

IGNORE, KEEP = "ignore", "keep"
# Kept too, and tells apart the items that share an id.
VARIANT = "item_variant"
# The columns of a wide table: a judge's verdicts or scores, a criterion's, a rival system's, a person's labels.
VOTES, RATINGS, CRITERIA, SYSTEMS, LABELS = "votes", "ratings", "criteria", "systems", "labels"
JUDGED = (VOTES, RATINGS, CRITERIA, SYSTEMS)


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
    "item": ("task_id", "sample", "example", "instance", "test_case", "case"),
    "verdict": ("grade", "passed", "pass", "result", "outcome"),
    "truth": ("expected", "expected_label", "expected_verdict"),
    "score": ("rating",),
    "component": ("annotator",),
    "text": ("explanation", "reasoning", "rationale", "reason"),
}
# These only add to a table, so two of them never clash: the first listed is taken.
DETAILS = _by_key(
    {
        "item": "response_id pair_id prompt_id query_id target_id conversation_id",
        "author_model": "generated_by source_model answer_model response_model target_model model_under_test "
        "evaluated_model student_model",
        "criterion": "criteria criterion_name metric metric_name dimension aspect",
        "order": "presentation_order answer_order",
        "prompt_version": "judge_prompt_version prompt_variant template_version rubric_version",
        "input_tokens": "prompt_tokens tokens_in judge_input_tokens judge_prompt_tokens",
        "output_tokens": "completion_tokens tokens_out judge_output_tokens judge_completion_tokens",
        "cost_usd": "cost total_cost total_cost_usd judge_cost judge_cost_usd usd",
        "text": "judge_explanation judge_reasoning judge_rationale judge_reason justification critique",
    }
)
# An item's texts, which travel in `attrs`.
TEXTS = {
    "question": "question question_text user_question current_user_question user_input query user_query "
    "instruction prompt user_prompt prompt_text input input_text",
    "answer": "answer answer_text model_answer generated_answer assistant_answer candidate_answer response "
    "response_text model_response actual_output output completion generation",
    "answer_a": "answer_a response_a output_a answer_1 response_1 output_1",
    "answer_b": "answer_b response_b output_b answer_2 response_2 output_2",
    "reference": "reference reference_answer expected_answer expected_output ideal_answer",
    "context": "context contexts retrieved_context retrieved_contexts",
}
TEXT_NAMES = _by_key(TEXTS)
# The author, if their cells are models' names.
AUTHORS = frozenset(("author", "generator", "candidate", "system"))
# Rows that differ in one of these are about different work, whatever their id.
SEPARATING = frozenset(
    _by_key({"": "generator candidate system turn turn_id model_a model_b dataset benchmark task condition"})
)
AMBIGUOUS = {"label": ("verdict", "truth")}
KNOWN = {
    *EXACT,
    *SYNONYMS,
    *AMBIGUOUS,
    "question",
    *(header_key(name) for names in LAST_RESORTS.values() for name in names),
}
_NO_JUDGE = {*KNOWN, *DETAILS, *SEPARATING, *AUTHORS, "reference", "expectedanswer", "answer"}


def usual_field(header: str) -> str | None:
    """`keep` for a name that is known but may yet go to another column."""
    key = header_key(header)
    if key == "label" or key in map(header_key, LAST_RESORTS["truth"]):
        return "truth"
    return (
        EXACT.get(key)
        or SYNONYMS.get(key)
        or ("component" if key == "annotator" else KEEP if key in _NO_JUDGE else None)
    )
