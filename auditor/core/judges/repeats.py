"""What follows from asking one judge the same thing again: the cascade, and equivocation."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

import numpy as np

from auditor.core.columns.rows import Rows
from auditor.core.estimates import unknown
from auditor.core.events import Verdict
from auditor.core.judges.votes import Vote, Votes
from auditor.core.panel.pivot import by_judge, item_key
from auditor.core.results.judges import Cascade, Equivocation
from auditor.core.rules.base import EXAMPLES
from auditor.core.stats.cascade import cascade
from auditor.core.stats.equivocation import disagreement, equivocation
from auditor.core.vocabulary import FAIL, PASS

K = TypeVar("K", bound=Hashable)


def repeat_figures(votes: Votes) -> tuple[dict[str, Cascade], dict[str, Equivocation]]:
    if not _any_repeat(votes.verdicts):
        return {}, {}
    cascades: dict[str, Cascade] = {}
    equivocations: dict[str, Equivocation] = {}
    for name, own in votes.of_judges.items():
        # A pair that is shown the other way round is another input.
        items = _grouped(own, lambda one: (item_key(one), one.order))
        hashed = (vote for vote in own if vote[0].input_hash)
        inputs = _grouped(hashed, lambda one: (one.input_hash or "", one.order or ""))
        gates = _grouped((vote for vote in own if vote[1] in (PASS, FAIL)), item_key)
        if _repeated(gates.values()):
            cascades[name] = _cascade([row for key, row in gates.items() if votes.truths.get(key) == FAIL])
        if repeats := _repeated(inputs[key] for key in sorted(inputs)):
            equivocations[name] = _equivocation(repeats)
        elif not inputs and _repeated(items.values()):
            reason = "its repeats carry no `input_hash`, so nothing shows that the input was the same"
            equivocations[name] = {"repeated": 0, "rate": unknown(reason), "traces": []}
    return cascades, equivocations


def _any_repeat(verdicts: Rows[Verdict]) -> bool:
    for own in by_judge(verdicts).values():
        inputs = own.tally(lambda one: one.input_hash)
        if (np.diff(np.sort(own.keys)) == 0).any() or any(given and n > 1 for given, n in inputs.items()):
            return True
    return False


def _grouped(votes: Iterable[Vote], key: Callable[[Verdict], K]) -> dict[K, list[Vote]]:
    groups = defaultdict(list)
    for vote in votes:
        groups[key(vote[0])].append(vote)
    return groups


def _repeated(groups: Iterable[list[Vote]]) -> list[list[Vote]]:
    return [group for group in groups if len(group) > 1]


def _answers(group: list[Vote]) -> list[str]:
    return [answer for _, answer in group]


def _examples(groups: Iterable[list[Vote]]) -> list[str]:
    return list(dict.fromkeys(group[-1][0].trace for group in groups))[:EXAMPLES]


def _cascade(bad: list[list[Vote]]) -> Cascade:
    missed = [group for group in _repeated(reversed(bad)) if FAIL not in _answers(group)]
    block = cascade([[answer == PASS for _, answer in group] for group in bad])
    return {**block, "traces": _examples(sorted(missed, key=len, reverse=True))}


def _equivocation(repeats: list[list[Vote]]) -> Equivocation:
    split = [group for group in repeats if disagreement(_answers(group))]
    return {
        "repeated": len(repeats),
        "rate": equivocation(list(map(_answers, repeats)), [group[0][0].trace for group in repeats]),
        "traces": _examples(sorted(split, key=lambda group: -group[-1][0].at)),
    }
