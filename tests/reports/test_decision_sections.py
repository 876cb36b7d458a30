import pytest

from auditor.reports.sections.panel import decision
from tests.core.decision.test_decision import report


@pytest.mark.parametrize(
    ("groups", "lead"),
    [
        (
            [("p", 800, 720, 80), ("f", 200, 40, 160)],
            "Your judge passes 33% of bad work, and fails 5% of good",
        ),
        ([("p", 200, 200, 0), ("f", 2, 0, 2)], "Your judge passes between 0% and "),
        ([("p", 800, 0, 0), ("f", 200, 10, 40)], "We cannot tell yet how much bad work passes."),
        ([("ppp", 700, 690, 10), ("pfp", 300, 30, 270)], "That depends on how your judges combine"),
    ],
)
def test_the_lead_claims_no_more_than_the_labels_show(groups, lead):
    [section] = decision.sections(report(*groups))
    assert section.lead.startswith(lead)


def test_in_doubt_the_headline_gives_both_readings():
    bad, good, true = decision.headline(report(("ppp", 700, 690, 10), ("pfp", 300, 30, 270)))
    assert (bad.value, good.value, true.value) == ("100% or 4%", "0% or 4%", "72%")
    assert true.detail.endswith("the judges pass 100% or 70%")
