"""Who stands far from the other evaluators, and whether that changes which answer wins."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from auditor.core.estimates import Estimate, proportion
from auditor.core.judges.flags import MIN_TASKS
from auditor.core.results.judges import Evaluator, FarthestTest, Scores
from auditor.core.stats.geometric_median import geometric_medians
from auditor.core.stats.outcomes import Floats

MIN_EVALUATORS = 3
MIN_EVALUATORS_TO_TEST = 4

# Looser than the median's own precision, so that rounding breaks no tie.
_TIE = 1e-6


class Task(NamedTuple):
    evaluators: Sequence[str]
    # Answers × evaluators × criteria.
    scores: Floats


def compare_evaluators(tasks: Sequence[Task]) -> Scores:
    medians = _medians(tasks)
    distances: dict[str, list[float]] = defaultdict(list)
    # For each task that an evaluator could be tested on: whether it was farthest, and the chance of that.
    trials: dict[str, list[tuple[bool, float] | None]] = defaultdict(list)
    for task, centre in zip(tasks, medians, strict=True):
        away = np.linalg.norm(task.scores - centre[:, None], axis=2)
        farthest = _top(away.sum(axis=0))
        for place, name in enumerate(task.evaluators):
            distances[name] += away[:, place].tolist()
            if len(task.evaluators) >= MIN_EVALUATORS_TO_TEST:
                tied = len(farthest) > 1
                trials[name].append(None if tied else (place in farthest, 1 / len(task.evaluators)))
    means = {name: fmean(own) for name, own in sorted(distances.items())}
    evaluators: dict[str, Evaluator] = {
        name: {
            "distance": distance,
            "peer_distance": median(other for peer, other in means.items() if peer != name),
            **_test(trials[name]),
        }
        for name, distance in means.items()
    }
    return {"tasks": len(tasks), "evaluators": evaluators, "winner_flips": _winner_flips(tasks, medians)}


def _medians(tasks: Sequence[Task]) -> list[Floats]:
    """Tasks of one shape are solved together."""
    alike = defaultdict(list)
    for place, task in enumerate(tasks):
        alike[task.scores.shape[1:]].append(place)
    medians: dict[int, Floats] = {}
    for places in alike.values():
        scores = [tasks[place].scores for place in places]
        solved = geometric_medians(np.concatenate(scores))
        medians.update(zip(places, np.split(solved, np.cumsum(list(map(len, scores)))[:-1]), strict=True))
    return [medians[place] for place in range(len(tasks))]


def _top(values: Floats) -> set[int]:
    return set(np.flatnonzero(values >= values.max() - _TIE).tolist())


def _test(trials: Sequence[tuple[bool, float] | None]) -> FarthestTest:
    decided = [trial for trial in trials if trial]
    farthest = sum(hit for hit, _ in decided)
    block: FarthestTest = {"farthest": farthest, "untied_tasks": len(decided), "p": None}
    if len(trials) < MIN_TASKS:
        reason = f"needs {MIN_TASKS} tasks scored by {MIN_EVALUATORS_TO_TEST} evaluators; has {len(trials)}"
        return block | {"reason": reason}
    if not farthest:
        return block | {"p": 1.0}
    from scipy.special import bdtrc

    # Where panels differ in size, the binomial at their mean chance errs towards silence.
    return block | {"p": float(bdtrc(farthest - 1, len(decided), fmean(chance for _, chance in decided)))}


def _winner_flips(tasks: Sequence[Task], medians: Sequence[Floats]) -> Estimate:
    flips = [
        _top(task.scores.mean(axis=1).sum(axis=1)).isdisjoint(_top(centre.sum(axis=1)))
        for task, centre in zip(tasks, medians, strict=True)
        if len(centre) > 1
    ]
    return proportion(sum(flips), len(flips), of="task with competing answers")
