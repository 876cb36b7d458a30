import pytest

from tests.support.inputs import audited, doubts, event, found, is_quiet, rules_in

READ = {"verdict": "pass", "auditor_reading": "plain"}
UNREAD = {"auditor_unread": "not understood"}


def calls(*runs):
    answers = [answer for count, answer in runs for _ in range(count)]
    return [
        event("verdict", "critic", "gpt-4o", trace=f"r{n}", seq=n, **one) for n, one in enumerate(answers)
    ]


def test_it_fires_above_a_tenth_of_the_recorded_answers():
    document = audited(calls((11, UNREAD), (89, READ), (30, {})))
    [finding] = found(document, "verdicts-unread")
    assert finding["severity"] == "high"
    assert "11 of the judge critic's 100 answers" in finding["summary"]
    assert is_quiet(audited(calls((10, UNREAD), (90, READ))), "verdicts-unread")


def test_a_few_answers_are_too_few_to_tell():
    assert doubts(audited(calls((4, UNREAD))), "verdicts-unread")
    assert found(audited(calls((5, UNREAD))), "verdicts-unread")


@pytest.mark.parametrize(
    ("why", "advice"),
    [("not understood", "pick the part"), ("truncated", "output tokens"), ("refused", "reword")],
)
def test_the_remedy_follows_the_cause_which_raises_one_finding(why, advice):
    document = audited(calls((20, READ), (20, {"auditor_unread": why})))
    assert rules_in(document) == ["verdicts-unread"]
    assert all(words in document["findings"][0]["remedy"] for words in (advice, "Roles page", "`answer`"))


def test_errors_are_left_to_checker_failing():
    assert rules_in(audited(calls((20, READ), (20, {"error": "timeout"})))) == ["checker-failing"]


def test_a_judge_with_no_recorded_output_is_medium_and_names_the_setting():
    [finding] = audited(calls((40, {}), (1, {"error": "timeout"})))["findings"]
    assert (finding["rule"], finding["severity"]) == ("verdicts-unread", "medium")
    assert "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT" in finding["remedy"]


def test_starting_to_record_outputs_does_not_turn_the_past_into_failures():
    assert rules_in(audited(calls((40, {}), (5, READ)))) == []


@pytest.mark.parametrize(
    ("why", "fires"), [("not understood", False), ("refused", True), ("truncated", True)]
)
def test_success_after_an_answer_that_we_cannot_read_is_not_called_unchecked(why, fires):
    document = audited([*calls((1, {"auditor_unread": why})), event("end", trace="r0", outcome="success")])
    assert bool(found(document, "passed-unchecked")) == fires
    assert bool(doubts(document, "passed-unchecked")) != fires


def test_loops_whose_last_answer_is_not_understood_are_not_called_failures():
    steps = [("verdict", {"verdict": "fail"}), ("repair", {}), ("verdict", UNREAD)]
    events = [event(kind, kind, "none", trace=f"r{n}", **fields) for n in range(30) for kind, fields in steps]
    document = audited(events)
    assert rules_in(document) == ["verdicts-unread"]
    assert doubts(document, "repair-not-converging") == [
        "needs 20 ended loops whose last answer can be read; has 0"
    ]
