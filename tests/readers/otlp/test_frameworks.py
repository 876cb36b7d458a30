import gzip
import json

import pytest
from msgspec.structs import replace

from auditor.core.analysis import Analysis
from auditor.core.config import Config
from auditor.core.history import History
from auditor.readers.otlp.derive import derive_all
from auditor.readers.otlp.privacy import redact_span
from auditor.readers.otlp.saved import read_saved
from tests.readers.otlp.simulated import CLAUDE, GPT, SECOND, App, audited
from tests.shared_data import SAMPLES, SHARED

APPS = sorted((SHARED / "cases" / "apps").glob("*/truth.json"))
KIND = "openinference.span.kind"
LLM = {KIND: "LLM", "llm.model_name": GPT, "llm.output_messages.0.message.content": "PASS"}
NODE = {KIND: "CHAIN", "metadata": '{"langgraph_node": "grader"}'}
VERCEL = {"ai.telemetry.functionId": "grader", "ai.model.id": GPT, "ai.response.text": "PASS"}
# A step called grader that answers PASS, from its outermost span in.
NESTINGS = {
    "langgraph": [("grader", NODE), ("RunnableSequence", NODE), ("ChatOpenAI", NODE | LLM)],
    "a prebuilt agent in a node": [
        ("grader", NODE),
        ("LangGraph", NODE),
        ("agent", NODE | {KIND: "AGENT"}),
        ("c", LLM),
    ],
    "langfuse": [
        ("grader", {"langfuse.observation.type": "span"}),
        ("ask_model", {"langfuse.observation.type": "span"}),
        (
            "OpenAI-generation",
            {
                "langfuse.observation.type": "generation",
                "langfuse.observation.model.name": GPT,
                "langfuse.observation.output": '{"role": "assistant", "content": "PASS"}',
            },
        ),
    ],
    "a guardrail's agent": [
        ("policy", {KIND: "GUARDRAIL"}),
        ("x", {KIND: "AGENT", "agent.name": "grader"}),
        ("c", LLM),
    ],
    "vercel": [
        (name, VERCEL | {"ai.operationId": name})
        for name in ("ai.generateText", "ai.generateText.doGenerate")
    ],
    "litellm": [
        (
            "grader",
            {
                "llm.openai.model": GPT,
                "llm.openai.choices": "[{'finish_reason': 'stop', 'message': {'content': 'PASS', 'x': None}}]",
            },
        )
    ],
    "two instrumentations": [("grader", NODE), ("ChatOpenAI", LLM), ("sdk", {"gen_ai.request.model": GPT})],
}


def nest(app, nesting):
    if nesting:
        with app.span(*nesting[0], lasts=SECOND):
            nest(app, nesting[1:])


def saved(path):
    data = path.read_bytes()
    return [record.span for record in read_saved(gzip.decompress(data) if path.suffix == ".gz" else data, 1)]


@pytest.mark.parametrize("policy", ["keep", "hash", "drop"])
@pytest.mark.parametrize("framework", NESTINGS)
def test_a_step_has_the_name_that_its_framework_gives_it(framework, policy):
    app = App()
    with app.span("run"):
        app.call("writer", "Write", app.prose())
        nest(app, NESTINGS[framework])
    events = app.audit(policy)[2].events
    assert [(one.kind, one.component) for one in events] == [
        ("output", "writer"),
        ("verdict", "grader"),
        ("end", ""),
    ]
    assert (events[1].verdict, events[1].model or events[1].requested_model) == ("pass", GPT)


@pytest.mark.parametrize("is_same_trace", [True, False])
@pytest.mark.parametrize(("delay", "calls"), [(0, 1), (60 * SECOND, 2)])
def test_a_call_with_two_reports_counts_once_but_a_cached_reply_counts_again(is_same_trace, delay, calls):
    app = App()
    output = {"output.value": '{"response_metadata": {"id": "msg_0123456789"}}'}
    with app.span("run"), app.span("draft", NODE), app.span("ChatAnthropic", LLM | output, SECOND) as call:
        pass
    call.response_id = "msg_0123456789"
    twin = replace(call, id="f" * 16, name="sdk", start=call.start + delay + 1, end=call.end + delay)
    twin.attributes = {"gen_ai.request.model": CLAUDE}
    twin = twin if is_same_trace else replace(twin, trace="f" * 32, main_trace="f" * 32, parent=None)
    events = derive_all([*app.spans, twin], Config()).events
    assert (len(events), "draft" in {event.component for event in events}) == (calls, True)


@pytest.mark.parametrize("policy", ["keep", "drop"])
def test_pydantic_ais_validator_judges_although_it_has_no_span(policy):
    app = App()
    for answers, error in ((1, None), (2, None), (3, "OutputRetriesExceeded: no more")):
        agent = {"gen_ai.agent.name": "sql", "pydantic_ai.all_messages": "[]"}
        with app.span("invoke_agent sql", agent) as span:
            span.error = error
            for earlier in range(answers):
                asked = [{"role": "user", "parts": [{"type": "text", "content": "no such table"}]}] * (
                    1 + 2 * earlier
                )
                call = {"model_request_parameters": "{}", "gen_ai.input.messages": json.dumps(asked)}
                nest(app, [("chat", LLM | call)])
    counts, rules, derived = app.audit(policy)
    assert (counts, rules) == ((2, 4, 0, 2, 1), {"repair-stuck"})
    assert {(one.component, one.model) for one in derived.events if one.kind == "verdict"} == {
        ("sql validator", "none")
    }


def test_a_span_that_names_a_model_is_a_call_whatever_its_operation():
    assert "shared-model" in audited(saved(SAMPLES / "spans" / "litellm-async.pb"))[1]


def test_a_pass_beside_a_fail_is_no_pass():
    assert audited(saved(SAMPLES / "spans" / "mixed-labels.json"))[0][:2] == (0, 1)


def test_a_grpc_span_is_no_judge():
    events = audited(saved(SAMPLES / "spans" / "rpc-system-name.json"))[2].events
    assert [event.kind for event in events] == ["output", "output"]


@pytest.mark.parametrize("policy", ["keep", "drop"])
@pytest.mark.parametrize("path", APPS, ids=lambda path: path.parent.name)
def test_a_real_applications_traffic_gives_its_own_counts(path, policy):
    truth = json.loads(path.read_text())
    spans = [span for body in sorted(path.parent.glob("0*")) for span in saved(body)]
    counts, rules, derived = audited(
        spans if policy == "keep" else [redact_span(span, policy, str) for span in spans]
    )
    cost = Analysis(History("p", derived.events, Config(), 0)).cost
    if path.parent.name == "langfuse-guardrail-distinct":
        assert cost is None, "its spans record no tokens"
    else:
        assert {"input": cost["input_tokens"], "output": cost["output_tokens"]} == truth["tokens"]
        assert cost["usd"] > 0
    verdicts, loops = truth["verdicts"], truth["loops"]
    right = (
        verdicts["pass"],
        verdicts["fail"],
        verdicts.get("unreadable", 0),
        loops["total"],
        loops["converged"],
    )
    assert counts == ((0, 0, 0, 0, 0) if truth.get("cannot_tell") else right)
    if truth["judge_and_repairer_share_a_model"] and not truth.get("cannot_tell"):
        assert "shared-model" in rules
    else:
        assert not rules & {"shared-model", "self-grading"}
