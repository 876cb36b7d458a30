from auditor.core.analysis import Analysis
from auditor.core.prose import counted
from auditor.core.repair.loops import how_many
from auditor.core.repair.outcomes import OPEN
from auditor.core.repair.remedies import for_repeats
from auditor.core.rules.base import LOW, CannotTell, Outcomes, Rule, Thresholds
from auditor.core.rules.incidents import incident_hit


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    if stuck := [loop for loop in analysis.loops if loop.is_stuck]:
        assert analysis.repair
        running = how_many(loop for loop in stuck if loop.outcome == OPEN)
        repeats = ((loop.alike, repeat.verdicts) for loop in stuck for repeat in loop.repeats)
        yield incident_hit(
            "",
            analysis.history.traces.counterparts(repeats),
            f"{counted(how_many(stuck), 'repair loop')} got the same set of defects twice"
            + (f", {running:,} of them still running." if running else "."),
            for_repeats(analysis.repair),
            occurrences=how_many(stuck),
            components=sorted({repair.component for loop in stuck for repair in loop.repairs}),
            evidence={"open": running},
        )
    elif any(loop.reworded for loop in analysis.loops):
        yield CannotTell(
            "the judge words its defects anew each time; send stable `defects`, such as codes from a fixed list"
        )
    elif not any(one.defects for loop in analysis.loops for one in loop.checks):
        yield CannotTell("no failing verdict lists its `defects`")


RULE = Rule(
    id="repair-stuck",
    title="A repair loop repeats itself",
    severity=LOW,
    fires_when="A loop, open or ended, got the same set of defects twice. It is not assessed where defects "
    "almost never recur, since they are then prose.",
    why="A repairer that is handed the same defects again may give the same answer, at the same cost.",
    example="The judge objects to a missing refund tool, and again after the repair.",
    remedy="Where loops that repeat rarely go on to pass, end them there and hand the work to another model family "
    "or a person. Where they often pass, let them run. The finding gives that share.",
    incident=True,
    version=3,
    topic="repair",
    applies=lambda analysis: analysis.loops,
    check=check,
)
