"""What the rules that look at one judge at a time have in common."""

from collections.abc import Iterator, Mapping

from auditor.core.analysis import Analysis
from auditor.core.prose import counted
from auditor.core.results.judges import JudgeBehaviour
from auditor.core.rules.base import CannotTell


def measured(analysis: Analysis) -> JudgeBehaviour:
    """The judges' part of the panel block, which is empty at a point without verdicts."""
    return analysis.panel or JudgeBehaviour()


def models_of(analysis: Analysis, judge: str) -> list[str]:
    judges = analysis.panel["judges"] if analysis.panel else {}
    return list(judges[judge]["models"]) if judge in judges else []


def doubts(reasons: Mapping[str, str | None]) -> Iterator[CannotTell]:
    """One entry for all the judges with too little data, so that a large panel does not fill the list."""
    if lacking := {name: reason for name, reason in reasons.items() if reason}:
        name, reason = next(iter(lacking.items()))
        more = f" (too little data for {counted(len(lacking) - 1, 'more judge')})" if len(lacking) > 1 else ""
        yield CannotTell(f"for {name or 'an unnamed judge'}: {reason}{more}", list(lacking))
