import numpy as np
import pytest

from auditor.core import panel_report
from auditor.core.decision.combining import decide
from tests.support.inputs import audited, doubts, event, found

RATES = ("true_pass_rate", "false_accepts", "false_rejects")


def report(*groups):
    """Each group is the judges' answers (p, f, or - for none), its size, and its good and bad labels."""
    words = {"p": "pass", "f": "fail", "-": None, "h": "partial"}
    rows = [[words[mark] for mark in said] for said, size, _, _ in groups for _ in range(size)]
    truth = [
        label
        for _, size, good, bad in groups
        for label in ["pass"] * good + ["fail"] * bad + [None] * (size - good - bad)
    ]
    return panel_report(dict(zip("abcd", zip(*rows, strict=True), strict=False)), truth)


def triple(figure):
    return figure["value"], figure["low"], figure["high"]


def verdict(item, judge, said, **fields):
    fields |= {"verdict": said} if said else {"error": "timeout"}
    return event("verdict", judge, "gpt-4o", trace=f"t{item}", **fields)


def label(item, truth, **fields):
    return event("label", trace=f"t{item}", truth=truth, **fields)


def panel_of(events, *configs):
    return audited(events, *configs)["points"]["forge"]["panel"]


def test_the_worked_example():
    decision = report(("p", 800, 45, 5), ("f", 200, 10, 40))["decision"]
    assert [decision[key]["value"] for key in ("pass_rate", *RATES)] == pytest.approx(
        [0.8, 0.76, 1 / 3, 1 / 19]
    )
    assert triple(decision["true_pass_rate"]) == pytest.approx((0.76, 0.673, 0.818), abs=0.008)
    assert triple(decision["false_accepts"]) == pytest.approx((1 / 3, 0.16, 0.52), abs=0.02)
    assert triple(decision["false_rejects"]) == pytest.approx((0.0526, 0.029, 0.086), abs=0.004)


def test_uneven_labels_weight_each_judge_and_withhold_what_compares_them():
    block = report(
        ("ppp", 3000, 135, 15), ("pfp", 300, 240, 60), ("ffp", 200, 40, 160), ("fff", 500, 20, 480)
    )
    assert block["decision"]["labelling"] == "uneven"
    assert block["decision"]["false_accepts"]["value"] == pytest.approx(360 / 1000)
    assert [block["judges"][name]["false_accepts"]["value"] for name in "abc"] == pytest.approx(
        [0.36, 0.3, 0.52]
    )
    assert block["judges"]["a"]["accuracy"]["value"] == pytest.approx(1 - 420 / 4000)
    for key in ("mean_phi", "effective_votes", "majority_accuracy", "condorcet_gap"):
        assert "no random sample" in block[key]["reason"]
    assert not {"correlation", "voting", "by_class", "keep"} & block.keys()
    assert block["labelled"] == 1150
    assert block["agreement"]["value"] > 0.9


def test_labels_on_split_votes_do_not_stand_in_for_unanimous_ones():
    decision = report(("ppp", 3000, 0, 0), ("pfp", 300, 280, 20), ("ffp", 200, 40, 160))["decision"]
    assert "10 more passed items of a kind" in decision["false_accepts"]["reason"]


def test_thin_strata_are_merged_when_they_were_labelled_alike():
    decision = report(("ppp", 900, 88, 2), ("pfp", 100, 5, 3), ("ffp", 60, 2, 4), ("fff", 70, 0, 7))[
        "decision"
    ]
    assert decision["true_pass_rate"]["value"] == pytest.approx((1000 * 93 / 98 + 130 * 2 / 13) / 1130)


@pytest.mark.parametrize(("labels", "more"), [(9, 1), (10, None)])
def test_a_side_needs_ten_labels(labels, more):
    decision = report(("p", 400, 36, 4), ("f", 100, 1, labels - 1))["decision"]
    assert (decision["false_accepts"]["value"] is None) == bool(more)
    assert decision["precision"]["value"] == 0.9
    assert not more or decision["labels_needed"] == {
        "more": 1,
        "reason": "A first estimate needs labels on 1 more failed item.",
    }


def test_a_small_side_that_is_all_labelled_is_enough():
    assert report(("p", 97, 90, 7), ("f", 3, 0, 3))["decision"]["false_accepts"]["value"] == pytest.approx(
        0.7
    )


def test_without_a_bad_label_false_accepts_are_unknown_and_not_zero():
    decision = report(("p", 500, 50, 0))["decision"]
    assert decision["false_accepts"] == {"value": None, "reason": "none of the 50 labelled items is bad"}
    assert decision["labels_needed"]["more"]
    assert "at_most" not in decision["informedness"]["a"]


