"""An evaluation names what was judged, never its judge. This finds both."""

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from auditor.core.events import JUDGE
from auditor.readers.otlp.conventions import MODEL, OTHER
from auditor.readers.otlp.evaluations import CODE, HUMAN, Evaluation, feedback_target
from auditor.readers.otlp.steps import Node, Step, Tree

# Node rounds a span's start down to the millisecond, so a step can seem to begin before the last one ended.
_CLOCK_SLACK = 2000


class Judgement(NamedTuple):
    evaluation: Evaluation
    carrier: Node
    judge: Step | None
    target: Node | None
    # Stands for a target that is named but has not arrived.
    absent: str | None


def item_of(trace: str, span: str) -> str:
    """A span's id is unique only within its trace."""
    return f"{trace}-{span}"


def judgements(tree: Tree) -> list[Judgement]:
    if not any(node.evaluations for node in tree.nodes.values()):
        return []
    responses = {
        node.span.response_id: node
        for node in tree.nodes.values()
        if node.span.response_id and node.shape == MODEL
    }
    found = [
        _locate(evaluation, node, tree, responses)
        for node in tree.nodes.values()
        for evaluation in node.evaluations
    ]
    found.sort(key=lambda one: one.evaluation.time)
    busy = {one.judge for one in found}
    waiting = _WaitingJudges(
        [step for step in tree.steps if step.role == JUDGE and step not in busy and _acted(step)]
    )
    return [
        one._replace(judge=waiting.take(one.evaluation, one.target))
        if one.judge is None and one.target and one.evaluation.annotator not in (HUMAN, CODE)
        else one
        for one in found
    ]


def _acted(step: Step) -> bool:
    return bool(step.calls) or (step.is_named and step.node.shape != OTHER) or step.source == "attribute"


def _locate(evaluation: Evaluation, carrier: Node, tree: Tree, responses: dict[str, Node]) -> Judgement:
    span = carrier.span
    judge = carrier.step if carrier.step and carrier.step.role == JUDGE else None
    named = (span.trace, span.parent or "") if span.is_log else feedback_target(span) or (span.trace, span.id)
    target = responses.get(evaluation.response_id or "") or tree.nodes.get(named)
    if target is None:
        absent = item_of(*named) if named[1] else evaluation.response_id
        return Judgement(evaluation, carrier, judge, None, absent)
    if target.step and target.step.role == JUDGE:
        if evaluation.annotator == HUMAN and target.step is not judge:
            return Judgement(evaluation, carrier, None, target.step.node, None)
        return Judgement(evaluation, carrier, judge or target.step, None, None)
    return Judgement(evaluation, carrier, judge, target.product or target, None)


class _WaitingJudges:
    """The judge steps that carry no evaluation of their own."""

    def __init__(self, steps: list[Step]) -> None:
        self._steps = sorted(steps, key=lambda step: step.node.order)
        self._starts = [step.node.span.start for step in self._steps]
        self._by_name: dict[str, list[Step]] = defaultdict(list)
        # For each evaluation's name, where to look next after a step that has given one.
        self._next: dict[str, dict[int, int]] = defaultdict(dict)
        for step in self._steps:
            self._by_name[step.component].append(step)

    def take(self, evaluation: Evaluation, target: Node) -> Step | None:
        """The first to start after the target ends. In a panel, each further vote goes to the next judge."""
        earliest = max(target.span.start, target.span.end - _CLOCK_SLACK)
        first = free = bisect_left(self._starts, earliest)
        if first == len(self._steps):
            return None
        namesakes = self._by_name.get(evaluation.name, [])
        place = bisect_left(namesakes, earliest, key=lambda step: step.node.span.start)
        if place < len(namesakes) and self._steps[first].component != evaluation.name:
            return namesakes[place]
        following, passed = self._next[evaluation.name], []
        while free in following:
            passed.append(free)
            free = following[free]
        following.update(dict.fromkeys(passed, free))
        if free == len(self._steps) or self._starts[free] > evaluation.time + _CLOCK_SLACK:
            free = first
        following.setdefault(free, free + 1)
        return self._steps[free]
