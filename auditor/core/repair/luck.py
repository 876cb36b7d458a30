"""Whether tries pass because work is mended, or because the judge slips."""

from collections.abc import Sequence

from auditor.core.estimates import Estimate, estimate, proportion, unknown, value_of
from auditor.core.repair.loops import MIN_LOOPS
from auditor.core.repair.tries import Try, pass_rate
from auditor.core.results.repair import Luck, ReallyRight, RepairLoops

# More of the converged work than this being bad is no convergence.
MOST_BAD = 0.2


def luck(tries: Sequence[Try], false_accepts: Estimate | None, labelled: ReallyRight | None) -> Luck:
    passes = pass_rate(tries)
    if false_accepts and false_accepts["value"] is not None:
        return {"try_passes": passes, "false_accepts": false_accepts, "at_least": False}
    if labelled and (least := _least_false_accepts(passes, really_bad(labelled))):
        return {"try_passes": passes, "false_accepts": least, "at_least": True}
    return {
        "try_passes": passes,
        "false_accepts": false_accepts or unknown("needs labels"),
        "at_least": False,
    }


def really_bad(labelled: ReallyRight | None) -> Estimate:
    count, right = (labelled["labelled"], labelled["right"]) if labelled else (0, 0)
    return proportion(count - right, count, minimum=MIN_LOOPS, of="labelled converged loops")


def _least_false_accepts(passes: Estimate, bad: Estimate) -> Estimate | None:
    """The bad tries that passed, among those and all that failed. Any good try that failed makes it higher."""
    if passes["value"] is None or bad["value"] is None or (passes["value"] == 1 and not bad["value"]):
        return None

    def share(passing: float, wrongly: float) -> float:
        return passing * wrongly / (passing * wrongly + 1 - passing) if wrongly else 0

    low, high = share(passes["low"], bad["low"]), share(passes["high"], bad["high"])
    return estimate(share(passes["value"], bad["value"]), low, high, bad["n"])


def may_be_luck(figures: Luck) -> bool:
    passes, slips = figures["try_passes"], figures["false_accepts"]
    return bool(passes["value"] and slips["value"]) and passes["low"] <= slips["high"]


def passes_are_doubtful(repair: RepairLoops) -> bool:
    """More tries would then pass more bad work. Labels on the work that passed speak before the judge's rates."""
    bad = really_bad(repair.get("really_right"))
    if bad["value"] is not None:
        return bad["value"] > MOST_BAD
    figures = repair["luck"]
    return may_be_luck(figures) and 2 * value_of(figures["false_accepts"]) > value_of(figures["try_passes"])
