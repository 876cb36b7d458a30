"""What arms are compared on: whether a run succeeded, and each score that judges gave it."""

from collections import Counter
from collections.abc import Collection, Iterable
from statistics import fmean
from typing import NamedTuple

from auditor.core.columns import np
from auditor.core.estimates import Estimate, estimate, proportion, unknown
from auditor.core.experiments.runs import Arm, Run
from auditor.core.results.experiments import MeasuredDifference
from auditor.core.stats.paired import MIN_PAIRS, Paired, paired_test, swap_test

# Each one that is tested makes a winner harder to name.
MOST_SCORES = 8
_PAIRS = "judged pairs whose prompts differ"


class Measure(NamedTuple):
    # The name of a score, or None for success.
    score: str | None = None
    worst: float = 0
    best: float = 1

    def of(self, run: Run) -> float | None:
        return run.won if self.score is None else run.scores.get(self.score)

    def values(self, arm: Arm) -> dict[str, float]:
        """Each case's first result."""
        return {
            case: value
            for case, runs in arm.items()
            for run in reversed(runs)
            if (value := self.of(run)) is not None
        }

    def level(self, arm: Arm) -> Estimate:
        """The arm's own rate of success, or its mean score."""
        values = [value for _, value in sorted(self.values(arm).items())]
        if self.score is None:
            return proportion(int(sum(values)), len(values), of="judged case")
        return _mean(values) if len(values) > 1 else unknown(f"needs 2 scored cases; has {len(values)}")

    def difference(self, baseline: Arm, other: Arm, identical: Collection[str]) -> MeasuredDifference:
        one, two = self.values(baseline), self.values(other)
        cases = sorted((one.keys() | two.keys()).difference(identical))
        paired = [two[case] - one[case] for case in cases if case in one and case in two]
        effect, p = self._test(paired)
        result: MeasuredDifference = {"score": self.score, "effect": effect, "p": p, "adjusted_p": p}
        if p is not None and len(paired) < len(cases):
            failing, succeeding = (
                self._test([two.get(case, fill) - one.get(case, fill) for case in cases])
                for fill in (self.worst, self.best)
            )
            result["if_missing_failed"] = {"effect": failing.effect, "p": failing.p}
            result["if_missing_succeeded"] = {"effect": succeeding.effect, "p": succeeding.p}
        return result

    def _test(self, differences: list[float]) -> Paired:
        if self.score is None:
            return paired_test(differences.count(1), differences.count(-1), len(differences), of=_PAIRS)
        if len(differences) < MIN_PAIRS:
            return Paired(unknown(f"needs {MIN_PAIRS} {_PAIRS}; has {len(differences)}"), None)
        return Paired(_mean(differences), swap_test(differences))


SUCCESS = Measure()


def _mean(values: list[float]) -> Estimate:
    # Imported late, so that auditing a configuration never loads numpy.
    from auditor.core.stats.resampling import mean_limits

    mean, (low, high) = fmean(values), mean_limits(np.array(values))
    return estimate(mean, min(low, mean), max(high, mean), len(values))


def _adds_to_success(name: str, runs: list[Run]) -> bool:
    """Not if it only repeats the verdict, nor if failures score higher, as with a measure of harm."""
    won, lost = ([run.scores[name] for run in runs if run.won is side] for side in (True, False))
    if len(won) + len(lost) == len(runs) and set(won) <= {1} and set(lost) <= {0}:
        return False
    return not (won and lost) or fmean(won) >= fmean(lost)


def score_measures(arms: Iterable[Arm]) -> list[Measure]:
    """The commonest first. Scores are never pooled, since their scales may differ."""
    runs = [run for arm in arms for own in arm.values() for run in own]
    counts = Counter(name for run in runs for name in run.scores)
    measures = []
    for name in sorted(counts, key=lambda name: (-counts[name], name))[:MOST_SCORES]:
        scored = [run for run in runs if name in run.scores]
        if _adds_to_success(name, scored):
            scores = [run.scores[name] for run in scored]
            measures.append(Measure(name, min(scores), max(scores)))
    return measures
