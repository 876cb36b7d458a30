"""An evaluation names what was judged, never its judge. This finds both."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

from auditor.core.events import JUDGE
from auditor.readers.otlp.conventions import MODEL, OTHER, first_name
from auditor.readers.otlp.evaluations import CODE, HUMAN, SCORE_ID, Evaluation, feedback_target
from auditor.readers.otlp.lanes import CLOCK_SLACK
from auditor.readers.otlp.nodes import Node, Step
from auditor.readers.otlp.steps import Tree

# A score that is sent this soon after its trace has ended was made by the run itself.
_DURING_THE_RUN = 1_000_000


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
    if not tree.has_evaluations:
        return []
    responses = {
        node.span.response_id: node
        for node in tree.nodes.values()
        if node.span.response_id and node.shape == MODEL
    }
    found = [
        _locate(evaluation, node, tree, responses)
        for node in _without_superseded(tree)
        for evaluation in node.evaluations
    ]
    found.sort(key=lambda one: one.evaluation.time)
    found = _of_the_whole_trace(found, tree)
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


def _without_superseded(tree: Tree) -> list[Node]:
    """A score that is sent again under its id replaces the earlier one. An update may repeat its time."""
    in_order = sorted(tree.nodes.values(), key=lambda node: (node.span.start, node.span.received))
    latest = {first_name(node.span.attributes, SCORE_ID) or node: node for node in in_order}
    kept = set(latest.values())
    return [node for node in tree.nodes.values() if node in kept]


def _of_the_whole_trace(found: list[Judgement], tree: Tree) -> list[Judgement]:
    """An evaluation that names only its trace repeats what the judge before it said, if one has just run."""
    judges = sorted(
        (step for step in tree.steps if step.role == JUDGE and _acted(step)), key=lambda step: step.node.order
    )
    starts = [step.node.span.start for step in judges]
    end = max((node.span.end for node in tree.nodes.values() if not node.span.is_log), default=0)
    spoken = {(one.judge, one.evaluation.name) for one in found}
    located = []
    for one in found:
        is_loose = not (one.judge or one.target or one.absent or one.evaluation.annotator in (HUMAN, CODE))
        place = bisect_right(starts, one.evaluation.time + CLOCK_SLACK)
        if not (is_loose and place and one.evaluation.time <= end + _DURING_THE_RUN):
            located.append(one)
        elif (judges[place - 1], one.evaluation.name) not in spoken:
            spoken.add((judges[place - 1], one.evaluation.name))
            located.append(one._replace(judge=judges[place - 1]))
    return located


def _acted(step: Step) -> bool:
    if step.delegate:
        return False
    is_own_kind = step.is_named and step.node.shape != OTHER
    return bool(step.calls) or is_own_kind or step.source in ("attribute", "inferred")


def _judge_of(node: Node) -> Step | None:
    step = node.step
    return (step.delegate or step) if step and step.role == JUDGE else None


def _locate(evaluation: Evaluation, carrier: Node, tree: Tree, responses: dict[str, Node]) -> Judgement:
    span = carrier.span
    judge = _judge_of(carrier)
    named = (span.trace, span.parent or "") if span.is_log else feedback_target(span) or (span.trace, span.id)
    target = responses.get(evaluation.response_id or "") or tree.nodes.get(named)
    if target is None:
        absent = item_of(*named) if named[1] else evaluation.response_id
        return Judgement(evaluation, carrier, judge, None, absent)
    target = target.same_call or target
    if named_judge := _judge_of(target):
        if evaluation.annotator == HUMAN and named_judge is not judge:
            return Judgement(evaluation, carrier, None, named_judge.node, None)
        return Judgement(evaluation, carrier, judge or named_judge, None, None)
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
        earliest = max(target.span.start, target.span.end - CLOCK_SLACK)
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
        if free == len(self._steps) or self._starts[free] > evaluation.time + CLOCK_SLACK:
            free = first
        following.setdefault(free, free + 1)
        return self._steps[free]
