import os

import pytest

from auditor.core.config import Config
from auditor.core.document import audit
from tests.readers.otlp import shapes, test_learning
from tests.readers.otlp.simulated import START, App
from tests.readers.otlp.test_learning import NO_JUDGE, SHAPES, looping

RUNS = int(os.environ.get("AUDITOR_TEST_RUNS", "2"))
LOOPS = [
    *(shapes.one_after_another, shapes.one_judge_for_two_loops, shapes.cascade, shapes.two_of_three),
    *(shapes.three_votes_of_one_judge, shapes.writer_with_tools, shapes.judge_with_tools),
    *(shapes.judge_as_a_tool, shapes.validator_that_raises, shapes.streamed, shapes.changed_budget),
    *(shapes.ones_and_zeros, shapes.bare_digit, shapes.spanish, shapes.any_document, shapes.every_document),
]
DECOYS = [
    *(shapes.simulated_user, shapes.simulated_user_who_answers, shapes.handoffs),
    *(shapes.plan_and_execute, shapes.pages),
]


def simulated(shape, seed=1, count=50):
    app = App(seed)
    return app.runs(lambda: shape(app), count)


@pytest.mark.parametrize("policy", ["keep", "drop"])
@pytest.mark.parametrize("shape", LOOPS)
def test_verdicts_and_loops_are_those_of_the_application(shape, policy):
    app = simulated(shape)
    assert app.audit(policy)[0] == app.counts


@pytest.mark.parametrize("policy", ["keep", "drop"])
@pytest.mark.parametrize("shape", DECOYS)
def test_what_only_ends_a_run_is_no_judge(shape, policy):
    assert simulated(shape).audit(policy)[:2] == (NO_JUDGE, set())


@pytest.mark.parametrize(
    "answer",
    [
        lambda ok, _: {
            "plan": "Read it twice, then compare it with the brief",
            "z": "keep" if ok else "trim",
        },
        lambda ok, _: {"steps": ["read", "compare"], "k": ok},
        lambda ok, _: {"steps": ["read", "compare"], "issues": [] if ok else ["Too long"]},
    ],
)
def test_a_judge_may_show_its_plan(answer):
    app = looping(answer)
    assert app.audit()[0] == app.counts


def test_a_loop_is_read_when_its_root_never_arrives():
    app = looping()
    app.spans = [span for span in app.spans if span.parent]
    assert app.audit()[0] == app.counts


@pytest.mark.parametrize("name", ["pipeline", "generate_and_judge", "evaluator_optimizer", "self_refine"])
def test_one_step_that_both_writes_and_checks_is_not_assessed(name):
    def run(app):
        with app.step(name):
            shapes.unnamed(app)

    counts, _, derived = simulated(run).audit()
    gaps = audit(derived.events, Config(), 2 * START)["not_assessed"]
    assert counts == NO_JUDGE
    assert "name each step" in next(gap["reason"] for gap in gaps if gap["rule"] == "shared-model")


def test_a_judge_that_reasons_in_a_call_of_its_own_stays_a_judge():
    def run(app):
        passed = app.dice.random() < 0.5
        with app.step("judge"):
            app.call(None, app.call(None, "Think", app.prose()), "PASS" if passed else "FAIL")
        app.truth.update(passed=passed, failed=not passed)

    app = simulated(run)
    assert app.audit()[0] == app.counts


@pytest.mark.slow
@pytest.mark.parametrize("count", [15, 30, 100])
def test_how_often_a_judge_is_missed_or_made_up(count):
    """Prints the rates in docs/validation.md."""
    seeds = range(RUNS)
    judged = [
        looping(answer, seed * 100 + place, count)
        for seed in seeds
        for place, answer in enumerate(SHAPES.values())
    ]
    read = [(app.audit()[0], app.counts) for app in judged]
    missed = sum(counts == NO_JUDGE for counts, _ in read)
    wrong = sum(counts not in (NO_JUDGE, truth) for counts, truth in read)
    own = ("supervisor", "chat", "agent", "reviews", "fixed_rounds", "coin")
    decoys = [*DECOYS, *(getattr(test_learning, name) for name in own)]
    taken = [simulated(decoy, seed, count).audit()[0] != NO_JUDGE for seed in seeds for decoy in decoys]
    print(
        f"{count} runs: of {len(read)}, {missed} missed, {wrong} inexact; {sum(taken)} of {len(taken)} decoys"
    )
    assert sum(taken) <= 0.02 * len(taken)
    assert missed + wrong <= (0.4 if count < 30 else 0.1) * len(read)
