"""Gathers the evaluators' scores by task, so that they can be compared with their geometric median."""

from collections import Counter, defaultdict

import numpy as np

from auditor.core.events import Verdict
from auditor.core.history import ItemKey
from auditor.core.judges.votes import Votes
from auditor.core.panel.pivot import item_key
from auditor.core.results.judges import Scores
from auditor.core.stats.evaluators import MIN_EVALUATORS, Task, compare_evaluators

# Evaluator to criterion to score.
Sheet = dict[str, dict[str, float]]

# Larger scores would overflow when squared.
_LARGEST = 1e100


def compared_scores(votes: Votes) -> Scores | None:
    if len({verdict.component for verdict in votes.verdicts.forms if _is_scored(verdict)}) < MIN_EVALUATORS:
        return None
    sheets: dict[ItemKey, dict[ItemKey, Sheet]] = defaultdict(lambda: defaultdict(dict))
    task_of = {item_key(verdict): verdict.task for verdict in votes.verdicts if verdict.task}
    for verdict in filter(_is_scored, votes.period):
        key = item_key(verdict)
        # An answer without a task is a task of its own.
        group = (task_of[key], -1) if key in task_of else key
        sheets[group][key].setdefault(verdict.component, verdict.scores or {"": verdict.score or 0.0})
    tasks = [task for key in sorted(sheets) if (task := _comparable(list(sheets[key].values())))]
    return compare_evaluators(tasks)


def _is_scored(verdict: Verdict) -> bool:
    return verdict.error is None and (verdict.score is not None or bool(verdict.scores))


def _comparable(answers: list[Sheet]) -> Task | None:
    """The criteria that most sheets have, and the evaluators that gave them for every answer."""
    answers = [sheet for sheet in answers if len(sheet) >= MIN_EVALUATORS]
    given = [scores for sheet in answers for scores in sheet.values()]
    uses = Counter(criterion for scores in given for criterion in scores)
    criteria = {criterion for criterion, count in uses.items() if 2 * count > len(given)}
    if not criteria:
        return None
    names = [
        name
        for name in sorted(answers[0])
        if all(criteria <= sheet.get(name, {}).keys() for sheet in answers)
    ]
    if len(names) < MIN_EVALUATORS:
        return None
    order = sorted(criteria)
    scores = [[[sheet[name][criterion] for criterion in order] for name in names] for sheet in answers]
    return Task(names, np.clip(np.array(scores, dtype=float), -_LARGEST, _LARGEST))
