"""Small result files, written by hand in each tool's format. All content is invented."""

import csv
import io
import json

KEY = "sk-test0123456789abcdefghij"


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(rows):
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def assertion(kind, passes=True, value="is kind", reason="ok", **options):
    return {
        "pass": passes,
        "score": int(passes),
        "reason": reason,
        "assertion": {"type": kind, "value": value, **options},
    }


def promptfoo_result(*parts, output="Hello", **fields):
    return {
        "provider": {"id": "openai:gpt-4o", "label": ""},
        "prompt": {"raw": "Greet me"},
        "response": {"output": output, "tokenUsage": {"prompt": 5, "completion": 2}},
        "success": all(part["pass"] for part in parts),
        "namedScores": {},
        "gradingResult": {"componentResults": list(parts)},
        **fields,
    }


def promptfoo(*results, **config):
    summary = {"version": 3, "results": list(results), "stats": {}}
    return json.dumps({"evalId": "eval-1", "results": summary, "config": config})


def deepeval(*metrics):
    case = {"input": "Why?", "actualOutput": "Because.", "metricsData": list(metrics)}
    return {"testCases": [case], "hyperparameters": {"model": "gpt-4o"}, "prompts": [], "testPassed": 1}


def feedback(value, kind="LLM_JUDGE", source="openai:/gpt-4o", name="correct", **fields):
    said = value if isinstance(value, dict) else {"value": value}
    return {
        "assessment_name": name,
        "source": {"source_type": kind, "source_id": source},
        "feedback": said,
        **fields,
    }


def trace(number, *assessments):
    call = {
        "mlflow.spanType": '"CHAT_MODEL"',
        "mlflow.llm.model": '"gpt-4o-mini"',
        "mlflow.spanOutputs": '"Yes"',
    }
    info = {"trace_id": f"tr-{number}", "trace_location": {}, "assessments": list(assessments)}
    return {"info": info, "data": {"spans": [{"attributes": call}]}}


def evaluator(value, kind="LLMJudge", **arguments):
    return {"value": value, "reason": "why", "source": {"name": kind, "arguments": arguments}}


def report(*cases):
    plain = {"inputs": "Why?", "output": "Because.", "assertions": {}, "scores": {}, "task_duration": 1}
    return json.dumps({"name": "answer", "cases": [plain | case for case in cases], "failures": []})


def score(source, value, **fields):
    plain = {"id": source, "timestamp": "2026-03-01T10:00:00Z", "traceId": "t1", "name": "correct"}
    return plain | {"source": source, "value": value, "dataType": "BOOLEAN"} | fields


def annotation(preference, instruction="Why?"):
    pair = {"output_1": "a", "generator_1": "gpt4_1106_preview", "output_2": "b", "generator_2": "llama-3-8b"}
    said = {
        "annotator": "weighted_alpaca_eval_gpt4_turbo",
        "preference": preference,
        "price_per_example": 0.01,
    }
    return {"instruction": instruction} | pair | said


SINGLE = {
    "question_id": 81,
    "model": "llama-3-8b",
    "judge": ["gpt-4", "single-v1"],
    "user_prompt": "[Question]\nWhy?\n\n[The Start of Assistant's Answer]\nSo.\n[The End of Assistant's Answer]",
    "score": 8,
    "turn": 1,
}
PAIR = {"question_id": 81, "model_1": "gpt-4", "model_2": "llama-3-8b", "judge": ["gpt-4", "pair-v2"]}
ARENA = {"uid": "q1", "judge": "gpt-4.1", "model": "llama-3-8b", "baseline": "o3-mini"}
RAGAS = {"user_input": "Why?", "response": "So.\n" * 200, "reference": "Thus."}

EACH = {
    "promptfoo.json": promptfoo(promptfoo_result(assertion("llm-rubric", provider="openai:gpt-4o"))),
    "promptfoo.jsonl": lines(promptfoo_result(assertion("contains"))),
    "promptfoo.csv": "name,[openai:gpt-4o] Greet,Status,Score,Grader Reason\nAda,Hello,PASS,1.00,ok\n",
    "deepeval.json": json.dumps(deepeval({"name": "Bias", "score": 0, "success": True})),
    "mlflow.jsonl": lines(trace(1, feedback("yes"), feedback("no", "HUMAN", "ada"))),
    "report.json": report(
        {"assertions": {"LLMJudge": evaluator(True, rubric="kind", model="openai:gpt-4o")}}
    ),
    "langfuse.json": json.dumps([score("EVAL", 1), score("ANNOTATION", 0)]),
    "ragas.jsonl": lines(RAGAS | {"faithfulness": 0.5}),
    "single.jsonl": lines(SINGLE),
    "pair.jsonl": lines(PAIR | {"g1_winner": "model_1", "g2_winner": "tie"}),
    "arena.jsonl": lines(ARENA | {"games": [{"score": "A>B"}, {"score": "B>A"}]}),
    "annotations.json": json.dumps([annotation(2)]),
}
