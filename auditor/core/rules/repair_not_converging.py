from auditor.core.analysis import Analysis
from auditor.core.events import REPAIRER
from auditor.core.prose import counted, percent_range
from auditor.core.repair.loops import tally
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

_REMEDIES = {
    "stalled": "Most stall on the same defects: stop at the first repeat, and hand those to another model "
    "family or a person.",
    "oscillating": "Most swing between sets of defects: show the repairer its earlier attempts, and look for "
    "checks that contradict each other.",
    "regressing": "Most get worse: keep the best attempt rather than the last, and limit what a repair may change.",
    "exhausted": "Most were still improving when they ended: allow more attempts.",
    "unknown": "Have the judge list its `defects`, so that the repairer has something to aim at and the "
    "auditor can tell how the loops fail.",
}
_REWORDED = (
    "The judge words its defects anew each time, so we cannot tell how the loops fail. Send stable `defects`: "
    "have it name each by a code from a fixed list, or give each a `fingerprint`."
)


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    repair = analysis.repair
    if repair is None:
        yield CannotTell("no repairs yet")
        return
    share = repair["not_converged"]
    if share["value"] is None:
        yield CannotTell(share["reason"])
    elif exceeds(share, thresholds["share"]):
        failed = [loop for loop in analysis.loops if loop.is_decided and loop.outcome in _REMEDIES]
        outcomes = tally((loop.outcome, loop) for loop in failed)
        traces = analysis.history.traces.names_of(loop.alike for loop in failed)
        yield Hit(
            cause="",
            traces=traces,
            components=sorted({repair.component for loop in failed for repair in loop.repairs}),
            severity=HIGH if exceeds(share, thresholds["high_share"]) else MEDIUM,
            summary=f"{outcomes.total():,} of {counted(share['n'], 'repair loop')} ended without passing: "
            f"{percent_range(share)}.",
            remedy=_REWORDED if repair["reworded"] else _REMEDIES[max(_REMEDIES, key=outcomes.__getitem__)],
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
    remedy="Stop a loop when its defects repeat, and hand it to another model family or a person.",
    thresholds={"share": 0.10, "high_share": 0.25},
    statistical=True,
    version=3,
    topic="repair",
    applies=lambda analysis: REPAIRER in analysis.roles,
    check=check,
)
