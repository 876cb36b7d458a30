from auditor.core.analysis import Analysis
from auditor.core.judges.flags import OUTLIER, is_outlier
from auditor.core.prose import counted
from auditor.core.rules.base import MEDIUM, CannotTell, Hit, Outcomes, Rule, Thresholds
from auditor.core.rules.judges import doubts, measured, models_of


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    evaluators = measured(analysis)["scores"]["evaluators"]
    if not evaluators:
        yield CannotTell("needs answers that several evaluators scored on the same criteria")
    yield from doubts({name: evaluator.get("reason") for name, evaluator in evaluators.items()})
    for name, evaluator in evaluators.items():
        if is_outlier(evaluator, len(evaluators), **thresholds):
            yield Hit(
                cause=name,
                components=[name],
                models=models_of(analysis, name),
                summary=f"{name} differs from the other evaluators: it is farthest from their median on "
                f"{evaluator['farthest']:,} of {counted(evaluator['untied_tasks'], 'task')}, at a mean distance "
                f"of {evaluator['distance']:.3g} against their {evaluator['peer_distance']:.3g}.",
                remedy=f"Check that {name} uses the same scale and rubric, and read some of its scores: it may "
                "be the one that is right. Combine scores by their geometric median, not their mean.",
                evidence={
                    "distance": evaluator["distance"],
                    "peer_distance": evaluator["peer_distance"],
                    "farthest": evaluator["farthest"],
                    "untied_tasks": evaluator["untied_tasks"],
                    "p": evaluator["p"],
                },
            )


RULE = Rule(
    id="outlier-evaluator",
    title="One evaluator's scores stand apart",
    severity=MEDIUM,
    fires_when="Over 20 tasks or more with four evaluators, one is farthest from the geometric median more "
    "often than chance allows, at the sequential level of `p` divided by the evaluators, and its mean "
    "distance is at least `ratio` times its peers'.",
    why="A mean follows one evaluator as far as it cares to go, so that one can choose the winner.",
    example="One evaluator of five gives top marks to the answer that the others rank last.",
    remedy="Check its scale and rubric, and combine scores by their geometric median.",
    thresholds=OUTLIER,
    statistical=True,
    version=2,
    topic="panel",
    compares_judges=True,
    applies=lambda analysis: "scores" in measured(analysis),
    check=check,
)
