from random import Random

import pytest

from auditor.core.clock import DAY, MINUTE
from auditor.core.experiments.block import noise_floor
from tests.support.inputs import NOW, audited, doubts, event, found, is_quiet


def experiment(outcomes, identical=0, name="e", **place):
    """One case for each pair of outcomes. The arms share each item's name, as they often do."""
    for case, pair in enumerate(outcomes):
        for arm, won in zip(("control", "memory"), pair, strict=True):
            where = {"trace": f"{name}-{arm}-{case}", "item": f"q{case}", **place}
            prompt = f"h{case}" if case < identical else f"h{case}{arm}"
            yield event("output", "w", "none", experiment=name, arm=arm, prompt_hash=prompt, **where)
            yield event("verdict", "tests", "none", verdict="pass" if won else "fail", **where)


def outcomes(only_b, only_a, n):
    return [(False, True)] * only_b + [(True, False)] * only_a + [(True, True)] * (n - only_b - only_a)


def canary(arm, expected, found, **fields):
    return {"kind": "canary", "experiment": "e", "arm": arm, "expected": expected, "found": found, **fields}


def test_the_paired_effect_and_the_noise_floor_match_the_worked_examples():
    result = audited(experiment(outcomes(8, 2, 40)))["experiments"]["e"]
    assert (result["effect"]["value"], result["comparisons"][0]["p"]) == (0.15, pytest.approx(0.109375))
    assert noise_floor(20, 100, 100)["value"] == pytest.approx(0.088, abs=0.0005)


def test_identical_arms_get_no_winner_however_lopsided():
    document = audited(experiment(outcomes(20, 0, 100), identical=100))
    result = document["experiments"]["e"]
    assert (result["identical_share"]["value"], result["effect"]["value"]) == (1, None)
    assert result["comparisons"][0]["winner"] is None
    assert result["noise_floor"]["value"] == pytest.approx(0.088, abs=0.0005)
    assert [(one["rule"], one["severity"]) for one in document["findings"]] == [
        ("identical-arms", "critical")
    ]


def test_half_identical_is_medium_and_only_the_other_half_is_tested():
    document = audited(experiment(outcomes(40, 0, 80), identical=40))
    assert found(document, "identical-arms")[0]["severity"] == "medium"
    assert (document["experiments"]["e"]["effect"]["value"], document["experiments"]["e"]["effect"]["n"]) == (
        0,
        40,
    )
    assert is_quiet(audited(experiment(outcomes(0, 0, 10), identical=4)), "identical-arms")
    assert doubts(
        audited(one | {"prompt_hash": None} for one in experiment(outcomes(0, 0, 3))), "identical-arms"
    )


def test_within_noise_fires_stays_quiet_or_cannot_tell():
    assert found(audited(experiment(outcomes(8, 2, 40))), "within-noise")
    ahead = audited(experiment(outcomes(2, 14, 40)))
    assert "chance could still explain" in doubts(ahead, "within-noise")[0]
    assert ahead["experiments"]["e"]["comparisons"][0]["winner"] is None
    won = audited(experiment(outcomes(2, 18, 40)))
    assert is_quiet(won, "within-noise")
    assert won["experiments"]["e"]["comparisons"][0]["winner"] == "control"
    assert "needs 30" in doubts(audited(experiment(outcomes(8, 2, 20))), "within-noise")[0]


def test_arms_are_verified_by_canaries_from_any_point_or_by_a_stable_repeat():
    runs = list(experiment(outcomes(0, 0, 3)))
    both = [canary("memory", True, True), canary("control", False, False)]
    assert found(audited([*runs, both[0]]), "unverified-arms")
    assert found(
        audited([*runs, runs[0] | {"trace": "again", "prompt_hash": "timestamped"}]), "unverified-arms"
    )
    assert is_quiet(audited([*runs, runs[0] | {"trace": "again"}]), "unverified-arms")
    document = audited([*both, *runs])
    assert is_quiet(document, "unverified-arms")
    assert is_quiet(document, "canary-failed")
    assert {name: one["point"] for name, one in document["experiments"].items()} == {"e": "forge"}


@pytest.mark.parametrize(("expected", "words"), [(True, "never reached"), (False, "leaked into")])
def test_a_failed_canary_stands_unless_it_was_mended_before_the_run(expected, words):
    start = NOW - DAY
    failed, passed = (
        canary("a", expected, not expected, time=start),
        canary("a", expected, expected, time=start + 2 * MINUTE),
    )
    assert words in found(audited([failed]), "canary-failed")[0]["summary"]
    assert is_quiet(audited([failed, passed]), "canary-failed")
    tainted = experiment(outcomes(0, 0, 1), point="default", time=start + MINUTE)
    assert found(audited([failed, passed, *tainted]), "canary-failed")
    assert doubts(audited([canary("a", None, None)]), "canary-failed")


def test_any_order_of_arrival_gives_the_same_result():
    events = [
        one | {"id": str(seq), "seq": seq}
        for seq, one in enumerate(experiment(outcomes(8, 2, 80), identical=35))
    ]
    assert audited(Random(1).sample(events, len(events)))["experiments"] == audited(events)["experiments"]


def test_arms_that_name_no_experiment_are_one_named_after_the_point():
    document = audited(experiment(outcomes(0, 0, 3), identical=3, name=None))
    assert [finding["cause"] for finding in found(document, "identical-arms")] == ["forge"]
