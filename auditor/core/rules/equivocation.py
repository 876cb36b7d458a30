from auditor.core.analysis import Analysis
from auditor.core.prose import counted, percent_range
from auditor.core.rules.base import MEDIUM, Hit, Outcomes, Rule, Thresholds, unsettled
from auditor.core.rules.judges import doubts, measured, models_of
from auditor.core.stats.sequential import ONE_SIDED, widened


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    judges = measured(analysis)["equivocation"]
    yield from doubts({name: judge["rate"].get("reason") for name, judge in judges.items()})
    for name, judge in judges.items():
        rate = judge["rate"]
        if widened(rate, alpha=ONE_SIDED)[0] > thresholds["share"]:
            yield Hit(
                cause=name,
                components=[name],
                models=models_of(analysis, name),
                summary=f"Asked twice about identical input, {name} contradicts itself {percent_range(rate)} "
                f"of the time, over {counted(rate['n'], 'input')}.",
                remedy=f"Lower the temperature of {name} and sharpen its criteria, or take the majority of "
                "several calls. Never retry until it passes.",
                evidence={"rate": rate, "traces": judge["traces"]},
            )
        elif rate["value"] is not None and rate["low"] > thresholds["share"]:
            yield unsettled(f"{name} contradicts itself {percent_range(rate)} of the time", [name])


RULE = Rule(
    id="equivocation",
    title="A judge contradicts itself",
    severity=MEDIUM,
    fires_when="Over 50 repeated inputs or more, the sequential lower limit of the share of a judge's repeats that "
    "disagree on one `input_hash` exceeds `share`.",
    why="A verdict that changes on a retry is partly chance, and bad work that is sent often enough passes.",
    example="A judge answers pass, pass and fail to one input: two of the three pairs disagree.",
    remedy="Lower the temperature, sharpen the criteria, or take the majority of several calls.",
    thresholds={"share": 0.10},
    statistical=True,
    version=2,
    topic="panel",
    compares_judges=True,
    applies=lambda analysis: "equivocation" in measured(analysis),
    check=check,
)
