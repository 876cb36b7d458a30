import json

import msgspec
import pytest

from auditor.core.answers import Answer, Condition, Support
from auditor.core.config import Component, Config, Location, PointConfig
from auditor.readers.otlp.derive import Trace
from auditor.readers.otlp.learning import learn
from auditor.readers.otlp.privacy import redact_span
from tests.readers.otlp.simulated import CLAUDE, GPT, SECOND, App, audited

NO_JUDGE = (0, 0, 0, 0, 0)
SHARING = {"shared-model", "self-grading"}
REMARKS = [
    "Dates are wrong here",
    "Nobody would follow this",
    "Too long by half",
    "Where is the price?",
    "Rude",
]
SHAPES = {
    "enum": lambda ok, dice: {
        "note": dice.choice(REMARKS),
        "z": "blau" if ok else dice.choice(["rot", "gelb"]),
    },
    "flag that fails": lambda ok, dice: {"k": not ok, "other": dice.random() < 0.5},
    "fenced after prose": lambda ok, _: f"Let me {{think}}.\n```json\n{json.dumps({'r': {'v': ok}})}\n```",
    "tool arguments": lambda ok, _: ("Report", {"mark": "A" if ok else "F"}),
    "tool's name": lambda ok, _: ("ship" if ok else "hold", {}),
    "tag": lambda ok, dice: f"<why>{dice.choice(REMARKS)}</why>\n<u>{'oui' if ok else 'non'}</u>",
    "first word": lambda ok, dice: f"**{'Nein' if ok else 'Ja'}** – {dice.choice(REMARKS)}",
    "last word": lambda ok, dice: (
        f"{dice.choice(REMARKS)}, yes or no, so in the end I say {'go' if ok else 'wait'}."
    ),
    "rating": lambda ok, dice: (
        f"For 2 reasons I give it {dice.randint(7, 10) if ok else dice.randint(4, 6)}/10 today."
    ),
    "less is better": lambda ok, dice: {"x": dice.choice([0.1, 0.2, 0.3] if ok else [0.4, 0.6, 0.9])},
    "empty list": lambda ok, dice: {"l": [] if ok else dice.sample(REMARKS, 2)},
    "a word or any prose": lambda ok, dice: "完璧" if ok else dice.choice(REMARKS),
    "japanese": lambda ok, _: f"文章を確認しました。\n判定：{'合格' if ok else '不合格'}",
    "two conditions": lambda ok, dice: dict(
        zip("pq", (9, True) if ok else dice.choice([(3, True), (9, False)]), strict=True)
    ),
    "list of checks": lambda ok, dice: {
        "c": [{"n": "x", "m": True}, {"n": "y", "m": ok}][:: dice.choice([1, -1])]
    },
}


def flag(ok, _):
    return {"k": ok}


def looping(answer=flag, seed=0, count=40, **options):
    app = App(seed)
    return app.runs(lambda: app.loop(answer, **options), count)


