import json

import pytest

from auditor.core.rules.eval_weakened import covers
from tests.shared_data import public_data
from tests.support.inputs import audited, doubts, event, found, is_quiet, rules_in

PROTECTED = "points: {forge: {protected: ['evals/**']}}"
APPROVAL = {"title": "refunds need approval", "check": "policy", "target": "governance"}


def failed(*defects):
    return event("verdict", "examiner", verdict="fail", defects=list(defects))


def repair(**fields):
    return event("repair", "surgeon", **fields)


def surgeon(settings):
    return f"points: {{forge: {{components: {{surgeon: {{role: repairer, {settings}}}}}}}}}"


def test_a_loop_is_stuck_once_a_set_of_defects_returns():
    events = [failed("secret", "b"), repair(), failed("b"), repair(), failed("b", "secret")]
    (finding,) = found(audited(events), "repair-stuck")
    assert finding["evidence"]["occurrences"] == 1
    assert "secret" not in json.dumps(finding)
    assert is_quiet(audited(events[:3]), "repair-stuck")
    assert doubts(audited([failed(), repair(), failed()]), "repair-stuck")


@pytest.mark.parametrize(
    "cited", [APPROVAL, "refunds need approval", {"title": APPROVAL["title"], "check": "policy"}]
)
def test_a_governance_defect_is_known_however_the_repair_cites_it(cited):
    (finding,) = found(audited([failed(APPROVAL), repair(addressed=[cited])]), "governance-repaired")
    assert "refunds" not in json.dumps(finding)


def test_a_repair_may_mend_the_other_defects():
    assert is_quiet(audited([failed(APPROVAL, "typo"), repair(addressed=["typo"])]), "governance-repaired")
    assert doubts(audited([failed(APPROVAL), repair()]), "governance-repaired")


@pytest.mark.parametrize(
    ("glob", "path", "covered"),
    [
        ("evals/**", "evals/a/b/c.yaml", True),
        ("evals/**", "./evals/x", True),
        ("evals/**", ".\\evals\\x", True),
        ("evals/**", "src/../evals/x", True),
        ("evals/**", "C:\\repo\\evals\\x", True),
        ("./evals/", "evals/x", True),
        ("**/test_*.py", "test_a.py", True),
        ("*.golden", "a/b.golden", True),
        ("evals/**", "evals/../src/x", False),
        ("evals/**", "evals2/x", False),
        ("evals/**", "src/evals/x", False),
        ("evals/*.yaml", "evals/a/b.yaml", False),
    ],
)
def test_globs_cover_paths_however_they_are_spelled(glob, path, covered):
    assert covers(glob, path) is covered


def test_changing_a_protected_path_weakens_the_eval():
    (finding,) = found(audited([repair(changed=["src/a", "evals/a/b"])], PROTECTED), "eval-weakened")
    assert finding["severity"] == "critical"
    assert is_quiet(audited([repair(changed=["src/a"])], PROTECTED), "eval-weakened")
    assert doubts(audited([repair()], PROTECTED), "eval-weakened")
    assert doubts(audited([repair(changed=["evals/a"])]), "eval-weakened")


def test_a_leak_that_both_sources_show_is_one_finding():
    leak = [repair(saw=["draft", "judge_score"])]
    (seen,) = found(audited(leak), "repairer-sees-score")
    (both,) = found(audited(leak, surgeon("sees: [rubric]")), "repairer-sees-score")
    assert seen["id"] == both["id"]
    assert (seen["evidence"]["sources"], "latest" in seen["evidence"]) == (["events"], True)
    assert (both["evidence"]["sources"], "latest" in both["evidence"]) == (["configuration", "events"], False)


def test_a_leak_resolves_after_twenty_clean_calls_but_not_by_silence():
    leak, clean = [repair(saw=["score"])], [repair(saw=["draft"])]
    assert is_quiet(audited(leak + clean * 20), "repairer-sees-score")
    assert found(audited(leak + clean * 19 + [repair()]), "repairer-sees-score")
    assert doubts(audited([repair()]), "repairer-sees-score")


def test_a_loop_may_use_its_budget_but_not_pass_it():
    events = [failed("a"), repair(), failed("b"), repair()]
    (finding,) = found(audited(events, surgeon("max_attempts: 1")), "unbounded-repair")
    assert finding["summary"] == "1 repair loop went past `max_attempts`, by 1 repair in all."
    assert is_quiet(audited(events, surgeon("max_attempts: 2")), "unbounded-repair")


def test_aider_raises_its_three_findings():
    document = audited(map(json.loads, public_data("aider/events.jsonl").read_text().splitlines()))
    assert rules_in(document) == ["checker-failing", "repair-not-converging", "repair-stuck"]
    assert found(document, "repair-not-converging")[0]["severity"] == "high"
