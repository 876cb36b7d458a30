"""The cases for which only one of two arms has a result."""

from auditor.core.experiments.runs import Arm
from auditor.core.results.experiments import MissingRuns
from auditor.core.rules.base import EXAMPLES
from auditor.core.stats.paired import paired_test


def _finished(arm: Arm) -> dict[str, int]:
    """When each case that has a result was run."""
    return {
        case: run.output.at
        for case, runs in arm.items()
        for run in reversed(runs)
        if run.won is not None or run.scores
    }


def _awaited(own: dict[str, int], other: dict[str, int]) -> int:
    """The cases that a running arm may yet reach: those ahead of it, or all when the arms run in turn."""
    began = min(own.values(), default=0)
    reached = max((at for case, at in other.items() if case in own), default=0)
    return sum(at < began or at > reached for case, at in other.items() if case not in own)


def _example(case: str, lacking: Arm, other: Arm) -> str:
    """Where an arm left no output at all, the other arm's run shows the case."""
    return (lacking.get(case) or other[case])[0].output.trace


def missing_runs(baseline: Arm, other: Arm, *, is_running: bool) -> MissingRuns:
    one, two = _finished(baseline), _finished(other)
    lacking = len(one.keys() - two.keys()), len(two.keys() - one.keys())
    awaited = (_awaited(two, one), _awaited(one, two)) if is_running else (0, 0)
    cases = len(one.keys() | two.keys())
    difference, p = paired_test(
        lacking[0] - awaited[0], lacking[1] - awaited[1], cases - sum(awaited), of="cases with a result"
    )
    return {
        "cases": cases,
        "arm": lacking[0],
        "baseline": lacking[1],
        "awaited": sum(awaited),
        "difference": difference,
        "p": p,
        "unbalanced": False,
        "traces": [
            _example(case, *((baseline, other) if case in two else (other, baseline)))
            for case in sorted(one.keys() ^ two.keys())[:EXAMPLES]
        ],
    }
