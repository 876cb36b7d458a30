from auditor.core.analysis import Analysis
from auditor.core.estimates import value_of
from auditor.core.prose import counted, percent
from auditor.core.results.experiments import ArmComparison
from auditor.core.rules.base import CRITICAL, MEDIUM, CannotTell, Hit, Outcomes, Rule, Thresholds


def _at_most_identical(comparison: ArmComparison) -> float:
    return value_of(comparison["identical_share"]) + comparison["unhashed"] / comparison["pairs"]


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    for name, experiment in analysis.run_experiments.items():
        measured = [one for one in experiment["comparisons"] if one["identical_share"]["value"] is not None]
        if not measured:
            yield CannotTell(f"{name} {experiment['identical_share']['reason']}", [name])
            continue
        worst = max(measured, key=lambda one: value_of(one["identical_share"]))
        share = worst["identical_share"]
        if value_of(share) >= thresholds["share"]:
            yield Hit(
                cause=name,
                components=[name],
                severity=CRITICAL if share["value"] == 1 else MEDIUM,
                summary=f"In {name}, the arms {worst['baseline']} and {worst['arm']} sent the same final prompt on "
                f"{percent(value_of(share))} of {counted(share['n'], 'paired case')}. A difference there is noise.",
                remedy="Find where the change is dropped before the prompt is built, prove the fix with a canary, "
                "and run the experiment again under a new name.",
                evidence={"identical_share": share, "traces": worst["traces"]},
                latest=analysis.latest,
            )
        elif unhashed := [one for one in measured if _at_most_identical(one) >= thresholds["share"]]:
            cases = f"{unhashed[0]['unhashed']:,} of {counted(unhashed[0]['pairs'], 'paired case')}"
            yield CannotTell(f"in {name}, {cases} lack a `prompt_hash`", [name])


RULE = Rule(
    id="identical-arms",
    title="An experiment's arms are the same",
    severity=CRITICAL,
    fires_when="The arms sent the same final prompt on every paired case. It is medium from `share` of them. "
    "A case without a hash in both arms is not identical.",
    why="A change that never reaches the model still shows a difference, because models are noisy. The "
    "team then ships or drops a feature that was never tested.",
    example="A memory feature is switched on in one arm, but the prompt builder never reads the flag.",
    remedy="Hash the final request in both arms, and push a canary through the prompt builder before the run.",
    thresholds={"share": 0.5},
    version=2,
    topic="experiments",
    applies=lambda analysis: analysis.run_experiments,
    check=check,
)