@pytest.mark.parametrize("policy", ["keep", "drop"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_nameless_judge_is_read_from_what_the_application_did_next(shape, policy):
    app = looping(SHAPES[shape])
    counts, rules, _ = app.audit(policy)
    assert counts == app.counts
    assert "shared-model" in rules


def test_the_reading_carries_its_support_and_the_defects():
    app = looping(SHAPES["empty list"], fixer="c")
    derived = app.audit()[2]
    retries = sum(event.kind == "repair" for event in derived.events)
    support = derived.readings["app", "b"].support
    assert (support.fails, support.retried) == (retries, retries)
    assert {(one.component, one.role, one.source) for one in derived.roles} == {
        ("a", "generator", "default"),
        ("b", "judge", "inferred"),
        ("c", "repairer", "inferred"),
    }
    fails = [event for event in derived.events if event.kind == "verdict" and event.verdict == "fail"]
    assert all(len(event.defects) == 2 and set(event.defects) <= set(REMARKS) for event in fails)


def test_a_few_runs_prove_nothing():
    assert looping(count=4).audit()[0] == NO_JUDGE


def test_a_score_between_the_known_fails_and_passes_is_unread():
    app = looping(lambda ok, _: {"n": 9 if ok else 2})
    with app.span("run"):
        for score in (2, 2, 6):
            app.call("b", app.call("a", "Write", app.prose()), {"n": score})
    assert app.audit()[0][:3] == (app.truth["passed"], app.truth["failed"] + 2, 1)


@pytest.mark.parametrize("policy", ["keep", "hash"])
def test_a_refused_or_truncated_answer_is_unread_and_asking_again_is_no_repair(policy):
    app = App()

    def answer(ok, dice):
        if dice.random() < 0.15:
            text, finish = dice.choice(
                [("Das kann ich nicht beurteilen.", "stop"), ('{"k": true, "why": "It', "length")]
            )
            app.call("b", "Is this good?", text, finish=finish)
            app.truth["unread"] += 1
        return {"k": ok}

    app.runs(lambda: app.loop(answer))
    assert app.audit(policy)[0] == app.counts


def test_a_router_on_the_judges_model_is_not_graded_by_it():
    app = App()

    def run():
        app.call("r", "Which desk?", app.dice.choice(["billing", "returns"]), CLAUDE)
        app.loop(flag, judge=CLAUDE)
        app.call("s", "Write a subject line", app.prose(), CLAUDE)

    counts, rules, _ = app.runs(run).audit()
    assert (counts, rules & SHARING) == (app.counts, set())


@pytest.mark.parametrize("has_span", [False, True])
@pytest.mark.parametrize("at_once", [False, True])
def test_items_in_one_trace_are_separate_loops(has_span, at_once):
    app = App()

    def run():
        start, ends = app.clock, []
        for place in range(3):
            app.clock = start + place * SECOND // 7 if at_once else app.clock
            if has_span:
                with app.span("item"):
                    app.loop(flag)
            else:
                app.loop(flag)
            ends.append(app.clock)
        app.clock = max(ends)

    app.runs(run, 15)
    assert app.audit()[0] == app.counts
    if has_span:
        assert app.audit("drop")[0] == app.counts


def test_a_validator_in_code_is_a_judge_with_no_model():
    app = App()

    def run():
        for check in range(3):
            app.call("a", "Write", app.prose())
            passed = app.dice.random() < 0.5
            with app.step("t", {"stderr": None if passed else "no such table"}):
                app.truth.update(passed=passed, failed=not passed, loops=not (passed or check))
                app.truth["converged"] += passed and check > 0
            if passed:
                return

    counts, rules, derived = app.runs(run).audit()
    assert (counts, rules & SHARING) == (app.counts, set())
    assert {event.model for event in derived.events if event.kind == "verdict"} == {"none"}


def supervisor(app):
    while (worker := app.dice.choice(["x", "y", "FINISH"])) and app.call(
        "supervisor", "Who?", {"next": worker}
    ):
        if worker == "FINISH":
            return
        app.call(worker, "Work", app.prose())


def chat(app):
    while True:
        intent = app.dice.choice(["order", "refund", "leave"])
        app.call("reply", app.prose(), app.prose())
        app.call("k", "What do they want?", {"intent": intent})
        if intent == "leave":
            return


def agent(app):
    while app.dice.random() < 0.6:
        app.call("a", "Go on", ("look", {"for": app.prose(2)}))
        with app.span("look", {"gen_ai.operation.name": "execute_tool"}):
            pass
    app.call("a", "Go on", app.prose())


def reviews(app):
    app.call("summarise_review", app.prose(), app.prose())
    app.call("review", app.prose(), {"product": app.prose(1), "summary": app.prose()})


def fixed_rounds(app):
    for _ in range(3):
        app.call("critique", app.call("refine", "Write", app.prose()), app.prose())


def coin(app):
    """Whether it tries again has nothing to do with the answer."""
    while app.call(
        "b", app.call("a", "Write", app.prose()), {"k": app.dice.random() < 0.5, "n": app.dice.randint(1, 9)}
    ):
        if app.dice.random() < 0.5:
            return


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("decoy", [supervisor, chat, agent, reviews, fixed_rounds, coin])
def test_routers_chats_and_agents_are_no_judges(decoy, seed):
    app = App(seed)
    counts, rules, derived = app.runs(lambda: decoy(app)).audit()
    assert (counts, rules) == (NO_JUDGE, set())
    assert {event.kind for event in derived.events} <= {"output", "tool"}


def test_a_judge_that_only_watches_a_chat_opens_no_loop():
    app = App()

    def run():
        for _ in range(3):
            passed = app.dice.random() < 0.6
            app.call("grader", app.call("a", app.prose(), app.prose()), "PASS" if passed else "FAIL")
            app.truth.update(passed=passed, failed=not passed)

    counts, rules, _ = app.runs(run).audit()
    assert (counts, rules & SHARING) == (app.counts, {"self-grading"})


def test_a_declared_answer_beats_an_inferred_one_even_where_text_is_dropped():
    answer = Answer((Condition(r"pattern:k\W+(\w+)", ("False",)),))
    judge = Component("b", "judge", Location("auditor.yaml", 1), answer=answer)
    config = Config(points={"app": PointConfig(components={"b": judge})})
    app = looping()
    for spans in (app.spans, [redact_span(span, "drop", str, [answer]) for span in app.spans]):
        assert audited(spans, config)[0][:2] == (app.truth["failed"], app.truth["passed"])


def learned(app, known=None):
    trace_ids = {span.main_trace for span in app.spans}
    traces = (
        Trace([span for span in app.spans if span.main_trace == trace_id], Config()) for trace_id in trace_ids
    )
    return learn([trace.sample("app") for trace in traces], known or {})


def test_a_reading_outlasts_a_time_without_fails_and_a_change_of_prompt():
    first = learned(looping())
    assert learned(looping(passing=1), first) == first
    assert learned(looping(seed=1), first)["b"].effect == first["b"].effect
    forms = learned(looping(SHAPES["tag"]), first)["b"].answers
    assert [answer.conditions[0].part for answer in forms] == ["tag:u", "path:k"]


def test_a_reading_gives_way_when_the_application_contradicts_it():
    reading = learned(looping(lambda ok, _: {"k": not ok}), learned(looping()))["b"]
    assert reading.answers == (Answer((Condition("path:k", ("false",), ("true",)),)),)
    assert reading.support != Support()


@pytest.mark.parametrize("policy", ["hash", "drop"])
def test_nothing_readable_is_kept_of_an_output(policy):
    app = App()
    with app.span("run"):
        app.call("a", "Mirabel", "Mirabel earns 91234. CONFIDENTIAL: <mirabel>yes</mirabel>", GPT)
        app.call("a", "x", {"mirabel": "approved", "pay": 91234, "issues": ["Mirabel"]})
        app.call("a", "x", "Salary: 91234\nMIRABEL")
    spans = [redact_span(span, policy, str) for span in app.spans]
    kept = msgspec.json.encode([spans, Trace(spans, Config()).sample("app")]).lower()
    assert [
        word for word in (b"mirabel", b"91234", b"confidential", b"approved", b"salary") if word in kept
    ] == []
    assert [redact_span(span, policy, str) for span in spans] == spans
