import pytest

from auditor.core.analysis import Analysis
from auditor.core.clock import DAY, SECOND, parse_time
from auditor.core.config import Config
from auditor.core.history import History
from auditor.reports.sections.over_time import section
from tests.support.inputs import audited, event, records

MONDAY = parse_time("2026-03-02T00:00:00Z")


def history(days, a_day, passes, fixer=lambda day: {}, judge=lambda day: {}):
    """`passes(day)` of each ten loops converge."""
    events = []
    for day in range(days):
        for n in range(a_day):
            own = {"trace": f"{day}/{n}", "time": (MONDAY + day * DAY) // SECOND + 60 * n}
            checker = {"model": "o3", **own, **judge(day)}
            events += [
                event("verdict", "judge", verdict="fail", **checker),
                event("repair", "fixer", **{"model": "gpt-4o", **own, **fixer(day)}),
                event("verdict", "judge", verdict=n % 10 < passes(day), **checker),
            ]
    return events


def over_time(events):
    return audited(events)["points"]["forge"]["repair"].get("over_time")


@pytest.mark.parametrize(("of", "field"), [("model", "model"), ("prompt", "prompt_version")])
def test_a_fix_is_marked_and_compared_with_the_time_before(of, field):
    block = over_time(
        history(
            4, 20, lambda day: 3 if day < 2 else 9, lambda day: {field: "gpt-4o" if day < 2 else "grok-4"}
        )
    )
    assert (block["unit"], [one["share"]["value"] for one in block["periods"]]) == (
        "day",
        [0.3, 0.3, 0.9, 0.9],
    )
    drawn = section(block)
    assert drawn.lead == f"Since the {of} of fixer changed, 90% converge, against 30% before."
    assert [(mark.x, mark.label) for mark in drawn.parts[0].marks] == [
        (MONDAY + 2 * DAY, f"fixer: {of} grok-4")
    ]


def test_sparse_loops_are_counted_by_weeks_that_start_on_monday():
    block = over_time(history(21, 2, lambda _: 1))
    assert (block["unit"], block["changes"]) == ("week", [])
    assert [(one["since"][:10], one["ended"]) for one in block["periods"]] == [
        ("2026-03-02", 14),
        ("2026-03-09", 14),
        ("2026-03-16", 14),
    ]


def test_changes_that_came_together_are_one_and_a_changed_judge_is_doubted():
    def prompt(day):
        return {"prompt_version": f"v{day}"}

    block = over_time(history(2, 40, lambda day: 9 if day else 3, prompt, prompt))
    (change,) = block["changes"]
    assert (len(change["switches"]), change["of_judge"], change["result"]) == (2, True, "more")
    assert "kinder or stricter" in section(block).parts[-1].text


def test_loops_that_are_still_open_do_not_flatter_a_fix():
    now = MONDAY + DAY + 40 * 60 * SECOND
    events = history(2, 40, lambda _: 5, lambda day: {"prompt_version": f"v{day}"})
    analysis = Analysis(History("forge", [one.event for one in records(events, now)], Config(), now))
    (change,) = analysis.repair["over_time"]["changes"]
    assert (change["after"]["share"]["value"], change["after"]["open"]) == (0.8, 15)
    assert change["result"] == "cannot-tell"


def test_one_day_without_a_change_has_no_chart():
    assert over_time(history(1, 40, lambda _: 5)) is None
