import pytest

from auditor.core.clock import MINUTE, SECOND, parse_time
from auditor.reports.sections.panel import decision, drift, over_time
from auditor.reports.sections.topics import headline_figures
from tests.support.inputs import audited, doubts, found, is_quiet
from tests.support.scenarios import START, World, simulate, word

NOW = (START + 10**7) * SECOND
RULE = "judge-drift"
STEADY = {
    "bad": 0.3,
    "false_accepts": 0.05,
    "false_rejects": 0.05,
    "passes_labelled": 1,
    "fails_labelled": 1,
    "verdict": {},
    "label": {},
}


def phases(*changes, seed=0, items=500):
    """Each phase changes the steady rates. Gives the events, and when each phase began."""
    world, starts, item = World(seed), [], 0
    for change in changes:
        now = STEADY | change
        starts.append((START + 20 * len(world.events)) * SECOND)
        for _ in range(now.get("items", items)):
            good, item = not world.chance(now["bad"]), item + 1
            passed = world.passes(good, now["false_accepts"], now["false_rejects"])
            if "writer" in now:
                world.add("output", item, component="writer", model=now["writer"])
            world.verdict(item, passed, **now["verdict"])
            if world.chance(now["passes_labelled" if passed else "fails_labelled"]):
                world.add("label", item, truth=word(good), **now["label"])
    return world.events, starts


def audit(*changes, **options):
    return audited(phases(*changes, **options)[0], now=NOW)


def panel(document):
    return document["points"]["p"]["panel"]


def severities(document):
    return [finding["severity"] for finding in found(document, RULE)]


@pytest.mark.parametrize(("late", "after"), [(0.8, 0.75), (0.4, 0.5), (0.5, 0.9)])
def test_the_scenario_is_found_with_its_time(late, after):
    right = 0
    for seed in range(10):
        findings = found(audited(simulate("drift", seed, late=late, after=after).events, now=NOW), RULE)
        changed = (START + 40 * after * 2400) * SECOND
        right += [
            (one["severity"], abs(parse_time(one["evidence"]["changed_at"]) - changed) < 45 * MINUTE)
            for one in findings
        ] == [("high", True)]
    assert right >= 9


@pytest.mark.parametrize("prompt", ["v1", "v2"])
def test_figures_that_span_a_rise_say_what_the_rate_is_now(prompt):
    """After a change of prompt they span nothing, since a new period begins."""
    late = {"false_accepts": 1, "verdict": {"prompt_version": prompt}}
    document = audit({"verdict": {"prompt_version": "v1"}}, late)
    figures = {one.label: one.value for _, one in headline_figures(document["points"]["p"])}
    (section,) = decision.sections(panel(document))
    if prompt == "v1":
        assert figures["Bad work that judge now passes"] == "100%" != figures["Bad work that passes"]
    else:
        assert "Bad work that judge now passes" not in figures
    assert ("before judge drifted" in str(section.parts)) == (prompt == "v1")


def test_a_steady_judge_is_cleared_and_drawn():
    document = audit({}, {})
    assert is_quiet(document, RULE)
    (section,) = drift.drift(panel(document))
    assert section.folded
    assert [one.name for one in section.parts[0].series] == ["False accepts", "False rejects", "Pass rate"]


def test_a_rise_in_false_rejects_is_high():
    (finding,) = found(audit({}, {"false_rejects": 0.3}), RULE)
    assert finding["severity"] == "high"
    assert finding["summary"].startswith("The false rejects of judge rose")


@pytest.mark.parametrize(
    ("before", "after", "named"),
    [
        ({"model": 0}, {"model": 1}, "its model from gpt-4o to claude-sonnet-4.5"),
        ({"prompt_version": 1}, {"prompt_version": "v2"}, "its prompt from 1 to v2"),
    ],
)
def test_a_rise_that_came_with_a_change_names_it(before, after, named):
    events, starts = phases({"verdict": before}, {"verdict": after, "false_accepts": 0.5})
    document = audited(events, now=NOW)
    (finding,) = found(document, RULE)
    assert named in finding["summary"]
    assert parse_time(finding["evidence"]["changed_at"]) == starts[1]
    assert finding["evidence"]["after"] == pytest.approx(
        panel(document)["judges"]["judge"]["false_accepts"], abs=0.01
    )
    assert (len(panel(document)["periods"]), panel(document)["items"]) == (1, 500)
    (section,) = drift.drift(panel(document))
    assert [mark.x for mark in section.parts[0].marks] == [starts[1]]
    (beside,) = over_time.over_time(panel(document))
    assert "judge moved from" in beside.lead
    assert "panel" not in repr(beside).lower()


def test_a_change_long_before_the_rise_is_not_blamed():
    new = {"verdict": {"model": 1}}
    (finding,) = found(audit({}, new, new | {"false_accepts": 0.6}), RULE)
    assert "changed its" not in finding["summary"]


