from auditor.core.analysis import Analysis
from auditor.core.estimates import value_of
from auditor.core.rules.base import LOW, CannotTell, Hit, Outcomes, Rule, Thresholds


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    for name, experiment in analysis.run_experiments.items():
        tested = [one for one in experiment["comparisons"] if one["p"] is not None]
        if not tested:
            yield CannotTell(f"{name}: {experiment['effect']['reason']}", [name])
        elif not any(one["winner"] for one in tested):
            best = min(tested, key=lambda one: one["p"] or 0)
            yield Hit(
                cause=name,
                components=[name],
                summary=f"In {name}, {best['arm']} differs from {best['baseline']} by "
                f"{value_of(best['effect']) * 100:+.1f} points on {best['effect']['n']:,} pairs, which chance "
                f"explains (p = {best['p']:.2f}).",
                remedy="Do not ship on this result. Fix a larger number of cases beforehand, and look only at the end.",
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
    fires_when="The arms differ, but the paired test over 30 pairs or more gives p above 0.05.",
    why="Two runs of one prompt often disagree, so small experiments show differences that mean nothing.",
    example="One arm alone wins 8 cases and the other 2, which gives p = 0.11.",
    remedy="Run more cases, with their number fixed beforehand.",
    statistical=True,
    topic="experiments",
    applies=lambda analysis: analysis.run_experiments,
    check=check,
)
