"""Each criterion against its own labels, and all of them together against the labels of the whole."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from auditor.core.criteria import all_pass
from auditor.core.decision.sample import UNEVEN
from auditor.core.estimates import Estimate, proportion, unknown
from auditor.core.events import Verdict
from auditor.core.history import History, ItemKey, Truth
from auditor.core.judges.votes import Votes
from auditor.core.labels import PICKED
from auditor.core.panel.pivot import item_key
from auditor.core.results.panel import ByCriterion, CriterionFigures
from auditor.core.stats.strata import is_uneven
from auditor.core.vocabulary import FAIL, PASS


def criteria_blocks(history: History) -> ByCriterion:
    if not history.criteria:
        return {}
    votes: dict[tuple[str, str], dict[ItemKey, str]] = defaultdict(dict)
    for judge, own in Votes(history).of_judges.items():
        for verdict, answer in own:
            votes[verdict.criterion or "", judge].setdefault(item_key(verdict), answer)
    criteria: dict[str, dict[str, CriterionFigures]] = defaultdict(dict)
    for criterion, judge in sorted(
        {(one.criterion or "", one.component) for one in history.of(Verdict).forms}
    ):
        answers = votes[criterion, judge]
        criteria[criterion][judge] = _measured(answers, history.truths_by_question.get(criterion, {}))
    whole = {key: truth for key, truth in history.truths.items() if truth.value in (PASS, FAIL)}
    return {"criteria": dict(criteria), "all_criteria": _measured(all_pass(history), whole)}


def _measured(answers: dict[ItemKey, str], truths: Mapping[ItemKey, Truth]) -> CriterionFigures:
    return {
        "verdicts": len(answers),
        "passed": sum(answer == PASS for answer in answers.values()),
        "accuracy": _accuracy(answers, truths),
    }


def _accuracy(answers: dict[ItemKey, str], truths: Mapping[ItemKey, Truth]) -> Estimate:
    marks = {key: truth.value for key in answers if (truth := truths.get(key)) and truth.sampling != PICKED}
    if not marks:
        return unknown("needs labels of its own; has none")
    said, labelled = Counter(answers.values()), Counter(answers[key] for key in marks)
    if is_uneven(np.array(list(said.values())), np.array([labelled[answer] for answer in said])):
        return unknown(UNEVEN)
    return proportion(sum(answers[key] == truth for key, truth in marks.items()), len(marks))
