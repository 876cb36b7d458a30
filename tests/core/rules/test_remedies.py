import pytest

from auditor.core.lineup.remedies import TRY_FIRST
from tests.support.inputs import audited, event, found


def declared(rest="", **components):
    roles = {"examiner": "judge", "critic": "judge", "surgeon": "repairer, max_attempts: 2"}
    lines = "".join(f"      {name}: {{role: {roles[name]}, {how}}}\n" for name, how in components.items())
    return f"{rest}\npoints:\n  forge:\n    guards: [test]\n    components:\n{lines}"


def remedy(configuration, rule="shared-model"):
    (finding,) = found(audited((), configuration), rule)
    return finding["remedy"]


def on_one_model(configuration):
    events = [event("verdict", "examiner", model="gpt-4o"), event("repair", "surgeon", model="gpt-4o")]
    (finding,) = found(audited(events, configuration), "shared-model")
    return finding


def test_every_judge_that_keeps_the_finding_open_is_told_to_move():
    advice = remedy(declared(examiner="model: gpt-4o", critic="model: gpt-4o", surgeon="model: gpt-4o"))
    assert "Change the model of critic" in advice
    assert "Change the model of examiner" in advice


def test_the_line_to_change_is_the_use_of_an_alias_and_not_the_alias():
    advice = remedy(declared("aliases: {prod: gpt-4o}", examiner="model: prod", surgeon="model: gpt-4o"))
    assert advice.endswith(f":6) to a model outside the gpt family. {TRY_FIRST}")


@pytest.mark.parametrize(
    ("pool", "rule", "start"),
    [
        ("big, grok-4", "shared-model", "Take every entry that leads to gpt-4o out of the pool own"),
        ("o3, gpt-5, grok-4", "shared-family", "Take every entry that leads to a model of the gpt family"),
        ("o3, gpt-5", "shared-family", "Bind own"),
    ],
)
def test_a_pool_loses_all_that_is_shared_and_is_never_emptied(pool, rule, start):
    models = f"models:\n  big: gpt-4o\n  own: [{pool}]"
    advice = remedy(declared(models, examiner="keys: [own]", surgeon="model: gpt-4o"), rule)
    assert advice.startswith(start)
    assert ":3)" in advice


def test_an_alias_means_the_model_even_where_a_key_is_named_after_it():
    names = "models: {gpt-4o: azure/exam}\naliases: {azure/exam: gpt-4o}"
    document = audited((), declared(names, examiner="keys: [gpt-4o]", surgeon="model: openai/gpt-4o"))
    assert [finding["rule"] for finding in document["findings"]] == ["shared-model"]


def test_an_unknown_name_in_the_configuration_mends_nothing():
    finding = on_one_model(declared(examiner="model: prod", surgeon="model: gpt-4o"))
    assert "status" not in finding["evidence"]
    assert finding["remedy"] == f"Run examiner on a model outside the gpt family. {TRY_FIRST}"


def test_a_mended_repairer_is_named_as_the_one_to_deploy():
    finding = on_one_model(declared(examiner="model: gpt-4o", surgeon="model: grok-4"))
    assert finding["remedy"] == "Deploy the configuration: surgeon still runs on gpt-4o."
