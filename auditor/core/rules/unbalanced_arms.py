from auditor.core.analysis import Analysis
from auditor.core.estimates import value_of
from auditor.core.experiments.words import lacking
from auditor.core.prose import counted
from auditor.core.results.experiments import ArmComparison
from auditor.core.rules.base import HIGH, CannotTell, Hit, Outcomes, Rule, Thresholds, unsettled
from auditor.core.stats.sequential import ALPHA


def _doubt(name: str, comparison: ArmComparison) -> CannotTell | None:
    missing = comparison["missing"]
    if not comparison["pairs"]:
        return CannotTell(f"the arms of {name} share no `case`", [name])
    if missing["awaited"]:
        return CannotTell(
            f"{name} may still be running, with {counted(missing['awaited'], 'case')} to go", [name]
        )
    if missing["p"] is None:
        return CannotTell(f"{name} {missing['difference']['reason']}", [name])
    return unsettled(f"in {name}, {lacking(comparison)}", [name]) if missing["p"] <= ALPHA else None


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    for name, experiment in analysis.run_experiments.items():
        comparisons = experiment["comparisons"]
        if unbalanced := [one for one in comparisons if one["missing"]["unbalanced"]]:
            worst = max(unbalanced, key=lambda one: abs(value_of(one["missing"]["difference"])))
            yield Hit(
                cause=name,
                components=[name],
                summary=f"In {name}, {lacking(worst)}. The cases that are left may be the easy ones.",
                remedy="Run the missing cases again. If they crash or time out, record each as an `output` with "
                "a failing verdict or the lowest score, so that it counts against its arm.",
                evidence={"traces": worst["missing"]["traces"]},
            )
        elif doubt := next(filter(None, (_doubt(name, one) for one in comparisons)), None):
            yield doubt


RULE = Rule(
    id="unbalanced-arms",
    title="One arm lacks results",
    severity=HIGH,
    fires_when="One arm lacks a result for more cases than the other, by a paired test over 30 cases or more "
    "that holds under repeated looks. Cases that a running arm may yet reach are left out.",
    why="Only cases with a result in both arms are compared. An arm that crashes on the hard ones looks better "
    "for it.",
    example="The new prompt times out on a third of the cases, and wins on the rest.",
    remedy="Run the missing cases again, or record them as failures.",
    statistical=True,
    topic="experiments",
    applies=lambda analysis: any(one["comparisons"] for one in analysis.run_experiments.values()),
    check=check,
)
