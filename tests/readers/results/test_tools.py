import json
from contextlib import suppress

import pytest

from auditor.core.config import Config
from auditor.core.document import audit
from auditor.readers.records import UnreadableError
from tests.readers.reading import events, notes, read, rejections
from tests.readers.results import files
from tests.readers.results.files import assertion, evaluator, feedback, lines, promptfoo_result, score, trace


def of(kind, text, name="results.json"):
    results = read(text, name)
    assert not rejections(results)
    return [event for event in events(results) if event.kind == kind]


def judged(text, *fields):
    return [tuple(getattr(verdict, field) for field in fields) for verdict in of("verdict", text)]


def ids(text, name):
    return [event.id for event in events(read(text, name))]


def test_graders_of_one_rubric_are_a_panel_and_other_rubrics_are_criteria():
    result = promptfoo_result(
        assertion("llm-rubric", provider="openai:gpt-4o"),
        assertion(
            "llm-rubric", False, provider={"id": "anthropic:messages", "config": {"model": "claude-3-opus"}}
        ),
        assertion("llm-rubric", value="is brief"),
        assertion("contains"),
    )
    assert judged(files.promptfoo(result), "component", "model", "criterion", "verdict") == [
        ("llm-rubric/openai:gpt-4o", "openai:gpt-4o", "llm-rubric", "pass"),
        (
            "llm-rubric/anthropic:messages:claude-3-opus",
            "anthropic:messages:claude-3-opus",
            "llm-rubric",
            "fail",
        ),
        ("llm-rubric #2", None, "llm-rubric #2", "pass"),
        ("contains", "none", "contains", "pass"),
    ]


def test_the_members_of_a_set_count_once():
    members = [assertion("contains"), assertion("llm-rubric") | {"tokensUsed": {"prompt": 7}}]
    whole = {"pass": True, "componentResults": members, "tokensUsed": {"prompt": 7}}
    for parts in ([whole, *members], [whole]):
        text = files.promptfoo(promptfoo_result(*parts))
        assert judged(text, "component", "input_tokens") == [("contains", None), ("llm-rubric", 7)]


def test_a_failed_grader_is_missing_and_a_rating_is_a_label():
    marked = assertion("llm-rubric", False) | {"metadata": {"graderError": True}}
    older = assertion("factuality", False, reason="API error: 429")
    broken = {"gradingResult": None, "error": "no key", "testCase": {"assert": [{"type": "g-eval"}]}}
    text = files.promptfoo(promptfoo_result(marked, older, assertion("human")), promptfoo_result(**broken))
    assert judged(text, "verdict", "error") == [(None, "ok"), (None, "API error: 429"), (None, "no key")]
    assert [label.truth for label in of("label", text)] == ["pass"]


def test_no_key_is_kept():
    grader = {"id": "openai:gpt-4o", "config": {"apiKey": "hunter2"}}
    failed = assertion("llm-rubric", False, reason=f"API error: bad key {files.KEY}", provider=grader)
    endpoint = {"id": "https://ada:hunter2@example.com/chat"}
    result = promptfoo_result(failed, provider=endpoint, vars={"apiKey": "hunter2"})
    for text in (
        files.promptfoo(result, providers=[grader], env={"OPENAI_API_KEY": "hunter2"}),
        f"apiKey,[{endpoint['id']}] Greet,Status,Grader Reason\nhunter2,Hello,FAIL,API error: {files.KEY}\n",
    ):
        kept = repr(read(text))
        assert "API error" in kept
        assert "hunter2" not in kept
        assert files.KEY not in kept


def test_a_grader_comes_from_the_test_then_from_the_defaults():
    own = promptfoo_result(
        assertion("llm-rubric", metric="a"), testCase={"options": {"provider": "openai:o3"}}
    )
    other = promptfoo_result(assertion("llm-rubric", metric="b"))
    text = files.promptfoo(
        own, other, defaultTest={"options": {"provider": {"text": {"id": "openai:gpt-4.1"}}}}
    )
    assert judged(text, "model") == [("openai:o3",), ("openai:gpt-4.1",)]


def test_an_older_promptfoo_csv_has_its_outcomes_in_the_answers():
    row = {
        "story": "Once upon a time.\n" * 5000,
        "[openai:gpt-4o] Greet": "[PASS] (1.00)\n\nHello\n\nPass Reason: fine",
        "[Our bot] Greet": "[FAIL] (0.00)\n\nGo\n\nFail Reason: rude",
    }
    text = files.table([row])
    assert judged(text, "verdict", "text") == [("pass", "fine"), ("fail", "rude")]
    assert [output.model for output in of("output", text)] == ["openai:gpt-4o", None]


