from auditor.core.analysis import Analysis
from auditor.core.rules.base import LOW, Hit, Outcomes, Rule, Thresholds


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    for name, experiment in analysis.run_experiments.items():
        # Arms that are known to be identical need no further doubt.
        doubted = [one for one in experiment["comparisons"] if one["identical_share"]["value"] != 1]
        if doubted and not experiment["verified"]:
            unstable = " One case hashes differently from run to run." if experiment["repeated_cases"] else ""
            yield Hit(
                cause=name,
                components=[name],
                summary=f"Nothing shows that the arms of {name} differ in the intended way.{unstable}",
                remedy="Send a canary in both directions, or run one case twice in one arm to show that its "
                "`prompt_hash` is stable.",
                evidence={"traces": doubted[0]["traces"]},
                latest=analysis.latest,
            )


RULE = Rule(
    id="unverified-arms",
    title="An experiment's arms are unverified",
    severity=LOW,
    fires_when="No canaries passed in both directions, and no repeated case shows that an arm's hash is stable.",
    why="Different hashes alone prove nothing: a timestamp in the prompt makes them all differ.",
    example="Every prompt starts with the current time, so no two hashes are ever equal.",
    remedy="Use the client's canary helper, or repeat a case within one arm.",
    topic="experiments",
    applies=lambda analysis: any(one["comparisons"] for one in analysis.run_experiments.values()),
    check=check,
)
