import pytest

from auditor.core.identity import identify, may_be_same
from tests.support.inputs import audited, doubts, event, found, is_quiet


@pytest.mark.parametrize(
    ("names", "alike"),
    [
        ("gpt-6 openai/gpt-6-sol", True),
        ("deepseek-v4 deepseek-v4-pro", True),
        ("grok-4-fast-reasoning grok-4-fast-non-reasoning", True),
        ("kimi-k2 kimi-k2-thinking", True),
        ("grok-3-mini grok-3-mini-fast", True),
        ("gpt-oss-120b gpt-oss-ultra-120b", True),
        ("nemotron-3.5-lightning nemotron-3.5-lightning-30b", True),
        ("gpt-4o gpt-4o-mini", False),
        ("gpt-4 gpt-4-turbo", False),
        ("gpt-6-sol gpt-6-luna", False),
        ("gpt-5.6 gpt-5.6-luna", False),
        ("gpt-5 gpt-5.1", False),
        ("command-r command-r-plus", False),
        ("gemini-2.5-flash gemini-2.5-flash-lite", False),
        ("llama-3.1-8b llama-3.1-70b", False),
        ("deepseek-r1 deepseek-r1-distill-qwen-32b", False),
    ],
)
def test_which_names_may_be_one_model(names, alike):
    one, other = map(identify, names.split())
    assert one.key != other.key
    assert may_be_same(one, other) == may_be_same(other, one) == alike


PAIR = (
    "points: {forge: {components: {j: {role: judge, model: gpt-6}, r: {role: repairer, model: gpt-6-sol}}}}"
)
CALLS = [event("verdict", "j", "gpt-6", verdict="fail"), event("repair", "r", "gpt-6-sol")]


@pytest.mark.parametrize(("events", "declared"), [((), PAIR), (CALLS, "{}")])
def test_such_a_pair_is_not_assessed_until_an_alias_settles_it(events, declared):
    document = audited(events, declared)
    (doubt,) = doubts(document, "shared-model")
    assert "`gpt-6: gpt-6-sol`" in doubt
    assert not found(document, "shared-model")
    assert found(audited(events, declared, "aliases: {gpt-6: gpt-6-sol}"), "shared-model")
    apart = audited(events, declared, "aliases: {gpt-6: gpt-6}")
    assert is_quiet(apart, "shared-model")
    assert not doubts(apart, "shared-model")


def test_a_line_served_by_one_of_its_tiers_is_no_drift():
    assert not found(audited([event("verdict", "j", "gpt-6-sol", verdict="pass")], PAIR), "config-drift")


@pytest.mark.parametrize(
    ("role", "rule"), [("judge", "panel-monoculture"), ("extractor", "single-extractor")]
)
def test_no_rule_clears_them_as_distinct(role, rule):
    models = ["gpt-6", "gpt-6-sol", "claude-sonnet-4-5" if role == "judge" else "gpt-6"]
    seats = ", ".join(f"s{number}: {{role: {role}, model: {model}}}" for number, model in enumerate(models))
    assert "may be the same" in doubts(audited((), f"points: {{p: {{components: {{{seats}}}}}}}"), rule)[0]
