import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.core.identity import MAX_NAME_LENGTH, identify
from tests.shared_data import SAMPLES

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def sample_rows():
    with (SAMPLES / "model-names.csv").open(newline="") as file:
        return [(row["name"], row["model"] or None, row["family"] or None) for row in csv.DictReader(file)]


def further_rows():
    for block in Path(__file__).with_name("spellings.txt").read_text().split("\n\n")[1:]:
        heading, *names = block.splitlines()
        model, family = (None if word == "-" else word for word in heading.split())
        yield from ((name, model, family) for name in names)


ROWS = [*sample_rows(), *further_rows()]
MODELS = sorted({model for _, model, _ in ROWS if model})
PIECES = sorted({piece for name, _, _ in ROWS for piece in name.replace("/", "-").split("-")})
jumbles = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from("----/:._@")), max_size=6).map(
    lambda pairs: "".join(piece + separator for piece, separator in pairs)[:-1]
)


@pytest.mark.parametrize(("name", "model", "family"), ROWS)
def test_a_spelling_resolves_to_its_model_and_family(name, model, family):
    identity = identify(name)
    assert (identity.name, identity.model, identity.family) == (name, model, family)


def test_names_share_a_key_only_if_they_are_one_model():
    labels_by_key = {}
    for name, model, _ in ROWS:
        labels_by_key.setdefault(identify(name).key, set()).add(model or name)
    assert [labels for labels in labels_by_key.values() if len(labels) > 1] == []
    assert len(labels_by_key) == len({model or name for name, model, _ in ROWS})


@pytest.mark.parametrize("name", ["none", "None", " NONE "])
def test_none_is_no_model(name):
    assert (identify(name).key, identify(name).family) == ("none", None)


def test_opaque_names_are_equal_only_after_trimming_and_case_folding():
    assert identify(" Azure/Exam-Prod ").key == identify("azure/exam-prod").key
    assert len({identify(name).key for name in ("azure/exam-prod", "exam-prod", "exam_prod")}) == 3


def test_a_name_beyond_the_length_limit_is_opaque():
    assert identify("/gpt-4o".rjust(MAX_NAME_LENGTH, "x")).model == "gpt-4o"
    assert identify("/gpt-4o".rjust(MAX_NAME_LENGTH + 1, "x")).model is None


@seeded
@given(
    st.sampled_from(MODELS),
    st.sampled_from(["", "openrouter/acme/", "openai:chat:", "accounts/acme/models/", "databricks-"]),
    st.sampled_from(["", ":free", "-fp8", "@20270131", "-2027-01-31", ".Q4_K_M.gguf"]),
    st.sampled_from([str, str.upper]),
)
def test_hosts_snapshots_and_case_do_not_change_the_model(model, host, suffix, case):
    assert identify(case(host + model + suffix)).model == model


@seeded
@given(st.sampled_from(MODELS), st.sampled_from(["my-{}", "{}-prod", "azure/{}-acme", "{}-judge-2"]))
def test_a_deployment_named_after_a_model_is_not_a_known_model(model, template):
    assert identify(template.format(model)).model is None


@seeded
@given(
    st.sampled_from(["gpt-{}-mini", "claude-opus-{}", "gemini-{}-pro", "llama-{}-70b", "mistral-large-{}"]),
    st.lists(st.tuples(st.integers(5, 9), st.integers(1, 9)), min_size=2, max_size=2, unique=True),
)
def test_future_versions_join_across_spellings_and_stay_apart(template, versions):
    dotted = [identify(template.format(f"{major}.{minor}")).model for major, minor in versions]
    dashed = [identify(template.format(f"{major}-{minor}")).model for major, minor in versions]
    assert dotted == dashed
    assert len(set(dotted) - {None}) == 2


@seeded
@given(jumbles | st.text(max_size=MAX_NAME_LENGTH))
def test_any_text_is_opaque_or_has_a_model_that_names_itself(name):
    identity = identify(name)
    if identity.model is None:
        assert identity.key == name.strip().casefold()
    else:
        again = identify(identity.model)
        assert identity.family
        assert (again.model, again.family) == (identity.model, identity.family)
