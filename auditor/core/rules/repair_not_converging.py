from auditor.core.analysis import Analysis
from auditor.core.cost.words import amount
from auditor.core.events import REPAIRER
from auditor.core.prose import counted, percent_range
from auditor.core.repair.loops import how_many
from auditor.core.repair.outcomes import CONVERGED
from auditor.core.repair.remedies import for_failing_loops
from auditor.core.rules.base import (
    EXAMPLES,
    HIGH,
    MEDIUM,
    CannotTell,
    Hit,
    Outcomes,
    Rule,
    Thresholds,
    unsettled,
)
from auditor.core.stats.sequential import exceeds


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    repair = analysis.repair
    if repair is None:
        yield CannotTell("no repairs yet")
        return
    share = repair["not_converged"]
    if share["value"] is None:
        yield CannotTell(share["reason"])
    elif exceeds(share, thresholds["share"]):
        failed = [loop for loop in analysis.loops if loop.is_decided and loop.outcome != CONVERGED]
        traces = analysis.history.traces.names_of(loop.alike for loop in failed)
        spent = analysis.cost and amount(analysis.cost["never_passed"])
        yield Hit(
            cause="",
            traces=traces,
            components=sorted({repair.component for loop in failed for repair in loop.repairs}),
            severity=HIGH if exceeds(share, thresholds["high_share"]) else MEDIUM,
            summary=f"{how_many(failed):,} of {counted(share['n'], 'repair loop')} ended without passing: "
            f"{percent_range(share)}.{f' They cost {spent}.' if spent else ''}",
            remedy=for_failing_loops(repair),
            evidence={
                "not_converged": share,
                "classes": repair["classes"],
                "traces": traces[::-1][:EXAMPLES],
            },
        )
    elif share["low"] > thresholds["share"]:
        yield unsettled(f"{percent_range(share)} of the loops ended without passing")


RULE = Rule(
    id="repair-not-converging",
    title="Repair loops do not converge",
    severity=MEDIUM,
    fires_when="Over 20 ended loops or more, the sequential lower limit of the share that did not converge exceeds "
    "`share`. It is high above `high_share`.",
    why="A loop that does not converge spends its whole budget and still ships or drops bad work.",
    example="Of 587 loops in aider's SWE-bench transcripts, 61 converged and 316 stalled.",
    remedy="It depends on how the loops fail and on whether later tries still pass. The finding says which, and the "
    "Repair tab shows what each budget would save and lose.",
    thresholds={"share": 0.10, "high_share": 0.25},
    statistical=True,
    version=4,
    topic="repair",
    applies=lambda analysis: REPAIRER in analysis.roles,
    check=check,
)