def test_both_files_of_deepeval_give_the_same_events():
    run = files.deepeval(
        {"name": "Bias", "score": 0, "success": True, "evaluationModel": "claude-3-opus (Anthropic)"},
        {"name": "Faithfulness", "success": False, "error": "timed out", "evaluationModel": "gpt-4o"},
    )
    assert judged(json.dumps(run), "criterion", "model", "verdict", "error") == [
        ("Bias", "claude-3-opus", "pass", None),
        ("Faithfulness", "gpt-4o", None, "timed out"),
    ]
    assert ids(json.dumps(run), "a.json") == ids(json.dumps({"testRunData": run}, indent=2), "b.json")


def test_mlflow_keeps_an_overridden_verdict_and_gives_a_failure_to_its_judge():
    overridden = trace(1, feedback("yes", valid=False), feedback("no", "HUMAN", "ada"))
    failed = trace(2, feedback({"error": {"error_message": "refused"}}, "CODE", "correct"))
    text = lines(overridden, failed)
    assert judged(text, "model", "verdict", "error") == [
        ("openai:/gpt-4o", "yes", None),
        ("openai:/gpt-4o", None, "refused"),
    ]
    assert [(one.truth, one.by, one.criterion) for one in of("label", text)] == [("no", "ada", "correct")]
    assert {output.model for output in of("output", text)} == {"gpt-4o-mini"}
    rows = [{"trace_id": "", "trace": json.dumps(one), "assessments": ""} for one in (overridden, failed)]
    assert ids(files.table(rows), "result_df.csv") == ids(text, "traces.jsonl")


def test_an_mlflow_table_without_whole_traces_has_its_assessments_as_python_wrote_them():
    row = {"trace_id": "tr-1", "trace": "Trace(trace_id=tr-1)", "assessments": repr([feedback(True)])}
    assert judged(files.table([row]), "item", "verdict") == [("tr-1", "pass")]


def test_an_ensemble_is_a_panel():
    votes = [feedback("yes", name="a"), feedback("no", source="anthropic:/claude-3-opus", name="b")]
    whole = feedback("no", "CODE", metadata={"mlflow.ensemble.sub_feedbacks": json.dumps(votes)})
    assert judged(lines(trace(1, whole)), "component", "criterion") == [("a", "correct"), ("b", "correct")]


def test_a_pydantic_judge_keeps_its_name_when_its_namesake_fails():
    kind, brief = evaluator(True, rubric="kind"), evaluator(False, rubric="brief")
    failure = {"name": "LLMJudge", "error_message": "refused", "source": kind["source"]}
    text = files.report(
        {"assertions": {"LLMJudge": kind, "LLMJudge_2": brief}},
        {"assertions": {"LLMJudge": brief}, "evaluator_failures": [failure]},
    )
    assert judged(text, "component", "verdict") == [
        *(("LLMJudge", "pass"), ("LLMJudge #2", "fail")),
        *(("LLMJudge #2", "fail"), ("LLMJudge", None)),
    ]


def test_a_call_reported_as_an_assertion_and_a_score_is_one_verdict():
    checks = {"LLMJudge_pass": evaluator(True, rubric="kind"), "Equals": evaluator(True, "Equals")}
    text = files.report({"assertions": checks, "scores": {"LLMJudge_score": evaluator(0.8, rubric="kind")}})
    assert judged(text, "verdict", "score", "model") == [("pass", 0.8, None), ("pass", None, "none")]


def test_langfuse_exports_read_alike_in_every_form():
    rows = [score("EVAL", 1), score("ANNOTATION", 0)]
    snake = [
        {key.replace("Id", "_id").replace("Type", "_type"): one for key, one in row.items()} for row in rows
    ]
    forms = [
        json.dumps(rows),
        json.dumps({"data": rows}),
        files.table(rows),
        lines(*snake),
        files.table(snake),
    ]
    assert len({tuple(ids(form, "scores")) for form in forms}) == 1
    assert judged(forms[0], "item", "verdict") == [("t1", "pass")]
    assert [label.truth for label in of("label", forms[0])] == ["fail"]


def test_a_category_is_its_word_and_not_its_number():
    text = lines(score("EVAL", 0, dataType="CATEGORICAL", stringValue="good"))
    assert judged(text, "verdict", "score") == [("good", None)]


def test_ragas_columns_are_criteria_and_a_reference_is_no_label():
    metrics = {"faithfulness": 1.0, "harmfulness": 1, "concise": 1, "bleu_score": "", "latency": 0.4}
    text = files.table([files.RAGAS | metrics])
    assert judged(text, "criterion", "verdict", "score", "model") == [
        ("faithfulness", None, 1, None),
        ("harmfulness", "fail", None, None),
        ("concise", "pass", None, None),
        ("bleu_score", None, None, "none"),
    ]
    assert not of("label", text)
    assert "not taken for metrics: latency" in notes(read(text))[0]


