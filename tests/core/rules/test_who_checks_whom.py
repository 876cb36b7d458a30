import pytest

from auditor.core.lineup.tolerance import groups_within
from tests.support.inputs import CONFIGS, audited, doubts, event, found, is_quiet, rules_in, shared_pair

GPT, CLAUDE, GEMINI = "gpt-4o", "claude-opus-4-5", "gemini-2.5-pro"


def point(*components, rest="guards: [test]"):
    listed = ", ".join(f"c{number}: {{{text}}}" for number, text in enumerate(components))
    return f"points: {{forge: {{components: {{{listed}}}, {rest}}}}}"


def seats(*pairs, **options):
    return point(*(f"role: {role}, model: {model}" for role, model in pairs), **options)


def promotion(*models):
    return event(
        "promotion", evidence=[{"agent": f"a{n}", "session": n, "model": m} for n, m in enumerate(models)]
    )


def pair(judge):
    return f"models: {{k: {judge}}}\n" + point("role: judge, keys: [k]", f"role: repairer, model: {GPT}")


WATCHDOG = "role: watchdog, model: none"
# Each rule with the events and configuration on which it fires, stays quiet, and cannot tell.
CASES = {
    "shared-on-fallback": [
        ([], pair(f"{{model: {CLAUDE}, fallbacks: [{spare}]}}")) for spare in (GPT, GEMINI)
    ],
    "shared-family": [([], pair(model)) for model in ("gpt-4o-mini", CLAUDE)],
    "self-grading": [
        ([event("verdict", "j", GPT, author_model=model)], "") for model in (GPT, CLAUDE, "house")
    ],
    "watchdog-shares-model": [
        ([event("watchdog", "w", GPT, supervised_model=m)], "") for m in (GPT, CLAUDE, None)
    ],
    "panel-monoculture": [
        ([], seats(("judge", GPT), ("judge", CLAUDE), ("judge", m))) for m in (GPT, GEMINI, "x")
    ],
    "single-extractor": [([promotion(GPT, model)], "") for model in ("gpt-4o-2024-08-06", CLAUDE, None)],
    "unresolved-model": [([event("verdict", "j", model)], "") for model in ("mistral-large-latest", "none")],
    "config-drift": [
        ([event("verdict", "c0", m)], seats(("judge", GPT))) for m in (CLAUDE, "azure/gpt-4o", "house")
    ],
    "unguarded-decision": [([], seats(("judge", model), rest="")) for model in (GPT, "none")],
    "model-feeds-guard": [
        ([], seats(("judge", GPT), rest=f"guards: [{g}]")) for g in ("count", "count, human")
    ],
    "repairer-sees-score": [
        ([], point(f"role: repairer, sees: [{s}]")) for s in ("judgeScore", "underscore", "")
    ],
    "unbounded-repair": [([], point(f"role: repairer, {limit}")) for limit in ("", "max_attempts: 0")],
    "watchdog-recursion": [
        ([], point(f"{WATCHDOG}, timeout_s: 5, under_lease: true")),
        ([], point(f"{WATCHDOG}, timeout_s: 5")),
        ([event("watchdog", "w")], ""),
    ],
    "watchdog-unsafe-default": [
        ([], point(f"{WATCHDOG}, on_failure: {{{default}}}"))
        for default in ("budget: renew", "lease: renew", "")
    ],
}


@pytest.mark.parametrize("rule", CASES)
def test_a_rule_fires_stays_quiet_or_cannot_tell(rule):
    fires, quiet, *thin = (audited(*case) for case in CASES[rule])
    assert len(found(fires, rule)) == 1
    assert is_quiet(quiet, rule)
    assert all(doubts(document, rule) and not found(document, rule) for document in thin)


def test_the_sample_platform_has_five_findings_each_with_its_line():
    findings = audited((), (CONFIGS / "platform.yaml").read_text())["findings"]
    assert [
        (one["point"], one["rule"], one["components"], one["evidence"]["location"]["line"])
        for one in findings
    ] == [
        ("forge", "shared-model-key", ["examiner", "surgeon"], 12),
        ("forge", "self-grading", ["builder", "examiner"], 12),
        ("memory", "single-extractor", ["sales-notes", "support-notes"], 24),
        ("forge", "unguarded-decision", ["examiner"], 8),
        ("memory", "model-feeds-guard", ["grouper"], 19),
    ]
    steps = [
        (step["kind"], step["name"], step["line"]) for step in findings[0]["evidence"]["paths"][0]["steps"]
    ]
    assert steps == [
        ("component", "examiner", 12),
        ("key", "role.reasoning", 3),
        ("model", "anthropic/claude-sonnet-4-5", 3),
    ]


def test_the_mended_platform_has_none():
    assert rules_in(audited((), (CONFIGS / "platform-mended.yaml").read_text())) == []


def test_keys_that_fall_back_on_each_other_reach_only_their_models():
    models = f"models: {{a: {{model: {GPT}, fallbacks: [b]}}, b: {{model: {CLAUDE}, fallbacks: [a]}}}}\n"
    document = audited(
        (), models + point("role: judge, keys: [a]", "role: repairer, keys: [b], max_attempts: 1")
    )
    assert [(one["rule"], one["cause"]) for one in document["findings"]] == [
        ("shared-on-fallback", "claude-opus-4.5"),
        ("shared-on-fallback", "gpt-4o"),
    ]


def test_a_watchdog_without_a_timeout_is_unbounded():
    assert found(audited((), point(WATCHDOG)), "watchdog-recursion")[0]["cause"] == "timeout"


def test_faults_are_tolerated_by_seats_models_and_families():
    assert (groups_within([2, 1, 1], 1), groups_within([2, 2, 2, 1], 2)) == (0, 1)
    judges = [event("verdict", f"j{n}", model) for n, model in enumerate([GPT, GPT, "gpt-5", CLAUDE, GEMINI])]
    tolerance = audited(judges)["points"]["forge"]["models"]["tolerance"]
    assert {level: counts["majority"] for level, counts in tolerance.items()} == {
        "seats": 2,
        "models": 1,
        "families": 0,
    }


@pytest.mark.parametrize(
    ("terms", "waived"),
    [
        ("until: 2026-06-01", True),
        ("until: 2026-05-31", False),
        ("point: other", False),
        ("components: [examiner, surgeon], models: [openai/gpt-4o]", True),
        ("components: [examiner]", False),
        ("models: [gpt-5]", False),
    ],
)
def test_a_waiver_covers_only_what_it_names_until_it_expires(terms, waived):
    document = audited(shared_pair(), f"waivers: [{{rule: shared-model, reason: tests decide, {terms}}}]")
    assert found(document, "shared-model")[0]["waived"] is waived
