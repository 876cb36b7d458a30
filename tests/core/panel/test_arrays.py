import json
import subprocess
import sys

import numpy as np
import pytest

from auditor.core import panel_report
from tests.core.stats.simulated import EIGHT_ITEMS, simulated_errors
from tests.shared_data import public_data


def test_importing_the_core_leaves_numpy_alone():
    code = "import sys; from auditor.core import panel_report; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_eight_items_many_times_over_give_their_figures():
    panel = panel_report(np.tile(EIGHT_ITEMS, (25, 1)), ["reject"] * 200)
    voting = panel["voting"]
    assert panel["condorcet_gap"]["value"] == pytest.approx(3 / 32)
    assert (voting["best_accuracy"]["value"], voting["faults_tolerated"]) == (3 / 4, 0)
    assert voting["breach_rate"]["value"] == 3 / 8
    assert panel["judges"]["0"]["false_accepts"]["value"] == 1 / 4
    assert "false_rejects" not in panel["judges"]["0"]


@pytest.mark.parametrize(
    "answers",
    [
        [1, 0, None, 1],
        np.array([1.0, 0.0, np.nan, 1.0]),
        ["PASS ", "no", float("nan"), True],
        np.array(["yes", "fail", "", "pass"]),
        np.ma.array([1, 0, 7, 1], mask=[0, 0, 1, 0]),
    ],
)
def test_every_spelling_of_an_answer_or_a_gap_is_read_alike(answers):
    judge = panel_report({"a": answers}, [True, True, True, None])["judges"]["a"]
    assert (judge["verdicts"], judge["missing"], judge["false_rejects"]["value"]) == (3, 1, 1 / 2)


def test_the_order_of_items_and_judges_changes_nothing():
    random = np.random.default_rng(0)
    truth = random.integers(7, size=300)
    answers = (
        truth[:, None] + simulated_errors(random, 300, 4, phi=0.4) * random.integers(1, 7, (300, 4))
    ) % 7
    rows = random.permutation(300)
    panel = panel_report(dict(enumerate(answers.T)), truth)
    assert panel == panel_report({judge: answers[rows, judge] for judge in (2, 0, 3, 1)}, truth[rows])
    assert panel == json.loads(json.dumps(panel, allow_nan=False))
    assert panel["same_wrong_answer"]["uniform"] == 1 / 6


@pytest.mark.parametrize(
    "verdicts", [{"a": []}, {"a": [None], "b": [None]}, {"a": ["x"] * 200, "b": ["x"] * 200}]
)
def test_nothing_to_measure_gives_reasons(verdicts):
    panel = panel_report(verdicts, verdicts["a"])
    assert panel["effective_votes"]["value"] is panel["alpha"]["value"] is None
    assert json.dumps(panel, allow_nan=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"verdicts": {}}, "at least one judge"),
        ({"verdicts": {"a": [1, 0]}, "truth": [1]}, "truth: has 1 items"),
        ({"verdicts": {"a": "pass"}}, r"verdicts\['a'\]: expected a sequence"),
        ({"verdicts": [1, 0]}, "expected a mapping"),
        ({"verdicts": {"a": [1]}, "size": 2}, "odd number"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        panel_report(**arguments)


def test_too_many_panels_to_try_asks_for_a_shortlist():
    panel = panel_report(simulated_errors(np.random.default_rng(0), 200, 33), [0] * 200)
    assert "shortlist of at most 32" in panel["recommendation"]["gain"]["reason"]
    assert panel["against_best_judge"]["gain"]["low"] > 0


def test_the_labels_asked_for_make_the_interval_useful():
    errors = simulated_errors(np.random.default_rng(0), 2000, 5, phi=0.4)

    def needed(labels):
        return panel_report(errors, [0] * labels + [None] * (2000 - labels))["labels_needed"]["more"]

    assert needed(30) == 70
    assert (more := needed(100)) > 50
    assert needed(100 + 2 * more) == 0


def test_a_shadow_judge_gives_a_second_opinion_on_the_passes():
    shadow = ["fail"] * 10 + ["pass"] * 30 + [None] * 50 + ["fail"] * 10
    [opinion] = panel_report({"z": ["pass"] * 90 + ["fail"] * 10, "a": shadow})["second_opinions"]
    assert (opinion["judge"], opinion["overturned"]["value"], opinion["overturned"]["n"]) == ("z", 1 / 4, 40)


def test_a_million_tests_give_the_published_figures_in_under_two_gigabytes(request):
    script = request.config.rootpath / "benchmarks" / "nversion.py"
    run = subprocess.run([sys.executable, script, public_data("nversion")], capture_output=True, check=False)
    assert run.returncode == 0, run


def test_a_flawless_sample_does_not_give_certainty():
    panel = panel_report({"a": [1] * 100, "b": [1] * 100}, [1] * 100)
    assert panel["independent_accuracy"]["low"] < panel["independent_accuracy"]["value"] == 1
    assert panel["condorcet_gap"]["low"] < 0 < panel["condorcet_gap"]["high"]
