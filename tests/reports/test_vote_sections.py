import re

import pytest

from auditor.reports.sections.panel import vote
from tests.core.advice.test_advice_scenarios import audit_of
from tests.core.panel.votes import block_of, simulated_votes


def numbers(text):
    return [float(one.replace("−", "-")) for one in re.findall(r"[−+]?\d+\.\d", text)]


def test_the_vote_its_baseline_and_its_gain_add_up():
    panel = block_of(simulated_votes(300))
    [section], [by_size] = vote.vote(panel), vote.by_size(panel)
    voted, alone, gain, *_ = numbers(section.lead)
    assert voted - alone == pytest.approx(gain)
    bars = {bar.label: bar for bar in section.parts[0].bars}
    assert bars["Best judge, held-out"].text == f"{alone}%"
    assert by_size.parts[0].series[1].y[0] == bars["Best judge, held-out"].value


def test_the_advice_shows_todays_error_beside_the_held_out_one():
    [section] = vote.advice(audit_of("criteria", combine="majority")[1])
    today, fewer, *after = section.parts[0].items
    assert (section.title, today.detail) == ("What should I change?", "50.0% if everything passed")
    assert numbers(today.value)[0] + numbers(fewer.detail)[0] == pytest.approx(numbers(fewer.value)[0])
    assert [one.label for one in after] == [
        "False accepts after the change",
        "False rejects after the change",
    ]


@pytest.mark.parametrize("combine", [None, "all"])
def test_judges_that_may_not_vote_are_shown_no_vote(combine):
    panel = audit_of("criteria", combine=combine)[1]
    assert [*vote.vote(panel), *vote.by_size(panel), *vote.breaches(panel)] == []
    [section] = vote.advice(panel)
    assert section.lead.startswith("Dropping a judge would not" if combine else "Drop no judge yet")


def test_a_stamp_is_never_named_as_the_best_judge():
    [section] = vote.vote(audit_of("stamp-in-panel")[1])
    assert "stamp" not in repr(section)
    assert section.parts[0].bars[-1].label == "Passing everything"
