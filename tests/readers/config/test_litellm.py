import pytest

from auditor.core.config import Name
from auditor.core.resolution import Resolver
from auditor.core.roles import guess_role
from auditor.readers.records import UnreadableError
from tests.support.inputs import CONFIGS, audited, config, found

SAMPLE = (CONFIGS / "litellm.yaml").read_text()
GROUPS = """
model_list:
  - {model_name: a, litellm_params: {model: openai/gpt-4o}}
  - {model_name: b, litellm_params: {model: anthropic/claude-sonnet-4-5}}
  - {model_name: c, litellm_params: {model: gemini/gemini-2.5-pro}}
"""
GPT, CLAUDE, GEMINI = "gpt-4o", "claude-sonnet-4.5", "gemini-2.5-pro"


def reached(key, *texts, fallback=False):
    routes = Resolver(config(*texts)).routes(Name(key))
    return [route.model.model for route in routes if route.is_fallback == fallback]


def test_the_sample_shares_a_model_but_no_key():
    document = audited((), SAMPLE)
    (shared,) = found(document, "shared-model")
    assert set(shared["components"]) == {"examiner", "surgeon", "repairer", "fixer"}
    assert not found(document, "shared-model-key")
    assert [finding["components"] for finding in found(document, "unresolved-model")] == [["watchdog"]]


@pytest.mark.parametrize(
    ("more", "key", "models"),
    [
        ("  - {model_name: a, litellm_params: {model: gemini/gemini-2.5-pro}}", "a", [GPT, GEMINI]),
        ("router_settings: {model_group_alias: {a: b}}", "a", [CLAUDE]),
        ("router_settings: {model_group_alias: {a: b, b: a}}", "b", [GPT]),
        ("router_settings: {model_group_alias: {a: a}}", "a", [GPT]),
        ("router_settings: {model_group_alias: {x: y, y: a}}", "x", [None]),
        ("litellm_settings: {model_alias_map: {x: a}}", "x", [GPT]),
        ("  - {model_name: team/*, litellm_params: {model: openai/*}}", "team/gpt-4o", [GPT]),
        ("  - {model_name: team/*, litellm_params: {model: azure/*}}", "team/gpt-4o", [None]),
        ("  - {model_name: openai/gpt-4o, litellm_params: {model: o3}}", "a", [GPT]),
        ("  - {model_name: x, litellm_params: {model: gpt-4o, custom_llm_provider: azure}}", "x", [None]),
        ("  - {model_name: x, litellm_params: {model: os.environ/GPT_4O}}", "x", [None]),
        (
            "  - {model_name: x, litellm_params: {model: azure/o3}, model_info: {base_model: gpt-4o}}",
            "x",
            [GPT],
        ),
        ("  - {model_name: x, litellm_params: {model: gpt-4o}, model_info: {base_model: o3}}", "x", [GPT]),
    ],
)
def test_a_name_reaches_what_the_router_would_call(more, key, models):
    assert reached(key, GROUPS + more) == models


@pytest.mark.parametrize("section", ["router_settings", "litellm_settings"])
@pytest.mark.parametrize(
    "setting",
    [
        "fallbacks: [{a: [b]}]",
        "fallbacks: [{'*': [b]}]",
        "fallbacks: [{a: [{model: b}]}]",
        "default_fallbacks: [b]",
        "context_window_fallbacks: [{a: [b]}]",
        "content_policy_fallbacks: [{a: [b]}]",
    ],
)
def test_every_list_of_fallbacks_is_followed(section, setting):
    assert reached("a", f"{GROUPS}{section}: {{{setting}}}", fallback=True) == [CLAUDE]


def test_a_groups_own_fallbacks_replace_the_default():
    models = config(GROUPS + "router_settings: {fallbacks: [{a: [b]}], default_fallbacks: [c]}").models
    assert [[name.text for name in models[key].fallbacks] for key in "abc"] == [["b"], ["c"], []]


@pytest.mark.parametrize(
    ("ours", "key", "model"),
    [
        ("models: {examiner: examiner}", "examiner", GPT),
        ("aliases: {examiner: examiner}", "examiner", GPT),
        ("models: {surgeon: gemini-2.5-pro}", "fixer", GEMINI),
        ("models: {surgeon: repairer}", "surgeon", GPT),
        ("aliases: {watchdog: gemini-2.5-pro}", "watchdog", GEMINI),
        ("aliases: {azure/gpt-4o: gpt-4o}", "watchdog", GPT),
    ],
)
def test_our_file_wins_in_either_order(ours, key, model):
    assert reached(key, ours, SAMPLE) == reached(key, SAMPLE, ours) == [model]


def test_an_alias_finds_its_group_in_a_second_file():
    assert reached("x", "include: [g.yaml]\nrouter_settings: {model_group_alias: {x: a}}", GROUPS) == [GPT]


def test_roles_are_guessed_only_when_none_is_declared():
    point = config(SAMPLE, "points: {default: {guards: [test]}}").points["default"]
    assert (point.imported, point.guards, point.components["fixer"].role_guessed) == (True, ("test",), True)
    assert list(config(SAMPLE, "points: {p: {components: {j: {role: judge, keys: [fixer]}}}}").points) == [
        "p"
    ]


def test_what_the_file_cannot_settle_is_noted():
    included, roleless = config(GROUPS + "include: [more.yaml]").notes
    assert included.startswith("auditor.yaml:6: The included file more.yaml is missing")
    assert "No name suggests a role" in roleless


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("model_list:\n  - model_name: a", "needs litellm_params"),
        ("models: {}\nmodel_list: []", "unknown key"),
    ],
)
def test_a_fault_is_named_with_its_line(text, words):
    with pytest.raises(UnreadableError, match=f"line 2: .*{words}"):
        config(text)


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("LLMJudge", "judge"),
        ("prod.code_fixer-v2", "repairer"),
        ("repair-judge", "judge"),
        ("writer-review", "generator"),
        ("extract_facts", "extractor"),
        ("prefixer", None),
        ("gpt-4o", None),
    ],
)
def test_a_role_is_guessed_from_whole_words(name, role):
    assert guess_role(name) == role


@pytest.mark.parametrize(
    ("group", "model", "listed", "asked", "spares"),
    [
        ("openai/gpt-4o", "openai/gpt-4o", "gpt-4o", "openai/gpt-4o", [CLAUDE]),
        ("gpt-4o", "openai/gpt-4o", "openai/gpt-4o", "gpt-4o", [CLAUDE]),
        ("openai/*", "openai/*", "gpt-4o", "openai/gpt-4o", [CLAUDE]),
        ("team/gpt-4o", "openai/gpt-4o", "gpt-4o", "team/gpt-4o", []),
        ("gpt-4o", "openai/gpt-4o", "azure/gpt-4o", "gpt-4o", []),
    ],
)
def test_a_list_of_fallbacks_covers_a_name_with_or_without_its_provider(group, model, listed, asked, spares):
    more = f"  - {{model_name: {group}, litellm_params: {{model: {model}}}}}\n"
    more += f"router_settings: {{fallbacks: [{{{listed}: [b]}}]}}"
    assert reached(asked, GROUPS + more, fallback=True) == spares


def test_the_routers_list_replaces_only_the_general_list_of_its_kind():
    more = "router_settings: {fallbacks: [{a: [b]}]}\n"
    more += "litellm_settings: {fallbacks: [{a: [o3]}], context_window_fallbacks: [{a: [c]}]}"
    assert reached("a", GROUPS + more, fallback=True) == [CLAUDE, GEMINI]
