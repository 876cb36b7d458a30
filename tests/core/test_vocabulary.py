import random
from collections import Counter

import pytest

from auditor.core.config import PointConfig
from auditor.core.events import Verdict, content_digest
from auditor.core.vocabulary import Usage, Vocabulary
from auditor.core.words import fold
from tests.support.inputs import audited, doubts, event, found, records, rules_in

KINDS = [
    ("1", "0"),
    ("C", "I"),
    ("pass", "fail"),
    ("1", "2"),
    tuple("12345"),
    tuple("ABCD"),
    ("safe", "unsafe"),
]
KINDS += [("0",), ("1", "0", "0.5"), ("C", "P", "I"), ("none", "mild", "severe")]
STRAYS = ["-1", "0.5", "2", "0", "1", "7", "x", "P", "C", "pas", "ERROR", "#NV", "none", "valid", "yes", "??"]


def judged(pairs, **fields):
    return [
        event("verdict", "judge", "gpt-4o", trace=f"q{n}", verdict=said, truth=truth, **fields)
        for n, (said, truth) in enumerate(pairs)
    ]


def judge_of(document, name="judge"):
    return document["points"]["forge"]["panel"]["judges"][name]


@pytest.mark.parametrize("seed", range(300))
def test_one_stray_never_changes_what_the_rest_mean(seed):
    lots = random.Random(seed)
    said, labelled = (
        Counter({word: lots.randint(8, 30) for word in lots.choice(KINDS)}) for _ in ("said", "labelled")
    )
    labelled = lots.choice([Counter(), said.copy(), labelled])
    before = Vocabulary(Usage(said, labelled))
    stray = Counter([lots.choice(STRAYS)])
    after = Vocabulary(lots.choice([Usage(said + stray, labelled), Usage(said, labelled + stray)]))
    assert {word: after.read(word) for word in said + labelled} == {
        word: before.read(word) for word in said + labelled
    }


@pytest.mark.parametrize(
    "same",
    [
        [
            "pass",
            "Pass.",
            "**PASS**",
            '"pass"',
            "ＰＡＳＳ",
            "\u200bpass",
            "<b>pass</b>",
            "## Pass",
            "[[pass]]",
        ],
        ["A", "model_a", "[[A]]", "Response A", "Output (a)", "\\boxed{A}"],
        ["not_relevant", "Not relevant", "not-relevant"],
        ["0.5", ".5", "**.5**", "0.50"],
        ["-1", "−1", "-1.0", "[-1]"],
    ],
)
def test_spellings_of_one_word_are_one_word(same):
    assert len(set(map(fold, same))) == 1


def test_signs_that_tell_answers_apart_stay():
    words = ["A", "A+", "A-", "A>B", "A>>B", "A=B", "C#", "C++", "C", "1", "-1", ".1", "+", "👍", "👎", "#1"]
    assert len(set(map(fold, words))) == len(words)


@pytest.mark.parametrize(
    "declared", [PointConfig(), PointConfig(passing=("good",)), PointConfig(threshold=3)]
)
def test_error_words_are_missing_whatever_is_declared(declared):
    errors = ["ERROR", "Timeout", "N/A", "None", "unparseable", "NOT_PARSABLE", "parse_error", "Error: 429"]
    errors += ["#WERT!", "#NV", "#¡VALOR!", "#ЗНАЧ!", "#NOM?", "#DIV/0!", "#N/D", "Err:502", "#####"]
    words = Vocabulary.of([*errors, "good", "bad"], declared)
    assert [word for word in errors if words.read(word)] == []


def test_a_word_for_no_answer_may_be_a_class():
    assert Vocabulary.of(["none", "mild", "severe"]).read("none") == "none"
    assert Vocabulary.of(["valid", "invalid"], PointConfig(passing=("valid",))).read("invalid") == "fail"
    assert Vocabulary(Usage({"error": 5, "info": 5}, {"error": 5, "info": 5})).read("error") == "error"


def test_a_rare_grade_that_judges_and_people_both_use_makes_a_scale():
    words = Vocabulary(Usage({"0": 50, "1": 50, "2": 3}, {"0": 50, "1": 50, "2": 3}))
    assert list(map(words.read, "012")) == ["0", "1", "2"]


