"""Tokens and cost from spans, each call once."""

import pytest
from msgspec.structs import replace

from auditor.core.config import Config
from auditor.readers.otlp.derive import derive_all
from auditor.readers.otlp.privacy import redact_span
from tests.support.applications import call, echo, run

IN, OUT = "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"
AGENT = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "writer"}


def totals(spans, policy="keep"):
    spans = spans if policy == "keep" else [redact_span(span, policy, str) for span in spans]
    events = derive_all(spans, Config()).events
    names = ("input_tokens", "output_tokens", "cost_usd")
    return tuple(sum(getattr(event, name) or 0 for event in events) for name in names)


def using(span, attributes=None):
    return replace(span, attributes=span.attributes | (attributes or {IN: 100, OUT: 10}))


def agent_with(calls, attributes):
    first = calls[0]
    around = {"id": "f" * 16, "parent": None, "start": first.start - 5, "end": calls[-1].end + 5}
    return [*calls, replace(first, **around, name="writer", response_id=None, attributes=attributes)]


def drafts():
    return [call(1, place, None, f"Draft {place}.", f"r-{place}") for place in (1, 2)]


@pytest.mark.parametrize("policy", ["keep", "hash", "drop"])
@pytest.mark.parametrize(
    "attributes",
    [
        {IN: "100", OUT: 10.0, "gen_ai.usage.cost": 0.5},
        {"gen_ai.usage.prompt_tokens": 100, "gen_ai.usage.completion_tokens": 10, "operation.cost": 0.5},
        {"llm.token_count.prompt": 100, "llm.token_count.completion": 10, "llm.cost.total": 0.5},
        {"auditor.input_tokens": 100, "auditor.output_tokens": 10, "auditor.cost_usd": 0.5, IN: 7},
        {
            "langfuse.observation.type": "generation",
            "langfuse.observation.usage_details": '{"input": 60, "input_cached_tokens": 40, "output": 10}',
            "langfuse.observation.cost_details": '{"input": 0.25, "output": 0.25}',
        },
    ],
)
def test_each_convention_is_read_whatever_becomes_of_the_text(attributes, policy):
    assert totals([using(drafts()[0], attributes)], policy) == (100, 10, 0.5)


@pytest.mark.parametrize("value", [-1, "many", "nan", "inf", 1e300, True, [1], {"a": 1}])
def test_a_value_that_is_no_count_is_left_out(value):
    (event,) = derive_all([using(drafts()[0], {IN: value, "operation.cost": value})], Config()).events
    assert (event.input_tokens, event.cost_usd) == (None, None)
    assert event.attrs.keys().isdisjoint(("input_tokens", "cost_usd"))


@pytest.mark.parametrize("counted_by", ["both", "first", "second"])
def test_a_call_that_two_instrumentations_report_counts_once(counted_by):
    spans = run(1, 0)
    twin = echo(spans[0], 9)
    first = spans[0] if counted_by == "second" else using(spans[0])
    assert totals([first, *spans[1:], twin if counted_by == "first" else using(twin)]) == (100, 10, 0)


def test_a_parent_that_sums_its_children_adds_nothing():
    assert totals(agent_with(list(map(using, drafts())), AGENT | {IN: 200, OUT: 20})) == (200, 20, 0)


def test_a_parents_sum_counts_when_its_children_record_none():
    assert totals(agent_with(drafts(), AGENT | {IN: 200, OUT: 20})) == (200, 20, 0)


def test_a_cost_that_is_stated_on_a_step_is_not_repeated_for_each_call():
    assert totals(agent_with(drafts(), AGENT | {"auditor.cost_usd": 0.5})) == (0, 0, 0.5)


def test_a_cost_of_zero_from_an_instrumentation_is_no_price():
    (event,) = derive_all([using(drafts()[0], {IN: 9, OUT: 1, "operation.cost": 0})], Config()).events
    assert (event.input_tokens, event.cost_usd) == (9, None)
