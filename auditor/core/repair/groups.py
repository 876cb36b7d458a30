"""Convergence by the repairer's model and by whether the judge shared it, and how often it was right."""

from collections import defaultdict
from collections.abc import Sequence

from auditor.core.columns import np
from auditor.core.columns.rows import Rows
from auditor.core.estimates import proportion
from auditor.core.events import Event, Repair, Verdict
from auditor.core.history import History
from auditor.core.identity import Identity
from auditor.core.labels import PICKED
from auditor.core.repair.loops import MIN_LOOPS, Loop, how_many
from auditor.core.repair.outcomes import CONVERGED
from auditor.core.resolution import is_code
from auditor.core.results.repair import ByRepairer, Convergence, ReallyRight
from auditor.core.vocabulary import FAIL, PASS

MOST_MODELS = 10
# Unmarked labels that cover this share of the loops need no assumption about how they were chosen.
FULL_COVER = 0.9
SHARED, DISTINCT, UNRESOLVED = SHARING = ("shared", "distinct", "unknown")


def by_repairer(history: History, loops: Sequence[Loop]) -> ByRepairer:
    """A loop counts for its first repairer, or a model that takes over hard cases would look bad."""
    groups: dict[tuple[str, str], list[Loop]] = defaultdict(list)
    for loop in loops:
        if loop.repairs:
            model = history.model(loop.repairs[0])
            groups[(model.key, model.family or "") if model else ("", "")].append(loop)
    largest = sorted(groups, key=lambda key: (-how_many(groups[key]), key))[:MOST_MODELS]
    return {
        "models": [
            {"model": model or None, "family": family or None, **_figures(history, groups[model, family])}
            for model, family in largest
        ],
        "left_out": len(groups) - len(largest),
    }


def by_sharing(history: History, loops: Sequence[Loop]) -> dict[str, Convergence]:
    judges, repairers = ({history.model(one) for one in history.of(kind).forms} for kind in (Verdict, Repair))
    possible = {_relation(judge, repairer) for judge in judges for repairer in repairers}
    only = possible.pop() if len(possible) == 1 else None
    groups: dict[str, list[Loop]] = defaultdict(list)
    for loop in loops:
        if loop.repairs:
            groups[only or _sharing(history, loop)].append(loop)
    return {name: _figures(history, groups[name]) for name in SHARING if name in groups}


def passed_work(history: History, loops: Sequence[Loop]) -> Rows[Event]:
    """For each converged loop, a verdict on the attempt that passed."""
    return history.traces.counterparts(
        (loop.alike, loop.checks[-1].verdicts[:1]) for loop in loops if loop.outcome == CONVERGED
    ).last_of_each_attempt()


def labelled_as(history: History, work: Rows[Event], *truths: str) -> Rows[Event]:
    """Picked labels are left out."""
    wanted = [one.value in truths and one.sampling != PICKED for one in history.truths.kinds]
    return work[np.array([*wanted, False])[history.truths.of(work)]] if work else work


def really_right(history: History, loops: Sequence[Loop]) -> ReallyRight | None:
    """Of the converged loops, by the label on the attempt that passed. None without such labels."""
    if not history.truths:
        return None
    converged = passed_work(history, loops)
    if not (truths := labelled_as(history, converged, PASS, FAIL)):
        return None
    right = len(labelled_as(history, truths, PASS))
    kinds = np.unique(history.truths.of(truths)).tolist()
    unmarked = any(history.truths.kinds[kind].sampling is None for kind in kinds)
    return {
        "right": right,
        "labelled": len(truths),
        "share": proportion(right, len(truths), minimum=MIN_LOOPS, of="labelled loops"),
        "assumes_random": unmarked and len(truths) < FULL_COVER * len(converged),
    }


def _figures(history: History, loops: Sequence[Loop]) -> Convergence:
    ended = how_many(loop for loop in loops if loop.is_decided)
    converged = how_many(loop for loop in loops if loop.outcome == CONVERGED)
    figures: Convergence = {
        "ended": ended,
        "converged": converged,
        "share": proportion(converged, ended, minimum=MIN_LOOPS, of="ended loops"),
    }
    if labelled := really_right(history, loops):
        figures["really_right"] = labelled["share"]
    return figures


def _sharing(history: History, loop: Loop) -> str:
    judges = {history.model(verdict) for check in loop.checks for verdict in check.verdicts}
    repairers = {history.model(repair) for repair in loop.repairs}
    found = {_relation(judge, repairer) for judge in judges for repairer in repairers}
    return next(name for name in (SHARED, UNRESOLVED, DISTINCT) if name in found)


def _relation(judge: Identity | None, repairer: Identity | None) -> str:
    if any(model and is_code(model) for model in (judge, repairer)):
        return DISTINCT
    if judge is None or repairer is None:
        return UNRESOLVED
    if judge.key == repairer.key:
        return SHARED
    return DISTINCT if judge.model and repairer.model else UNRESOLVED
