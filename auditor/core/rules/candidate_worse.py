from auditor.core.analysis import Analysis
from auditor.core.rules.base import EXAMPLES, HIGH, CannotTell, Hit, Outcomes, Rule, Thresholds


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    declared = analysis.config.point(analysis.point).components
    for name in analysis.history.candidates:
        if (comparison := analysis.trials.get(name)) is None:
            yield CannotTell(f"no live judge gave verdicts to compare {name} with", [name])
            continue
        trial = comparison.block
        if trial["result"] == "undecided":
            yield CannotTell(f"the trial of {name} is undecided. {trial['reason'].removesuffix('.')}", [name])
        elif trial["result"] == "worse":
            live = trial["against"] if len(trial["live_judges"]) == 1 else "the live judges together"
            yield Hit(
                cause=name,
                components=[name],
                models=[trial["model"]] if trial["model"] else [],
                summary=f"The advisory judge {name} is worse than {live}. {trial['reason']}",
                remedy=f"Do not switch to {name}. Read the items on which the two disagree, change its prompt "
                "or its model, and try it again. It decides nothing, so live work is not affected.",
                evidence={"traces": comparison.lost.names("trace")[:EXAMPLES]},
                traces=comparison.lost.names("trace"),
                at=declared[name].at if name in declared else None,
            )


RULE = Rule(
    id="candidate-worse",
    title="A candidate judge is worse than the live one",
    severity=HIGH,
    fires_when="On the same items, an advisory judge makes significantly more false accepts or false rejects "
    "than the live decision, and its errors cost no less in all. It is not assessed while the trial is "
    "undecided, so `--require candidate-worse` passes only a candidate that is better or no worse.",
    why="A new model or prompt can look as good on a few examples, and let through much more bad work.",
    example="A cheaper judge passes 40% of bad drafts, where the live one passes 10%.",
    remedy="Keep the live judge. Change the candidate's prompt or model, and try it again.",
    statistical=True,
    topic="panel",
    leads_to_trial=True,
    applies=lambda analysis: analysis.history.candidates,
    check=check,
)
