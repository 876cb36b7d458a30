from auditor.core.analysis import Analysis
from auditor.core.cost.words import amount
from tests.core.repair.timelines import history_of, loop


def test_stopping_saves_the_later_attempts_of_every_trace_that_went_alike():
    events = [event for number in range(3) for event in loop("a a a", trace=f"t{number}")]
    for number, event in enumerate(events):
        event.cost_usd = 2**number
    analysis = Analysis(history_of(events))
    (found,) = analysis.loops
    saved = analysis.spending.after([(found, 1)])
    assert saved["usd"] == sum(events[start + place].cost_usd for start in (0, 5, 10) for place in (3, 4))


def test_without_tokens_or_costs_nothing_is_known():
    analysis = Analysis(history_of(loop("a a a")))
    assert not analysis.spending
    assert amount(analysis.spending.after([(analysis.loops[0], 0)])) is None
