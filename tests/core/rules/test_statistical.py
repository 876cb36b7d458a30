from random import Random

import pytest

from tests.support.inputs import audited, doubts, event, found, is_quiet


def panel(items, hard_share):
    random = Random(1)
    for item in range(items):
        error_rate = 0.9 if random.random() < hard_share else 0.12
        for judge in "abcde":
            verdict = "pass" if random.random() < error_rate else "fail"
            yield event("verdict", judge, trace=f"t{item}", verdict=verdict, truth="fail")


def loops(count, failing):
    for loop in range(count):
        yield event("verdict", "j", trace=f"t{loop}", verdict="fail")
        yield event("repair", "r", trace=f"t{loop}")
        yield event("verdict", "j", trace=f"t{loop}", verdict="fail" if loop < failing else "pass")


def test_correlated_panel_fires_stays_quiet_or_cannot_tell():
    assert found(audited(panel(300, 0.25)), "correlated-panel")[0]["components"] == list("abcde")
    assert is_quiet(audited(panel(300, 0)), "correlated-panel")
    assert "100" in doubts(audited(panel(50, 0.25)), "correlated-panel")[0]


@pytest.mark.parametrize(("failing", "severities"), [(12, []), (25, ["medium"]), (50, ["high"])])
def test_repair_not_converging_goes_by_the_lower_limit(failing, severities):
    assert [
        one["severity"] for one in found(audited(loops(100, failing)), "repair-not-converging")
    ] == severities


def test_repair_not_converging_needs_twenty_loops():
    assert doubts(audited(loops(19, 19)), "repair-not-converging") == ["needs 20 ended loops; has 19"]


def test_a_configuration_changes_thresholds_and_severity():
    document = audited(loops(100, 12), "rules: {repair-not-converging: {share: 0.01, severity: low}}")
    assert found(document, "repair-not-converging")[0]["severity"] == "low"
