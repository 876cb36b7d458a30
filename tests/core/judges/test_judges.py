import csv
import json

import pytest

from auditor.reports.formats import render
from auditor.reports.sections.judges import sections
from tests.core.judges.streams import PEERS, authored, confident, gates, hashed, repeats, scored
from tests.shared_data import public_data
from tests.support.inputs import audited, doubts, event, found, is_quiet
from tests.support.reports import report_of, votes

# Each rule's stream, who is to blame when it is sick, and a number of items that is too few.
RULES = {
    "blind-spot": (gates, ["j"], 199),
    "equivocation": (repeats, ["j"], 49),
    "self-preference": (authored, ["mine"], 58),
    "outlier-evaluator": (scored, ["e"], 38),
    "miscalibrated-confidence": (confident, ["a", "b"], 99),
}


def panel(events):
    return audited(events)["points"]["forge"]["panel"]


def blamed(document, rule):
    return sorted(name for finding in found(document, rule) for name in finding["components"])


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_fires_stays_quiet_or_cannot_tell(rule):
    stream, culprits, too_few = RULES[rule]
    sick, healthy, thin = audited(stream(True)), audited(stream(False)), audited(stream(True, too_few))
    assert blamed(sick, rule) == culprits
    assert is_quiet(healthy, rule)
    assert (len(doubts(thin, rule)), found(thin, rule)) == (1, [])
    for document in (sick, healthy, thin):
        block = json.loads(json.dumps(document["points"]["forge"]["panel"], allow_nan=False))
        assert all(section.lead and section.folded for section in sections(block))


def test_plain_votes_add_no_section_and_no_doubt():
    document = audited(votes(range(50)))
    assert not list(sections(document["points"]["forge"]["panel"]))
    assert not [rule for rule in [*RULES, "votes-on-different-input"] if doubts(document, rule)]


def test_different_input_counts_items_and_needs_two_hashes():
    rule = "votes-on-different-input"
    (finding,) = found(audited(hashed(True)), rule)
    assert (finding["evidence"]["occurrences"], finding["evidence"]["traces"]) == (2, ["t2", "t1"])
    assert is_quiet(audited(hashed(False)), rule)
    assert doubts(audited([*hashed(True)][:1] + votes(range(1))), rule)


def test_a_revision_or_a_failed_call_is_no_different_input():
    later = [
        event("verdict", "a", trace="t0", attempt=1, verdict=True, input_hash="revised"),
        event("verdict", "c", trace="t0", error="timeout", input_hash="cut"),
    ]
    assert is_quiet(audited([*hashed(False), *later]), "votes-on-different-input")


@pytest.mark.parametrize("rule", ["blind-spot", "self-preference", "miscalibrated-confidence"])
def test_picked_labels_stay_out(rule):
    events = list(RULES[rule][0](True))
    labels = {one["trace"]: one["truth"] for one in events if "truth" in one}
    picked = [event("label", trace=trace, truth=truth, sampling="picked") for trace, truth in labels.items()]
    document = audited(events + picked)
    assert doubts(document, rule)
    assert not found(document, rule)


@pytest.mark.parametrize("rule", ["blind-spot", "equivocation", "miscalibrated-confidence"])
def test_a_new_model_is_not_blamed_for_the_old_one(rule):
    stream = RULES[rule][0]
    assert is_quiet(audited([*stream(True), *stream(False, model="claude-sonnet-4-5")]), rule)


def test_repeats_without_a_hash_are_not_taken_for_identical_input():
    assert "input_hash" in doubts(audited(gates(False, 60)), "equivocation")[0]


def test_a_relative_is_no_neutral_peer():
    judges = {"mine": "gpt-4o", "cousin": "gpt-4o-mini"}
    assert "has 0 and 0" in doubts(audited(authored(True, judges=judges)), "self-preference")[0]


def test_judges_on_one_model_share_one_finding():
    (finding,) = found(audited(authored(True, judges=PEERS | {"twin": "gpt-4o"})), "self-preference")
    assert finding["components"] == ["mine", "twin"]


def test_scores_survive_gaps_and_extremes():
    events = [one for place, one in enumerate(scored(True, 120)) if place % 23]
    events[7]["scores"] = {"x": 1e308, "y": -1e308}
    events[30]["scores"] = {"z": 1}
    assert json.dumps(block := panel(events)["scores"], allow_nan=False)
    assert block["evaluators"]["e"]["p"] < 1e-6


def test_the_report_has_the_sections():
    streams = (gates, repeats, authored, scored, confident, hashed)
    report = report_of([one | {"point": stream.__name__} for stream in streams for one in stream(True)])
    page = render(report, "html").decode()
    titles = (
        "Checking again",
        "Self-contradiction",
        "Self-preference",
        "Winner flips",
        "Calibration",
        "Same input",
    )
    assert [title for title in (*titles, "Voting by confidence") if f">{title}<" not in page] == []


def test_davinci_leans_to_its_own_answers_but_the_odds_do_not_confirm_it():
    with public_data("nq301/verdicts.csv").open(newline="") as file:
        rows = [{key: value for key, value in row.items() if value} for row in csv.DictReader(file)]
    document = audited([event("verdict", row.pop("judge"), trace=row["item"], **row) for row in rows])
    judge = document["points"]["forge"]["panel"]["self_preference"]["text-davinci-003"]
    assert [round(judge["effect"][part], 3) for part in ("value", "low", "high")] == [0.090, 0.016, 0.163]
    assert (judge["own"]["n"], judge["others"]["n"]) == (156, 471)
    assert is_quiet(document, "self-preference")
