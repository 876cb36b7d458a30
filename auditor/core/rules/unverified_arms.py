from auditor.core.analysis import Analysis
from auditor.core.rules.base import LOW, Hit, Outcomes, Rule, Thresholds


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    for name, experiment in analysis.run_experiments.items():
        # Arms that are known to be identical, or whose canary failed, need no further doubt.
        unshown = (one for one in experiment["comparisons"] if not one["shown_to_differ"])
        if doubted := [one for one in unshown if one["conclusion"] not in ("identical", "canary-failed")]:
            is_unstable = experiment["repeated_cases"] and not experiment["stable_cases"]
            unstable = " One case hashes differently from run to run." if is_unstable else ""
            yield Hit(
                cause=name,
                components=[name],
                summary=f"Nothing shows that the arms of {name} differ in the intended way.{unstable}",
                remedy="Send a canary in both directions. Or send `prompt_hash` with every output, and run one "
                "case twice in one arm to show that it is stable.",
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
