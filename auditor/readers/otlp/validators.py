"""Checks in code whose answers no span records, but which the framework's own behaviour gives away."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import zip_longest

from msgspec.structs import replace

from auditor.core.events import JUDGE
from auditor.core.vocabulary import FAIL, PASS
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.nodes import Node, Step
from auditor.readers.otlp.outputs import Output, as_defects
from auditor.readers.otlp.steps import Tree

TRIPWIRE = "returned:tripwire"


def read_tripwires(tree: Tree) -> None:
    """The agent that a guardrail guards says whether it tripped."""
    for step in tree.steps:
        guarded = step.node.shape == says.EVALUATOR and step.outer and step.outer.node.span.attributes
        if not guarded or says.TRIPPED not in guarded:
            continue
        calls = (step.delegate or step).calls
        tripped = guarded[says.TRIPPED] == step.component
        # When another tripped, a model's call may have been cancelled.
        if calls and guarded[says.TRIPPED] and not tripped:
            continue
        turn = calls[-1] if calls else step.node
        output = turn.output or Output()
        parts = output.parts | {TRIPWIRE: "true" if tripped else "false"}
        turn.output = replace(output, parts=parts, looks=FAIL if tripped else PASS)
        step.is_code = not calls and not step.delegate


def validator_name(agent: Step) -> str:
    return f"{agent.component} validator"


def validations(tree: Tree, turns: list[Node]) -> Iterator[tuple[Step, Node, Output]]:
    """An agent that answers and is then asked again was turned down by its output validator."""
    starts: list[int] = []
    for agent in tree.steps:
        attributes, calls = agent.node.span.attributes, agent.calls
        if not calls or not (says.ACCEPTED in attributes or says.COMPLAINT in calls[-1].span.attributes):
            continue
        starts = starts or [turn.span.start for turn in turns]
        for call, following in zip_longest(calls, calls[1:]):
            asks_tool = call.tools and says.ANSWERS not in call.span.attributes
            if call.span.error or asks_tool or not (call.reply or call.output):
                continue
            until = following.span.start if following else agent.node.span.end
            between = turns[bisect_left(starts, call.span.end) : bisect_left(starts, until)]
            # A step that runs inside the validator is the judge itself.
            if any(turn.step and turn.step.outer is agent for turn in between):
                continue
            if following:
                complaint = following.span.attributes.get(says.COMPLAINT)
                yield agent, call, Output(looks=FAIL, defects=as_defects(complaint), text=_text(complaint))
            elif says.ACCEPTED in attributes:
                yield agent, call, Output(looks=PASS if attributes[says.ACCEPTED] else FAIL)


def _text(complaint: object) -> str | None:
    return complaint if isinstance(complaint, str) else None


def add_validator(tree: Tree, agent: Step, call: Node, output: Output) -> None:
    span = replace(call.span, start=call.span.end, attributes={}, events=[])
    node = Node(span, says.OTHER, {}, [], agent.node, call.inherited, call.point)
    node.step = Step(node, validator_name(agent), JUDGE, "framework", True, agent, is_code=True)
    node.output = output
    tree.steps.append(node.step)