def test_a_table_that_went_through_a_spreadsheet_reads_the_same():
    results = read("March\n\nuser_input;response;faithfulness\nWhy?;So.;0,25\nMean;;0,25\n")
    assert [event.score for event in events(results) if event.kind == "verdict"] == [0.25]
    assert [rejected.line for rejected in rejections(results)] == [5]
    scores = "Scores\nTimestamp,Trace ID,Name,Source,Data Type,Value\n2026-03-01,t1,correct,EVAL,BOOLEAN,1\n"
    assert judged(scores, "component", "verdict") == [("correct", "pass")]


def test_an_unknown_promptfoo_status_is_rejected():
    results = read(files.EACH["promptfoo.csv"] + "Bo,Hi,MAYBE,1.00,ok\n")
    assert [(rejected.line, rejected.field) for rejected in rejections(results)] == [(3, "Status")]


def test_naming_a_column_reads_the_file_as_a_table():
    text = files.table([files.RAGAS | {"faithfulness": 0.5}])
    assert "Ragas" in notes(read(text, columns={"elsewhere": "truth"}))[0]
    assert "Ragas" not in notes(read(text, columns={"faithfulness": "score"}))[0]


def test_a_fastchat_item_is_a_question_a_turn_and_a_model():
    text = lines(files.SINGLE, files.SINGLE | {"turn": 2, "score": -1}, files.SINGLE | {"model": "gpt-4"})
    assert judged(text, "item", "model", "author_model", "score") == [
        ("81/1/llama-3-8b", "gpt-4", "llama-3-8b", 8),
        ("81/2/llama-3-8b", "gpt-4", "llama-3-8b", None),
        ("81/1/gpt-4", "gpt-4", "gpt-4", 8),
    ]
    assert of("verdict", text)[0].attrs == {"question": "Why?", "answer": "So."}


def test_both_games_name_the_answer_and_both_authors_are_known():
    text = lines(files.PAIR | {"g1_winner": "model_2", "g2_winner": "error"})
    assert judged(text, "order", "verdict") == [("A>B", "B"), ("B>A", None)]
    assert [output.model for output in of("output", text)] == ["gpt-4", "llama-3-8b"]


@pytest.mark.parametrize(
    ("scores", "winners"),
    [(("A>>B", "B>A"), ("A", "A")), (("A>B", "A>B"), ("A", "B")), (("A<B", "A=B"), ("B", "tie"))],
)
def test_the_second_game_of_arena_hard_is_swapped(scores, winners):
    games = [{"score": one} for one in scores]
    old = {"question_id": "q1", "judge": "gpt-4.1", "model": "llama-3-8b"}
    for row in (old, files.ARENA):
        found = judged(lines(row | {"games": games}), "order", "verdict")
        assert found == [("A>B", winners[0]), ("B>A", winners[1])]


def test_alpaca_eval_preferences():
    text = json.dumps([files.annotation(one, str(one)) for one in (1, 2.0, 0, 1.5, 1.25, None, -1)])
    assert judged(text, "verdict", "confidence") == [
        *(("A", None), ("B", None), ("tie", None), ("tie", None)),
        *(("A", 0.75), (None, None), (None, None)),
    ]
    assert set(judged(text, "model", "cost_usd")) == {("gpt4_turbo", 0.01)}


@pytest.mark.parametrize("name", ["promptfoo.json", "deepeval.json", "report.json"])
def test_a_file_cut_short_gets_one_message(name):
    with pytest.raises(UnreadableError, match="truncated"):
        read(files.EACH[name][:-2], name)


def test_a_run_without_grades_says_so():
    with pytest.raises(UnreadableError, match="results of promptfoo hold no grade"):
        read(files.promptfoo(promptfoo_result(error="rate limit", response=None, gradingResult=None)))


def spoiled(value):
    """Each copy of the value in which one member is of another type."""
    yield from (None, "x", -1, 1e999, True, [], [1], [{}], {"x": []})
    if isinstance(value, dict):
        yield from (value | {key: other} for key, member in value.items() for other in spoiled(member))
    elif isinstance(value, list):
        yield from ([other, *value[1:]] for member in value[:1] for other in spoiled(member))


@pytest.mark.parametrize("name", [name for name in files.EACH if not name.endswith(".csv")])
def test_a_member_of_another_type_is_read_or_refused(name):
    assert notes(read(files.EACH[name], name))[0].startswith("read as results of")
    for document in spoiled(json.loads(files.EACH[name])):
        with suppress(UnreadableError):
            assert read(json.dumps(document), name) or document == []


def test_the_two_games_of_a_pair_give_its_position_bias():
    fastchat = files.PAIR | {"g1_winner": "model_1", "g2_winner": "model_2"}
    arena = files.ARENA | {"games": [{"score": "A>B"}, {"score": "A>>B"}]}
    for row in (fastchat, arena):
        text = lines(*(row | {"question_id": number, "uid": f"q{number}"} for number in range(40)))
        (point,) = audit(of("verdict", text), Config(), 0)["points"].values()
        assert [judge["position_bias"]["value"] for judge in point["panel"]["judges"].values()] == [1]
        assert "equivocation" not in point["panel"]
