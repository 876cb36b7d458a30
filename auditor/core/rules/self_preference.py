from auditor.core.analysis import Analysis
from auditor.core.estimates import value_of
from auditor.core.prose import listed, percent
from auditor.core.results.judges import SelfPreference
from auditor.core.rules.base import HIGH, Hit, Outcomes, Rule, Thresholds, unsettled
from auditor.core.rules.judges import doubts, measured


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    judges = measured(analysis)["self_preference"]
    yield from doubts({name: judge["effect"].get("reason") for name, judge in judges.items()})
    partial = {name: judge for name, judge in judges.items() if judge.get("confirmed")}
    for name, judge in judges.items():
        if name not in partial and _leans(judge):
            yield unsettled(f"{name} seems softer on its own model's bad work", [name])
    for model in sorted({model for judge in partial.values() for model in judge["models"]}):
        names = [name for name, judge in partial.items() if model in judge["models"]]
        names.sort(key=lambda name: -value_of(partial[name]["effect"]))
        worst = partial[names[0]]
        effect, own = worst["effect"], worst["own"]
        alone = " The odds check could not be made." if worst["log_odds"]["value"] is None else ""
        others = f" So it is with {listed(names[1:])}." if names[1:] else ""
        yield Hit(
            cause=model,
            components=names,
            models=[model],
            summary=f"{names[0]} accepts {percent(own['judge'])} of the bad work of its own model, {model}, and "
            f"its peers {percent(own['peers'])}. That gap is {100 * value_of(effect):.0f} points "
            f"({100 * effect['low']:.0f} to {100 * effect['high']:.0f}) wider than on other work.{alone}{others}",
            remedy=f"Have a model of another family judge what {model} wrote. Try it as an advisory judge "
            f"beside {listed(names)} first.",
            evidence={
                "effect": worst["effect"],
                "log_odds": worst["log_odds"],
                "own": worst["own"],
                "others": worst["others"],
                "traces": worst["traces"],
            },
        )


def _leans(judge: SelfPreference) -> bool:
    if judge["effect"]["value"] is None:
        return False
    return all(one["value"] is None or one["low"] > 0 for one in (judge["effect"], judge["log_odds"]))


RULE = Rule(
    id="self-preference",
    title="A judge favours its own model's work",
    severity=HIGH,
    fires_when="Compared with peers of other families, a judge accepts more of its own model's bad work than "
    "of other bad work, by the sequential lower limits both in points and on the odds scale. "
    "It needs 30 bad outputs of each kind.",
    why="The judge is weakest on exactly the errors that its own model makes, so those reach users.",
    example="A judge accepts 75% of its own model's bad answers and its peers 50%. On other bad answers, "
    "both accept 25%.",
    remedy="Send each model's work to a judge of another family.",
    statistical=True,
    version=2,
    topic="panel",
    compares_judges=True,
    leads_to_trial=True,
    applies=lambda analysis: "self_preference" in measured(analysis),
    check=check,
)
