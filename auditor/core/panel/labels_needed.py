"""How many more random labels a useful interval takes. Intervals shrink with the root of the sample."""

import math
from collections.abc import Iterable

import numpy as np

from auditor.core.estimates import Estimate, margin_of, value_of
from auditor.core.panel.table import Table
from auditor.core.prose import counted
from auditor.core.results.decision import LabelsNeeded
from auditor.core.results.panel import JudgeFigures
from auditor.core.stats.effective_votes import MIN_ITEMS
from auditor.core.stats.outcomes import MISSING
from auditor.core.stats.phi import MIN_EACH

# Half the width of a useful interval: as a share of the effective votes, and of a lone judge's items.
VOTES_MARGIN = 0.15
ACCURACY_MARGIN = 0.05


def labels_needed(table: Table, judges: Iterable[JudgeFigures], votes: Estimate) -> LabelsNeeded:
    voters = [judge for judge in judges if judge["verdicts"]]
    if not voters:
        return {"more": 0, "reason": "No judge has given a usable verdict, so labels would measure nothing."}
    have = len(table.labelled)
    subject = "the judge's accuracy" if len(voters) == 1 else "the effective votes"
    if have < MIN_ITEMS:
        more, gives = MIN_ITEMS - have, f"would give a first estimate of {subject}"
    elif len(voters) == 1 or votes["value"] is not None:
        figure = voters[0]["accuracy"] if len(voters) == 1 else votes
        target = ACCURACY_MARGIN if len(voters) == 1 else VOTES_MARGIN * value_of(votes)
        now, then = (
            f"±{100 * margin:.1f} points" if len(voters) == 1 else f"±{margin:.2f}"
            for margin in (margin_of(figure), target)
        )
        if margin_of(figure) <= target:
            return {"more": 0, "reason": f"The labels already give {subject} to within {now}."}
        more = _to_grow(have, (margin_of(figure) / target) ** 2)
        gives = f"would narrow {subject} from {now} to about {then}"
    else:
        more = _to_grow(have, _growth_to_measure(table))
        gives = "may show enough errors on shared items to estimate the effective votes"
    left = int((table.answers != MISSING).any(axis=1).sum()) - have
    return ask_for_labels(more, gives, left)


def ask_for_labels(more: int, gives: str, left: int) -> LabelsNeeded:
    """`left` is how many judged items have no label yet."""
    reason = f"{counted(more, 'more random label')} {gives}."
    if more > left:
        remaining = f"only {counted(left, 'judged item')} can" if left else "no judged item can"
        reason += f" That takes more traffic, since {remaining} still be labelled."
    return {"more": more, "reason": reason}


def _to_grow(have: int, factor: float) -> int:
    return 10 * math.ceil(have * (factor - 1) / 10)


def _growth_to_measure(table: Table) -> float:
    """Until two judges have erred often enough, at their rates so far; at least by half."""
    errors, answered = table.counts.errors.diagonal(), table.counts.shared.diagonal()
    second = float(np.sort(np.minimum(errors, answered - errors))[-2])
    return max(1.5, MIN_EACH / max(second, 1))