def test_a_prompt_that_is_rolled_back_starts_a_period_and_ends_the_finding():
    old, new = ({"verdict": {"prompt_version": version}} for version in ("v1", "v2"))
    document = audit(old | {"items": 800}, new | {"false_accepts": 0.8}, old)
    assert is_quiet(document, RULE)
    assert [one["judges"][0]["prompts_after"] for one in panel(document)["changes"]] == [["v2"], ["v1"]]


def test_prompts_that_alternate_start_no_period():
    document = audit(*[{"verdict": {"prompt_version": turn % 2}} for turn in range(60)], items=5)
    assert (panel(document)["periods"], panel(document)["drift"]["judge"]["switches"]) == ([], [])


@pytest.mark.parametrize("rates", [(0.05, 0.8, 0.45), (0.6, 0.05, 0.4)])
def test_a_rise_stands_after_a_partial_mend_or_an_earlier_fall(rates):
    assert severities(audit(*[{"false_accepts": rate} for rate in rates])) == ["high"]


def test_a_judge_that_improves_is_not_high():
    assert "high" not in severities(audit({"false_accepts": 0.6}, {}))


def test_worse_work_is_low_and_names_the_writers_change():
    (finding,) = found(audit({"writer": "gemini-2.5-pro"}, {"writer": "qwen3-32b", "bad": 0.65}), RULE)
    assert finding["severity"] == "low"
    assert "pass rate of judge fell" in finding["summary"]
    assert "writer changed its model" in finding["summary"]


def test_without_labels_only_the_pass_rate_is_watched():
    blind = {"passes_labelled": 0, "fails_labelled": 0}
    document = audit(blind, blind | {"false_accepts": 0.9})
    assert severities(document) == ["low"]
    assert "labelled bad items" in doubts(document, RULE)[0]
    assert doubts(audit({}, blind), RULE)


@pytest.mark.parametrize("early", [{"passes_labelled": 0.1}, {"passes_labelled": 0}])
def test_a_change_in_what_people_label_is_no_drift(early):
    lenient = {"false_accepts": 0.4, "false_rejects": 0.15}
    assert not found(audit(lenient | early, lenient | {"fails_labelled": 0.2}, items=1000), RULE)
    assert not found(audit(lenient | {"fails_labelled": 0.2}, lenient | early, items=1000), RULE)


def test_a_rise_is_seen_although_people_turn_to_labelling_failures():
    assert severities(audit({}, {"false_accepts": 0.6, "passes_labelled": 0.15}, items=1000)) == ["high"]


def test_labelling_what_the_other_judges_fail_is_no_drift():
    world = World(0)
    for item in range(2400):
        good = not world.chance(0.3)
        votes = [world.passes(good, 0.3, 0.05) for _ in range(3)]
        for judge, passed in enumerate(votes):
            world.verdict(item, passed, f"j{judge}", judge)
        if world.chance(0.5 if item < 1200 else 1 if sum(votes) < 3 else 0.15):
            world.label(item, good)
    assert not found(audited(world.events, now=NOW), RULE)


def test_a_rise_among_labels_of_another_kind_cannot_be_told():
    document = audit({"label": {"sampling": "random"}}, {"false_accepts": 0.5})
    assert "high" not in severities(document)
    assert "sampled in another way" in doubts(document, RULE)[0]


def test_one_bad_item_that_is_judged_again_and_again_is_no_drift():
    events, _ = phases({})
    last = events[-1]["time"]
    events.append(events[-1] | {"trace": "hot", "item": "hot", "truth": "fail"})
    events += [
        events[0] | {"trace": f"again{turn}", "item": "hot", "verdict": "pass", "time": last + turn}
        for turn in range(1, 60)
    ]
    assert not found(audited(events, now=NOW), RULE)


@pytest.mark.parametrize(("missed", "expected"), [(9, []), (120, ["high"])])
def test_a_fixed_set_that_is_run_every_night_is_compared_run_by_run(missed, expected):
    """Its hardest items come last."""
    world = World(0)
    for night in range(8):
        for item in range(300):
            good = item % 3 > 0
            passed = good or item >= 260 or item < (missed if night >= 6 else 9)
            time = START + 86_400 * night + item
            world.verdict(f"{night}-{item}", passed, item=f"i{item}", truth=word(good), time=time)
    assert severities(audited(world.events, now=NOW)) == expected


@pytest.mark.parametrize("time", [lambda place: None, lambda place: START + place / 10])
def test_a_table_without_times_or_one_short_batch_has_no_drift(time):
    events, _ = phases({}, {"false_accepts": 0.9})
    document = audited([one | {"time": time(place)} for place, one in enumerate(events)], now=NOW)
    assert "drift" not in panel(document)
    assert not found(document, RULE)
    assert not doubts(document, RULE)