def test_one_stray_does_not_hide_sixty_failing_loops():
    events = []
    for n in range(60):
        for said in ("0", "0", "0.5" if n == 7 else "0"):
            events += [
                event("verdict", "judge", "gpt-4o", trace=f"r{n}", verdict=said),
                event("repair", "fixer", "claude-sonnet-4.5", trace=f"r{n}"),
            ]
    document = audited(events)
    assert found(document, "repair-not-converging")[0]["severity"] == "high"
    assert "“0.5” (1)" in document["warnings"][0]


def test_words_that_no_label_shares_give_no_accuracy_until_pass_joins_them():
    events = judged([("pass", "relevant"), ("fail", "irrelevant")] * 10)
    document = audited(events)
    assert judge_of(document)["accuracy"]["value"] is None
    assert "“irrelevant” and “relevant”" in found(document, "verdicts-unread")[0]["summary"]
    answer = "components: {judge: {role: judge, answer: {path: v, pass: [relevant], fail: [irrelevant]}}}"
    for declared in ("pass: [relevant]", answer):
        document = audited(events, f"points: {{forge: {{{declared}}}}}")
        assert judge_of(document)["accuracy"]["value"] == 1
        assert not found(document, "verdicts-unread")


def test_a_judge_that_is_always_wrong_is_measured():
    assert judge_of(audited(judged([("pass", "fail")] * 20)))["accuracy"]["value"] == 0


def test_one_judge_in_other_words_leaves_the_others_measured():
    events = judged([("pass", "pass"), ("fail", "fail")] * 10)
    events += [event("verdict", "guard", trace=f"q{n}", verdict=("safe", "unsafe")[n % 2]) for n in range(20)]
    document = audited(events)
    assert [judge_of(document, name)["accuracy"]["value"] for name in ("judge", "guard")] == [1, None]
    assert [one["components"] for one in found(document, "verdicts-unread")] == [["guard"]]


def test_pass_does_not_turn_reference_answers_into_fails():
    events = judged([("good", f"River {n}") for n in range(20)] + [("good", "yes")])
    assert judge_of(audited(events, "points: {forge: {pass: [good]}}"))["accuracy"]["value"] is None


def test_a_typo_that_pass_would_fail_is_named():
    document = audited(
        judged([("good", "good")] * 20 + [("godo", "good"), ("goood", "good")]),
        "points: {forge: {pass: [good]}}",
    )
    assert "“goood” (1)" in document["warnings"][0]


def test_two_truths_at_once_are_named_and_a_correction_is_not():
    verdict = event("verdict", "judge", verdict="pass", time=1_700_000_000)
    one, other = (event("label", truth=truth, time=1_700_000_100) for truth in ("pass", "fail"))
    assert "Two different truths" in audited([verdict, one, other])["warnings"][0]
    assert audited([verdict, one, other | {"time": 1_700_000_200}])["warnings"] == []


def test_a_bad_score_leaves_a_good_verdict_and_the_same_digest():
    (record,) = records([event("verdict", "judge", id="a", verdict="pass", score=float("nan"))])
    fields = {
        "id": "a",
        "point": "forge",
        "trace": "r1",
        "item": "r1",
        "component": "judge",
        "verdict": "pass",
    }
    stored = Verdict(**fields, error="the score is not a finite number")
    words = Vocabulary.of(["pass"])
    assert words.answer(record.event) == words.answer(words.settle(stored)) == "pass"
    assert content_digest(record.event) == content_digest(stored)


def test_a_guess_raises_no_finding():
    question = "Are these columns judges? Say so with --column."
    events = [
        event("verdict", name, "gpt-4o", trace=f"q{n}", verdict="pass", truth=("pass", "fail")[n % 2])
        for n in range(200)
        for name in "abc"
    ]
    assert {"panel-monoculture", "correlated-panel"} & set(rules_in(audited(events)))
    document = audited([one | {"auditor_unsure": question} for one in events])
    assert rules_in(document) == []
    for rule in ("panel-monoculture", "correlated-panel", "panel-below-best-judge", "judge-uninformative"):
        assert question[:-1] in doubts(document, rule)[0]
