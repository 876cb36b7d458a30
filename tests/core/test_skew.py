"""A wrong clock is said to be off and hides no call, while the past can still be loaded late."""

import pytest

from auditor.core.clock import DAY, HOUR, MINUTE, SECOND, to_rfc3339
from auditor.core.history import History
from auditor.core.lineup.calls import latest_calls, merge_calls, recent_calls
from auditor.core.point_audit import PointAudit
from tests.support.inputs import NOW, config, event, records

SHARED, OTHER = "gpt-4o", "gemini-2.5-pro"


def runs(repairer, count, arriving, lag=0, every=SECOND, dated_every=None):
    """Each run is a request of its own, from `arriving` on."""
    return [
        record.event
        for n in range(count)
        for fields in [
            {"trace": f"{arriving}-{n}", "time": to_rfc3339(arriving + n * (dated_every or every) - lag)}
        ]
        for record in records(
            [
                event("verdict", "examiner", SHARED, verdict="fail", **fields),
                event("repair", "surgeon", repairer, **fields),
            ],
            arriving + n * every,
        )
    ]


def outcome(events):
    """Whether a model is found to be shared, and what is said of clocks."""
    audit = PointAudit(History("forge", events, config(), NOW + HOUR), window=30 * DAY)
    said = " ".join(audit.analysis.blocks["coverage"].get("cautions", ()))
    return "shared-model" in {one["rule"] for one in audit.lineup.findings}, said


@pytest.mark.parametrize(
    ("lag", "words"),
    [(6 * MINUTE, "6 minutes before"), (14 * HOUR, "14 hours before"), (400 * DAY, "400 days before")],
)
def test_a_slow_sender_among_punctual_ones_shows_its_model_until_it_stops(lag, words):
    events = runs(OTHER, 40, NOW) + runs(SHARED, 3, NOW + 35 * SECOND, lag)
    is_shared, said = outcome(events)
    assert (is_shared, "clock is slow" in said, words in said) == (True, True, True)
    assert not outcome(events + runs(OTHER, 20, NOW + MINUTE))[0]


@pytest.mark.parametrize("lead", [3 * MINUTE, 6 * MINUTE, 4000 * DAY])
def test_a_fast_sender_hides_no_later_call(lead):
    is_shared, said = outcome(runs(OTHER, 40, NOW, -lead) + runs(SHARED, 1, NOW + MINUTE))
    assert (is_shared, "clock is fast" in said) == (True, lead > 5 * MINUTE)


def test_a_point_whose_only_clock_is_fast_is_analysed_whole():
    audit = PointAudit(History("forge", runs(OTHER, 5, NOW, -HOUR), config(), NOW + MINUTE), window=DAY)
    assert (audit.analysis.blocks["activity"]["events"], "window" in audit.analysis.blocks) == (10, False)


def test_a_point_whose_only_clock_is_slow_says_so():
    assert "about 60 minutes before" in outcome(runs(OTHER, 5, NOW, HOUR))[1]


def test_the_past_brings_back_no_model_and_blames_no_clock_when_it_is_loaded_first():
    def past(arriving):
        return runs(SHARED, 30, arriving, 9 * DAY, every=2, dated_every=HOUR)

    assert outcome(past(NOW) + runs(OTHER, 20, NOW + MINUTE)) == (False, "")
    is_shared, said = outcome(runs(OTHER, 20, NOW) + past(NOW + MINUTE))
    assert (is_shared, "taken as the past" in said) == (False, True)


def test_the_calls_of_batches_merge_into_those_of_the_whole_history():
    lags = [0, -HOUR, 3 * DAY, -2 * MINUTE, HOUR, 0] * 2
    batches = [runs(OTHER, 12, NOW + n * MINUTE, lag) for n, lag in enumerate(lags)]
    whole = History("forge", [one for batch in batches for one in batch], config(), NOW)
    assert merge_calls(call for batch in batches for call in recent_calls(batch)) == latest_calls(whole.work)
