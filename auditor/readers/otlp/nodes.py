"""A trace's spans as a tree, and the steps that they make up."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec

from auditor.core.events import DEFAULT_POINT
from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.evaluations import Evaluation
from auditor.readers.otlp.outputs import Output, split_reply, split_result
from auditor.readers.otlp.replies import Reply, prompt_of, reply_of

LABEL_WORDS = 3


@dataclass(eq=False)
class Node:
    span: Span
    shape: str
    fields: dict[str, Any]
    evaluations: list[Evaluation]
    parent: "Node | None" = None
    inherited: dict[str, Any] = field(default_factory=dict)
    point: str = DEFAULT_POINT
    step: "Step | None" = None
    # It reports a call that another span reports too, which may be `same_call` or lie inside it.
    is_echo: bool = False
    same_call: "Node | None" = None
    # The last call inside it that made something, which is what an evaluation of this span judges.
    product: "Node | None" = None
    # The call only asks for a tool.
    is_request: bool = False
    # Tells apart the items that one trace handles.
    lane: int = 0

    @property
    def order(self) -> tuple[int, int]:
        return self.span.start, self.span.end

    @property
    def is_call(self) -> bool:
        return self.shape == says.MODEL

    @property
    def component(self) -> str:
        return self.step.component if self.step else ""

    @cached_property
    def reply(self) -> Reply:
        return reply_of(self.span)

    @cached_property
    def output(self) -> Output | None:
        """Splitting takes several times as long as all else, so most calls of a generator never need it."""
        return output_of(self.span, self.reply if self.is_call else None)

    @property
    def tools(self) -> list[str]:
        if says.VEILED in self.span.attributes:
            return self.output.tools if self.output else []
        return sorted(self.reply.tools) if self.is_call else []

    @property
    def is_label(self) -> bool:
        """Its output is a word or three."""
        is_long = self.is_call and not self.reply.tools and self.reply.text.count(" ", 0, 400) > 20
        return not is_long and self.output is not None and self.output.words <= LABEL_WORDS

    @cached_property
    def prompt(self) -> str:
        return prompt_of(self.span)


@dataclass(eq=False)
class Step:
    node: Node
    component: str
    role: str
    source: str
    # A step that is merely the enclosing span gives way to any span inside it.
    is_named: bool
    outer: "Step | None" = None
    calls: list[Node] = field(default_factory=list)
    # The step inside it to which it passed its role.
    delegate: "Step | None" = None
    # It calls no model, and what it returns is known.
    is_code: bool = False


def output_of(span: Span, reply: Reply | None) -> Output | None:
    """`reply` is given for a model call. None when the span records no output."""
    attributes = span.attributes
    if says.VEILED in attributes:
        try:
            return msgspec.convert(attributes[says.VEILED], Output)
        except msgspec.ValidationError:
            return None
    if reply is not None:
        return split_reply(reply) if reply and not says.is_hashed(reply.text[-71:]) else None
    given = attributes.get(says.OUTPUT)
    # Langfuse records nothing for a function that returns nothing, as a validator may unless it raises.
    if given is None and not (span.error and says.STEP in attributes):
        return None
    return None if says.is_hashed(given) else split_result(given, span.error)
