from random import Random

import pytest

from auditor.core.analysis import Analysis
from auditor.core.assessment import assess_analysis
from auditor.core.config import Config, PointConfig
from auditor.core.events import Label, Output, Verdict
from auditor.core.history import History
from auditor.reports.sections import cost
from tests.core.repair.timelines import history_of, loop


def block_of(events, all_ended=True):
    return Analysis(history_of(events, all_ended=all_ended)).cost


def loops(*marks):
    """A draft costs $100, a repair $10 and a check $1."""
    events = []
    for number, own in enumerate(marks):
        events += [Output(component="writer", trace=f"t{number}"), *loop(own, f"t{number}")]
    for event in events:
        event.cost_usd = {"output": 100, "repair": 10, "verdict": 1}[event.kind]
    return events


def draft(model, **fields):
    return Output(component="writer", model=model, input_tokens=1_000_000, output_tokens=100_000, **fields)


def test_waste_is_the_loops_that_never_passed_and_what_followed_a_pass():
    block = block_of(loops("+", "a +", "a a a", "a + +"))
    assert block["usd"] == 101 + 112 + 123 + 123
    assert (block["never_passed"]["usd"], block["after_passing"]["usd"], block["wasted_usd"]) == (
        123,
        11,
        134,
    )
    assert {name: one["usd"] for name, one in block["components"].items()} == {
        "writer": 400,
        "fixer": 50,
        "judge": 9,
    }


def test_a_loop_that_is_still_open_is_no_waste():
    assert block_of(loops("a a"), all_ended=False)["wasted_usd"] == 0


def test_the_attempts_that_no_longer_pay_are_priced_with_what_they_brought():
    block = block_of(loops(*["a +"] * 60, *["a a a a"] * 60, "a a a +"))
    late = block["past_useful"]
    assert (late["repairs"], late["loops"], late["passed"], late["usd"]) == (1, 61, 1, 61 * 22)
    assert "they brought 1 pass" in str(list(cost.sections(block)))


def test_another_item_of_the_trace_is_no_part_of_a_failed_loop():
    events = [*loop("a a", item="bad"), *loop("a +", item="good")]
    for event in events:
        event.cost_usd = 1
    assert block_of(events)["wasted_usd"] == 3


def test_tokens_are_priced_as_an_estimate_unless_the_cost_is_stated():
    block = block_of([draft("gpt-4o"), draft("gpt-4o", cost_usd=1)])
    assert (block["usd"], block["estimated_usd"], block["input_tokens"]) == (4.5, 3.5, 2_000_000)
    assert cost.headline(block)[0].detail.startswith("estimate")


@pytest.mark.parametrize(("others", "shown"), [([], "Unknown"), ([draft("gpt-4o")], "≥ $3.50")])
def test_an_unknown_price_is_not_zero(others, shown):
    block = block_of([draft("house-model"), *others])
    assert (block["usd"], block["unpriced_models"]) == (None, ["house-model"])
    assert cost.headline(block)[0].value == shown
    assert "house-model" in str(list(cost.sections(block)))


def test_a_call_without_usage_makes_the_sum_a_floor_but_code_does_not():
    assert cost.headline(block_of([draft("gpt-4o"), Verdict(model="none")]))[0].value == "$3.50"
    block = block_of([draft("gpt-4o"), Verdict(component="judge", model="gpt-4o")])
    assert (cost.headline(block)[0].value, block["components"]["judge"]["usd"]) == ("≥ $3.50", None)


def test_an_advisory_judge_costs_money_too():
    block = block_of([draft("gpt-4o"), Verdict(component="new", verdict="pass", advisory=True, cost_usd=2)])
    assert (block["usd"], block["components"]["new"]["advisory"]) == (5.5, True)


def test_what_format_1_kept_in_attrs_counts_where_it_fits():
    block = block_of([Output(attrs={"input_tokens": 7, "output_tokens": "few", "cost_usd": 0.5})])
    assert (block["input_tokens"], block["output_tokens"], block["usd"]) == (7, None, 0.5)


def test_token_counts_that_all_differ_add_no_forms():
    events = [Output(trace=f"t{n}", model="gpt-4o", input_tokens=n, output_tokens=1) for n in range(500)]
    analysis = Analysis(history_of(events))
    assert (len(analysis.history.events.forms), analysis.cost["input_tokens"]) == (1, sum(range(500)))


def test_a_point_without_usage_has_no_block():
    assert block_of(loop("a +")) is None


def test_the_terminal_and_the_summary_say_what_is_estimated_and_what_is_unknown():
    judged = Verdict(component="judge", model="house-model", input_tokens=5, output_tokens=1)
    points = {"p": {"cost": block_of([draft("gpt-4o"), judged])}, "q": {"cost": block_of(loops("a a"))}}
    line, _ = cost.cost_lines(points)
    assert line.startswith("p: writer $3.50 and judge 6 tokens. The cost is an estimate")
    assert "No price is known for 1 call (house-model)" in line
    assert (
        cost.overall(points.values())
        == "6 model calls cost an estimated $115.50 or more. Loops wasted $112.00."
    )


def test_advice_to_drop_judges_says_what_they_cost():
    random, events = Random(1), []
    for number in range(600):
        good = random.random() < 0.6
        events.append(Label(trace=f"t{number}", truth="pass" if good else "fail"))
        for judge, errs, usd in ("sharp", 0.02, 0.1), ("weak", 0.4, 0.01), ("weaker", 0.45, 0.02):
            verdict = "pass" if good != (random.random() < errs) else "fail"
            events.append(Verdict(trace=f"t{number}", component=judge, verdict=verdict, cost_usd=usd))
    config = Config(points={"p": PointConfig(combine="majority")})
    history = history_of(events)
    findings = assess_analysis(Analysis(History("p", history.events, config, 0))).findings
    (remedy,) = [one["remedy"] for one in findings if one["rule"] == "panel-below-best-judge"]
    assert "would have saved $18.00, on 1,200 calls" in remedy


def test_findings_on_loops_say_what_they_cost_and_what_stopping_would_save():
    analysis = Analysis(history_of(loops(*["a +"] * 60, *["a a a a"] * 60), all_ended=True))
    findings = {one["rule"]: one for one in assess_analysis(analysis).findings}
    assert findings["repair-not-converging"]["summary"].endswith("They cost $8,040.")
    for rule in "repair-not-converging", "repair-stuck":
        assert "saved 120 of 240 repairs ($1,320)" in findings[rule]["remedy"]
    assert (
        analysis.cost["past_useful"]["usd"] == analysis.repair["budgets"]["limits"][1]["spend"]["usd"] == 1320
    )