def test_the_labels_asked_for_do_narrow_the_interval():
    more = report(("p", 8000, 72, 8), ("f", 2000, 4, 16))["decision"]["labels_needed"]["more"]
    times = -(-(100 + more) // 100)
    after = report(("p", 8000, 72 * times, 8 * times), ("f", 2000, 4 * times, 16 * times))["decision"]
    assert after["false_accepts"]["high"] - after["false_accepts"]["low"] == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize(
    ("combine", "expected"),
    [("majority", [1, 0, 1, 0, -1]), ("all", [0, 0, -1, 0, -1]), ("any", [1, 1, 1, -1, -1])],
)
def test_ties_and_missing_answers(combine, expected):
    votes = np.array([[1, 1, 0], [1, 0, -1], [1, 1, -1], [0, 0, -1], [-1, -1, -1]])
    assert decide(votes, combine, votes == -1).tolist() == expected


def test_a_tie_fails_and_the_notes_say_so():
    decision = report(("pp", 60, 55, 5), ("pf", 20, 15, 5), ("ff", 20, 2, 18))["decision"]
    assert decision["pass_rate"]["value"] == 0.6
    assert decision["notes"] == ["A tie is no majority, so it counts as a fail: 20 here."]


def test_a_third_class_is_no_pass():
    decision = report(("p", 60, 55, 5), ("h", 20, 10, 10), ("f", 20, 2, 18))["decision"]
    assert decision["pass_rate"]["value"] == 0.6
    assert "“partial”" in decision["notes"][0]


def test_classes_have_no_false_accepts_and_uneven_labels_withhold_their_accuracy():
    said = ["cat"] * 500 + ["dog"] * 500
    block = panel_report({"a": said}, [None] * 480 + said[480:])
    assert block["decision"]["false_accepts"]["value"] is None
    assert "no random sample" in block["judges"]["a"]["accuracy"]["reason"]


def test_a_second_opinion_on_a_few_passes_is_no_cascade():
    decision = report(("p-", 800, 0, 0), ("pp", 90, 0, 0), ("pf", 10, 0, 0), ("f-", 100, 0, 0))["decision"]
    assert (decision["combine"], decision["source"]) == ("majority", "assumed")


def test_a_declared_cascade_whose_stages_saw_everything_has_a_correlation_and_no_order():
    random = np.random.default_rng(0)
    events = [
        verdict(item, judge, "pass" if (item % 3 > 0) != (random.random() < 0.2) else "fail")
        for item in range(300)
        for judge in ("screen", "review")
    ] + [label(item, "pass" if item % 3 else "fail") for item in range(300)]
    panel = panel_of(events, "points: {forge: {combine: cascade}}")
    assert "stages" not in panel["decision"]
    assert panel["decision"]["false_accepts"]["value"] == pytest.approx(0.04, abs=0.04)
    assert panel["mean_phi"]["value"] == pytest.approx(0, abs=0.15)


def test_a_judge_that_often_errs_leaves_an_all_untold():
    events = [verdict(item, "a", "pass" if item % 4 else "fail") for item in range(100)]
    events += [verdict(item, "b", "pass" if item < 50 else None) for item in range(100)]
    decision = panel_of(events, "points: {forge: {combine: all}}")["decision"]
    assert "38% of the items undecided" in decision["pass_rate"]["reason"]


def test_criteria_must_all_pass_and_a_measurement_beside_them_decides_nothing():
    events = []
    for item in range(120):
        events += [
            verdict(item, "judge", "pass" if item % 4 else "fail", criterion="tone"),
            verdict(item, "judge", "pass" if item % 3 else "fail", criterion="facts"),
            event("verdict", "timer", trace=f"t{item}", criterion="latency", score=100 + item),
            label(item, "pass" if item % 2 and item % 3 else "fail"),
        ]
    decision = panel_of(events)["decision"]
    assert (decision["combine"], decision["source"], decision["items"]) == ("all", "observed", 120)
    assert [decision[key]["value"] for key in ("pass_rate", *RATES)] == pytest.approx([0.5, 1 / 3, 0.25, 0])
    either = panel_of(events, "points: {forge: {combine: any}}")["decision"]
    assert (either["source"], either["pass_rate"]["value"]) == ("declared", pytest.approx(11 / 12))


def loops(labelled):
    """Every other item is failed, repaired and passed. A quarter of what passes is bad."""
    events = []
    for item in range(200):
        answers = ["fail", "pass"] if item % 2 else ["pass"]
        for attempt, said in enumerate(answers):
            events.append(verdict(item, "judge", said, attempt=attempt))
            if labelled(attempt, len(answers)):
                events.append(
                    label(item, "pass" if said == "pass" and item % 8 > 1 else "fail", attempt=attempt)
                )
    return events


def test_labels_on_last_attempts_give_the_precision_alone():
    document = audited(loops(lambda attempt, attempts: attempt == attempts - 1))
    panel = document["points"]["forge"]["panel"]
    assert panel["decision"]["precision"]["value"] == 0.75
    for figure in (*map(panel["decision"].get, RATES), panel["judges"]["judge"]["accuracy"]):
        assert "last attempts" in figure["reason"]
    assert not found(document, "judge-uninformative")
    assert doubts(document, "judge-unreliable")


def test_labels_on_first_attempts_measure_first_attempts():
    decision = panel_of(loops(lambda attempt, _: attempt == 0))["decision"]
    assert (decision["pass_rate"]["value"], decision["false_accepts"]["value"]) == pytest.approx((0.5, 0.2))


def test_items_of_one_trace_that_are_alike_widen_the_intervals():
    def width(per_trace):
        events = [
            event(
                "verdict", "judge", trace=f"t{item // per_trace}", item=f"i{item}", verdict=said, truth=truth
            )
            for item in range(400)
            for said, truth in [("pass" if item < 300 else "fail", "pass" if item < 240 else "fail")]
        ]
        figure = panel_of(events)["decision"]["false_accepts"]
        return figure["high"] - figure["low"]

    assert width(10) > 2.5 * width(1)


def test_uneven_labels_do_not_measure_confidence():
    events = [verdict(item, "judge", "pass" if item % 2 else "fail", confidence=0.99) for item in range(400)]
    events += [
        label(item, "pass" if item % 4 else "fail") for item in range(400) if item < 30 or not item % 2
    ]
    assert "no random sample" in doubts(audited(events), "miscalibrated-confidence")[0]
