import pytest

from tests.support.inputs import audited, doubts, event, found, is_quiet, rules_in, shared_pair

SHARING = {"shared-model-key", "shared-model", "shared-on-fallback", "shared-family"}


def declared(judge, repairer, rest=""):
    return f"""
{rest}
points:
  forge:
    guards: [test]
    components:
      examiner: {{role: examiner, {judge}}}
      surgeon: {{role: repairer, max_attempts: 2, {repairer}}}
"""


def sharing(document):
    return [rule for rule in rules_in(document) if rule in SHARING]


def test_two_lines_raise_shared_model():
    (finding,) = found(audited(shared_pair()), "shared-model")
    assert (finding["severity"], finding["components"]) == ("high", ["examiner", "surgeon"])
    assert finding["evidence"]["sources"] == ["events"]


def test_a_key_in_events_is_the_stronger_finding_and_needs_no_model():
    assert sharing(audited(shared_pair(model_key="k"))) == ["shared-model-key"]
    assert sharing(audited([event("verdict", "a", model_key="k"), event("repair", "b", model_key="k")])) == [
        "shared-model-key"
    ]


def test_identical_chains_cannot_be_separated_and_others_name_the_key_to_bind():
    models = "models: {base: gpt-4o}"
    (same,) = audited((), declared("keys: [own, base]", "keys: [own, base]", models))["findings"]
    (apart,) = audited((), declared("keys: [both, own, base]", "keys: [both, base]", models))["findings"]
    assert "no assignment of models can separate them" in same["summary"]
    assert "no assignment" not in apart["summary"]
    assert apart["remedy"].startswith("Bind own to a model outside the gpt family")


@pytest.mark.parametrize(
    "rest",
    [
        "models: {a: azure/gpt-4o-2024-08-06, b: openrouter/openai/gpt-4o}",
        "models: {a: [claude-opus-4-5, gpt-4o], b: [gemini-2.5-pro, gpt-4o]}",
        "models: {a: prod-judge, b: gpt-4o}\naliases: {prod-judge: gpt-4o-2024-08-06}",
        "models: {a: house-model, b: house-model}",
    ],
)
def test_one_model_is_seen_through_spellings_pools_and_aliases(rest):
    assert sharing(audited((), declared("keys: [a]", "keys: [b]", rest))) == ["shared-model"]


def test_one_more_judge_is_no_new_finding():
    (before,) = found(audited(shared_pair()), "shared-model")
    (after,) = found(audited([*shared_pair(), event("verdict", "critic", "gpt-4o")]), "shared-model")
    assert (after["id"], after["components"]) == (before["id"], ["critic", "examiner", "surgeon"])


@pytest.mark.parametrize(
    ("judge", "repairer"), [("none", "none"), ("none", "opaque"), ("gpt-4o", "claude-opus-4-5")]
)
def test_code_and_distinct_models_share_nothing(judge, repairer):
    document = audited([event("verdict", "a", judge), event("repair", "b", repairer)])
    assert is_quiet(document, "shared-model")
    assert is_quiet(document, "shared-model-key")


@pytest.mark.parametrize("judge", [None, "azure/exam-prod-eu", "gemini-flash-latest"])
def test_an_unknown_model_is_never_cleared(judge):
    document = audited([event("verdict", "a", judge), event("repair", "b", "gpt-4o")])
    assert doubts(document, "shared-model") == ["the model of a is unknown; name it with an alias"]


def test_a_declared_judge_meets_an_observed_repairer():
    config = "points: {forge: {components: {examiner: {role: judge, model: gpt-4o}}}}"
    assert sharing(audited([event("repair", "b", "gpt-4o")], config)) == ["shared-model"]


def test_a_fix_that_is_not_deployed_awaits_traffic():
    document = audited(shared_pair(), declared("model: claude-opus-4-5", "model: gpt-4o"))
    (finding,) = found(document, "shared-model")
    assert finding["evidence"]["status"] == "mended in configuration, awaiting traffic"
    assert finding["remedy"].startswith("Deploy")


def test_exposure_starts_when_the_second_of_the_pair_moves():
    before = [event("verdict", "j", "gpt-4o", trace="a"), event("repair", "r", "claude-opus-4-5", trace="a")]
    during = [event("repair", "r", "gpt-4o", trace="b"), *[event("verdict", "j", "gpt-4o", trace="b")] * 2]
    exposure = found(audited(before + during), "shared-model")[0]["evidence"]["exposure"]
    assert (exposure["decisions"], exposure["traces"]) == (2, ["b"])


def test_the_first_example_is_a_trace_in_which_both_appear():
    later = [event("verdict", "examiner", "gpt-4o", trace="alone", verdict="pass")]
    assert found(audited(shared_pair() + later), "shared-model")[0]["evidence"]["traces"] == ["r1", "alone"]
