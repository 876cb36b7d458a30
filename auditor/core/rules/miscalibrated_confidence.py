from auditor.core.analysis import Analysis
from auditor.core.estimates import value_of
from auditor.core.judges.flags import CALIBRATION, is_miscalibrated
from auditor.core.prose import percent
from auditor.core.results.judges import ConfidenceBin
from auditor.core.rules.base import LOW, Hit, Outcomes, Rule, Thresholds, unsettled
from auditor.core.rules.judges import doubts, measured, models_of


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    judges = measured(analysis)["calibration"]
    yield from doubts({name: judge.get("reason") for name, judge in judges.items()})
    for name, judge in judges.items():
        if judge["ece"] is not None and is_miscalibrated(judge, **thresholds):
            worst = max(judge["bins"], key=_misjudged)
            yield Hit(
                cause=name,
                components=[name],
                models=models_of(analysis, name),
                summary=f"The confidence of {name} is off by {100 * judge['ece']:.0f} points on average, where "
                f"chance explains {100 * judge['noise_floor']:.0f}. Where it states about "
                f"{percent(worst['confidence'])}, it is right on {percent(value_of(worst['accuracy']))}.",
                remedy=f"Do not weigh votes or skip a review by the confidence of {name} until it is "
                "recalibrated against labels.",
                evidence={
                    "ece": judge["ece"],
                    "noise_floor": judge["noise_floor"],
                    "brier": judge["brier"],
                    "accuracy": judge["accuracy"],
                },
            )
        elif (
            judge["ece"] is not None and judge["ece"] > max(judge["noise_floor"], thresholds["error"]) + 1e-9
        ):
            yield unsettled(f"the confidence of {name} is off by {100 * judge['ece']:.0f} points", [name])


def _misjudged(band: ConfidenceBin) -> float:
    """How many verdicts' worth of error one bin of confidence adds."""
    return abs(band["confidence"] - value_of(band["accuracy"])) * band["accuracy"]["n"]


RULE = Rule(
    id="miscalibrated-confidence",
    title="A judge's confidence misleads",
    severity=LOW,
    fires_when="Over 100 labelled confidences or more, the expected calibration error is above its noise "
    "floor, raised for repeated looks, and above `error`.",
    why="Whatever trusts confidence, such as a weighted vote, then follows the loudest judge and not the best.",
    example="A judge states 95% confidence and is right on 75% of the items.",
    remedy="Do not act on the confidence until it is recalibrated against labels.",
    thresholds=CALIBRATION,
    statistical=True,
    version=2,
    topic="panel",
    applies=lambda analysis: "calibration" in measured(analysis),
    check=check,
)
