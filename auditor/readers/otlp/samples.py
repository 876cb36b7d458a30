"""What one trace shows of its steps: who answered what, and in which order. Readings are learned from these.

Samples are stored in their msgspec encoding, so fields may be added but never renamed or retyped.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence

import msgspec

from auditor.core.answers import BY_TIME
from auditor.core.events import JUDGE, WATCHDOG
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.evaluations import Evaluation
from auditor.readers.otlp.nodes import Node
from auditor.readers.otlp.outputs import Value
from auditor.readers.otlp.parts import LIKELY_PARTS
from auditor.readers.otlp.steps import GUESSED, VERDICT_FIELDS, Tree
from auditor.readers.otlp.verdicts import answer_of

# Enough to show the pattern of a long trace.
MOST_TURNS = 200
# What is known of a step before anything is learned.
DECLARED, NAMED, OVERSEER, RULED_OUT = "declared", "named", "overseer", "ruled out"


class Turn(msgspec.Struct, omit_defaults=True, gc=False):
    component: str
    is_code: bool = False
    known: str | None = None
    # None when no output is recorded.
    parts: dict[str, Value] | None = None
    looks: str | None = None
    is_broken: bool = False
    # Its verdict came as an attribute or an evaluation.
    is_evaluated: bool = False
    words: int = 0
    # A tool or a retriever has run since the turn before.
    after_tool: bool = False

    @property
    def tool(self) -> Value | None:
        return self.parts.get("tool:name") if self.parts else None


class Sample(msgspec.Struct, omit_defaults=True, gc=False):
    at: int
    trace: str
    components: list[str]
    turns: list[Turn]
    # Places in `turns`, for each rule that tells the items apart differently from the first.
    lanes: dict[str, list[list[int]]]
    # The span around all of it has ended, so what did not follow never will.
    is_whole: bool = False
    # The validators that turned an answer down.
    validators: list[str] = []


def sample_of(
    trace_id: str,
    tree: Tree,
    lanes: dict[str, list[list[Node]]],
    evaluations: Mapping[Node, Sequence[Evaluation]],
    validators: Sequence[str],
) -> Sample:
    nodes = sorted((turn for lane in lanes[BY_TIME] for turn in lane), key=lambda turn: turn.order)
    places = {node: place for place, node in enumerate(nodes[:MOST_TURNS])}
    tools = sorted(node.span.start for node in tree.nodes.values() if _fetches(node))
    turns, since = [], 0
    for node in places:
        turns.append(_turn(node, evaluations.get(node, ())))
        turns[-1].after_tool = bisect_right(tools, node.span.start) > bisect_left(tools, since)
        since = node.span.start
    # A grader on a node's edge judges what that node fetched.
    outer = nodes[0].step and nodes[0].step.outer
    turns[0].after_tool |= bool(
        outer and outer.is_named and outer.node.span.attributes.get(says.NAMING) == ""
    )
    placed = {
        rule: [kept for lane in own if (kept := [places[turn] for turn in lane if turn in places])]
        for rule, own in lanes.items()
    }
    return Sample(
        at=nodes[0].span.start,
        trace=trace_id,
        components=sorted({turn.component for turn in turns} | set(validators)),
        turns=turns,
        lanes={rule: own for rule, own in placed.items() if rule == BY_TIME or own != placed[BY_TIME]},
        is_whole=len(nodes) <= MOST_TURNS and _is_whole(nodes),
        validators=sorted(set(validators)),
    )


def _fetches(node: Node) -> bool:
    kind = says.first_name(node.span.attributes, says.KIND) or ""
    return node.shape == says.TOOL or kind.lower() == "retriever"


def _is_whole(turns: list[Node]) -> bool:
    first, last = (_top(turn) for turn in (turns[0], turns[-1]))
    return first is last and (first.span.parent is None or turns[0].step is not turns[-1].step)


def _top(node: Node) -> Node:
    while node.parent:
        node = node.parent
    return node


def _turn(node: Node, evaluations: Sequence[Evaluation]) -> Turn:
    turn, step = Turn(node.component, not node.is_call), node.step
    if step and step.source not in GUESSED:
        turn.known = DECLARED if step.role == JUDGE else RULED_OUT
    elif step:
        turn.known = {JUDGE: NAMED, WATCHDOG: OVERSEER}.get(step.role)
    stated = node.fields | (step.node.fields if step else {})
    is_stated = not VERDICT_FIELDS.isdisjoint(stated) or "action" in stated
    turn.is_evaluated = is_stated or bool(evaluations)
    if output := None if is_stated else answer_of(node, evaluations):
        turn.parts = dict(list(output.parts.items())[:LIKELY_PARTS])
        turn.looks, turn.words = output.looks, output.words
    turn.is_broken = bool(output and output.broken) or (node.is_call and bool(node.span.error))
    return turn
