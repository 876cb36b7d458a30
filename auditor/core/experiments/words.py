"""Differences between arms, as findings and pages both word them."""

from auditor.core.estimates import value_of
from auditor.core.prose import counted
from auditor.core.results.experiments import ArmComparison, MeasuredDifference


def score_text(score: float) -> str:
    return (f"{score:.2g}" if 0 < abs(score) < 0.01 else f"{score:,.2f}").replace("-", "−")


def size_of(measure: MeasuredDifference) -> str:
    size = abs(value_of(measure["effect"]))
    if measure["score"] is None:
        return f"{size * 100:.1f} points"
    return f"{score_text(size)} in the score from {measure['score']}"


def lacking(comparison: ArmComparison) -> str:
    missing = comparison["missing"]
    (most, name), (fewest, other) = sorted(
        [(missing["arm"], comparison["arm"]), (missing["baseline"], comparison["baseline"])], reverse=True
    )
    cases = counted(missing["cases"], "case")
    return f"“{name}” lacks a result for {most:,} of {cases}, and “{other}” for {f'{fewest:,}' if fewest else 'none'}"
