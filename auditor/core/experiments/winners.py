"""Whether a winner may be named, over all of an experiment's comparisons at once."""

from collections.abc import Sequence

from auditor.core.estimates import value_of
from auditor.core.results.experiments import ArmComparison, Conclusion, MeasuredDifference, Tested
from auditor.core.stats.sequential import ALPHA, level


def holm(ps: Sequence[float]) -> list[float]:
    """Each p-value, raised to allow for the others (Holm, 1979)."""
    adjusted, floor = list(ps), 0.0
    for rank, place in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        adjusted[place] = floor = min(1.0, max(floor, ps[place] * (len(ps) - rank)))
    return adjusted


def _lead(test: Tested, p: float | None) -> int:
    """1 when the arm is surely ahead, and -1 when the baseline is. It holds under repeated looks."""
    if p is None or p > level(test["effect"]["n"]):
        return 0
    return 1 if value_of(test["effect"]) > 0 else -1


def lead(measure: MeasuredDifference) -> int:
    return _lead(measure, measure["adjusted_p"])


def survives_missing(measure: MeasuredDifference) -> bool:
    bounds = (measure.get("if_missing_failed"), measure.get("if_missing_succeeded"))
    return all(_lead(bound, bound["p"]) == lead(measure) for bound in bounds if bound)


def _conclusion(comparison: ArmComparison, *, canary_failed: bool) -> Conclusion:
    measures = comparison["measures"]
    ps = [one["adjusted_p"] for one in measures if one["adjusted_p"] is not None]
    leading = [one for one in measures if lead(one)]
    if comparison["identical_share"]["value"] == 1:
        return "identical"
    if canary_failed:
        return "canary-failed"
    if not ps:
        return "too-few"
    # A weaker sign of harm on another measure is enough to hold a winner back.
    signs = {value_of(one["effect"]) > 0 for one in measures if one["p"] is not None and one["p"] <= ALPHA}
    if leading and len(signs) > 1:
        return "mixed"
    if any(map(survives_missing, leading)):
        return "winner"
    if leading or comparison["missing"]["unbalanced"]:
        return "missing-runs"
    return "unsettled" if min(ps) <= ALPHA else "noise"


def conclude(comparisons: Sequence[ArmComparison], *, canary_failed: bool) -> None:
    """Fills in what depends on how many tests were made."""
    tested = [one for comparison in comparisons for one in comparison["measures"] if one["p"] is not None]
    for measure, p in zip(tested, holm([one["p"] or 0 for one in tested]), strict=True):
        measure["adjusted_p"] = p
    gaps = [one["missing"] for one in comparisons if one["pairs"] and one["missing"]["p"] is not None]
    for gap, p in zip(gaps, holm([one["p"] or 0 for one in gaps]), strict=True):
        gap["unbalanced"] = p <= level(gap["difference"]["n"])
    for comparison in comparisons:
        comparison["conclusion"] = _conclusion(comparison, canary_failed=canary_failed)
        if comparison["conclusion"] == "winner":
            is_ahead = max(map(lead, comparison["measures"])) > 0
            comparison["winner"] = comparison["arm"] if is_ahead else comparison["baseline"]


def telling_measure(comparison: ArmComparison) -> MeasuredDifference:
    """The one behind the conclusion. Results of earlier releases have only their `effect`."""
    p = comparison["p"]
    measures = comparison.get("measures") or [
        {"score": None, "effect": comparison["effect"], "p": p, "adjusted_p": p}
    ]
    # Success goes first among those that settle it.
    return min(
        measures,
        key=lambda one: (
            (not survives_missing(one), 0) if lead(one) else (2, 2 if one["p"] is None else one["p"])
        ),
    )
