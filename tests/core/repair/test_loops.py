import subprocess
import sys

import pytest

from auditor.core.defects import fingerprint
from auditor.core.events import Repair, Verdict
from auditor.core.repair.loops import SILENCE, find_loops
from tests.core.repair.timelines import check, history_of, loop


def outcomes(events, **how):
    return [found.outcome for found in find_loops(history_of(events, **how))]


@pytest.mark.parametrize(
    ("marks", "outcome"),
    [
        ("ab a +", "converged"),
        ("a + !", "converged"),
        ("a !", "unknown"),
        ("? ? a", "unknown"),
        ("a a", "stalled"),
        ("a ! a", "stalled"),
        ("a b", "stalled"),
        ("a b a", "oscillating"),
        ("a + a", "oscillating"),
        ("a bc", "regressing"),
        ("a + b", "regressing"),
        ("ab a", "exhausted"),
        ("+ ab a", "exhausted"),
        ("a a + ?", "stalled"),
    ],
)
def test_an_ended_loop_is_classed_by_its_defects(marks, outcome):
    assert outcomes(loop(marks), all_ended=True) == [outcome]


def test_work_that_never_failed_is_no_loop():
    assert outcomes(loop("! + +")) == []


def test_a_point_without_repairs_has_no_loops():
    assert outcomes(loop("a")) == []


def test_each_item_of_a_trace_has_its_own_loop_and_the_trace_ends_them_all():
    assert outcomes(loop("a a", item="x") + loop("ab a", item="y", end="failure")) == ["stalled", "exhausted"]


def test_silence_ends_a_loop_at_the_time_it_announced():
    [running] = find_loops(history_of(loop("ab a"), now=SILENCE + 1))
    [ended] = find_loops(history_of(loop("ab a"), now=running.ends_at))
    assert (running.outcome, running.ends_at) == ("open", SILENCE + 2)
    assert (ended.outcome, ended.ends_at) == ("exhausted", None)


def test_the_budget_ends_a_loop_once_its_last_attempt_is_checked():
    assert outcomes(loop("a a a")[:-1], max_attempts=2) == ["open"]
    assert outcomes(loop("a a a"), max_attempts=2) == ["stalled"]


def test_an_attempt_passes_when_every_judges_latest_usable_verdict_does():
    first = [check("a", "x"), check("b", "y")]
    second = [check("a", "x"), check("+", "x"), check("!", "x"), check("b", "y")]
    third = [check("+", "x"), check("+", "y"), Verdict(component="y", verdict="skipped")]
    [found] = find_loops(history_of([*first, Repair(), *second, Repair(), *third]))
    assert [(each.attempt, each.passed, each.defects) for each in found.checks] == [
        (0, False, {fingerprint("a"), fingerprint("b")}),
        (1, False, {fingerprint("b")}),
        (2, True, set()),
    ]
    assert len(found.repairs) == 2


def test_the_repair_analysis_does_not_load_numpy():
    code = "import sys, auditor.core.repair.block; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
