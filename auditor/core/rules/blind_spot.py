from auditor.core.analysis import Analysis
from auditor.core.judges.flags import BLIND_SPOT, is_blind
from auditor.core.prose import percent_range
from auditor.core.rules.base import HIGH, Hit, Outcomes, Rule, Thresholds, unsettled
from auditor.core.rules.judges import doubts, measured, models_of


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    judges = measured(analysis)["cascade"]
    yield from doubts({name: judge["blind_share"].get("reason") for name, judge in judges.items()})
    for name, judge in judges.items():
        if judge["p"] is not None and is_blind(judge["p"], judge["bad_items"], **thresholds):
            yield Hit(
                cause=name,
                components=[name],
                models=models_of(analysis, name),
                summary=f"{percent_range(judge['blind_share'])} of bad items are practically always missed "
                f"by {name}, however often it checks them.",
                remedy=f"More checks by {name} will not help. Read the items that it always passed, and add a "
                "check of another kind for them: a test, a reference answer or another model family.",
                evidence={
                    "blind_share": judge["blind_share"],
                    "p": judge["p"],
                    "ceiling": judge["ceiling"],
                    "depth": judge["depth"],
                    "traces": judge["traces"],
                },
            )
        elif judge["p"] is not None and judge["p"] < thresholds["p"]:
            yield unsettled(f"{name} seems always to miss some bad items", [name])


RULE = Rule(
    id="blind-spot",
    title="Some bad items pass every check",
    severity=HIGH,
    fires_when="Repeated checks by one judge show, at the sequential level of `p`, a share of bad items that it "
    "practically always misses. It needs 200 labelled bad items that were checked 8 times.",
    why="Checking again removes only the errors that are due to chance. A blind spot sets a floor that no "
    "number of repeats gets under.",
    example="A verifier passes half of the bad items. Five checks should leave 3%, but leave 25%.",
    remedy="Add a check of another kind instead of another repeat.",
    thresholds=BLIND_SPOT,
    statistical=True,
    version=2,
    topic="panel",
    leads_to_trial=True,
    applies=lambda analysis: "cascade" in measured(analysis),
    check=check,
)
