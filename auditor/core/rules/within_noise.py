from auditor.core.analysis import Analysis
from auditor.core.experiments.winners import telling_measure
from auditor.core.experiments.words import size_of
from auditor.core.rules.base import LOW, CannotTell, Hit, Outcomes, Rule, Thresholds, unsettled

_VOID = {"canary-failed": "a canary failed", "missing-runs": "runs are missing"}


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    for name, experiment in analysis.run_experiments.items():
        conclusions = {one["conclusion"] for one in experiment["comparisons"]}
        tested = [one for one in experiment["comparisons"] if one["p"] is not None]
        if conclusions & {"winner", "mixed"}:
            continue
        if not tested:
            yield CannotTell(f"{name}: {experiment['effect']['reason']}", [name])
        elif void := [why for conclusion, why in _VOID.items() if conclusion in conclusions]:
            yield CannotTell(f"{name}: {void[0]}", [name])
        elif "unsettled" in conclusions:
            yield unsettled(f"one arm of {name} is ahead", [name])
        else:
            best = min(tested, key=lambda one: telling_measure(one)["p"] or 0)
            measure = telling_measure(best)
            yield Hit(
                cause=name,
                components=[name],
                summary=f"In {name}, {best['arm']} differs from {best['baseline']} by {size_of(measure)} on "
                f"{measure['effect']['n']:,} pairs, which chance explains (p = {measure['adjusted_p']:.2f}).",
                remedy="Do not ship on this result. Run more cases, in every arm.",
                evidence={
                    "effect": best["effect"],
                    "noise_floor": best["noise_floor"],
                    "traces": best["traces"],
                },
            )


RULE = Rule(
    id="within-noise",
    title="An experiment's effect is within noise",
    severity=LOW,
    fires_when="The arms differ, but the paired test over 30 pairs or more gives p above 0.05, after "
    "Holm's correction for several arms and scores.",
    why="Two runs of one prompt often disagree, so small experiments show differences that mean nothing.",
    example="One arm alone wins 8 cases and the other 2, which gives p = 0.11.",
    remedy="Run more cases.",
    statistical=True,
    version=2,
    topic="experiments",
    applies=lambda analysis: analysis.run_experiments,
    check=check,
)
