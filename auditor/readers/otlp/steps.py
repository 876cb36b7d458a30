"""Arranges one trace's spans into steps: who acted, in which role, and with which model calls."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from auditor.core.config import Config
from auditor.core.events import DEFAULT_POINT, GENERATOR, JUDGE, ROLES, WATCHDOG
from auditor.core.roles import guess_role
from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.conventions import AGENT, EVALUATOR, MODEL, OTHER, first_name, name_of
from auditor.readers.otlp.evaluations import NAME, Evaluation, evaluations_of, feedback_target
from auditor.readers.text import shorten

Key = tuple[str, str]
Corrections = Mapping[tuple[str, str], str]

# These hold for everything inside the span or the resource that sets them.
INHERITED = ("point", "env", "trace", "item", "experiment", "arm", "case", "task")
VERDICT_FIELDS = frozenset(("verdict", "score", "scores", "defects"))
_OF_A_STEP = VERDICT_FIELDS | {"role", "kind", "action"}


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
    # Two instrumentations may each wrap one call. The inner span is the call.
    wraps: "Node | None" = None
    # The last call inside it that made something, which is what an evaluation of this span judges.
    product: "Node | None" = None

    @property
    def order(self) -> tuple[int, int]:
        return self.span.start, self.span.end


@dataclass(eq=False)
class Step:
    node: Node
    component: str
    role: str
    source: str
    # A step that is merely the enclosing span gives way to any span inside it.
    is_named: bool
    calls: list[Node] = field(default_factory=list)


class Tree:
    def __init__(
        self, spans: Iterable[Span], config: Config, corrected: Corrections, point: str | None
    ) -> None:
        self.config, self._corrected, self._point = config, corrected, point
        self.problems: list[str] = []
        self.steps: list[Step] = []
        self.nodes: dict[Key, Node] = {}
        for span in sorted(
            spans, key=lambda span: (span.start, span.end, span.trace, span.id, span.received)
        ):
            if (span.trace, span.id) not in self.nodes:
                shape = OTHER if span.is_log else says.shape_of(span)
                node = Node(span, shape, says.own_fields(span.attributes), evaluations_of(span))
                self.nodes[span.trace, span.id] = node
        ordered = self._parents_first()
        for node in ordered:
            self._place(node)
        self._withdraw_guesses()
        for node in self.nodes.values():
            if node.shape == MODEL and node.wraps is None and node.step:
                node.step.calls.append(node)
                node.product = None if node.step.role in (JUDGE, WATCHDOG) else node
        for node in reversed(ordered):
            if (parent := node.parent) and node.product:
                parent.product = max(node.product, parent.product or node.product, key=lambda one: one.order)

    def _withdraw_guesses(self) -> None:
        """A root called `review_ticket` that holds a judge names the whole run, not a second judge."""
        taken = {step.role for step in self.steps if step.is_named}
        for step in self.steps:
            if not step.is_named and step.source == "name" and step.role in taken:
                step.role, step.source = GENERATOR, "default"

    def _parents_first(self) -> list[Node]:
        """Links each node to its parent. A cycle is cut where it closes."""
        ordered: dict[Node, None] = {}
        for start in self.nodes.values():
            chain: dict[Node, None] = {}
            node: Node | None = start
            while node is not None and node not in ordered:
                chain[node] = None
                parent = self.nodes.get((node.span.trace, node.span.parent or ""))
                node.parent = None if parent in chain else parent
                node = node.parent
            ordered.update(dict.fromkeys(reversed(chain)))
        return list(ordered)

    def _place(self, node: Node) -> None:
        span, parent = node.span, node.parent
        given = says.own_fields(span.resource) | (parent.inherited if parent else {}) | node.fields
        node.inherited = {name: given[name] for name in INHERITED if name in given}
        service = first_name(span.resource, "service.name")
        node.point = name_of(given.get("point")) or self._point or service or DEFAULT_POINT
        node.step = outer = parent.step if parent else None
        if span.is_log:
            return
        if parent and node.shape == parent.shape == MODEL:
            parent.wraps = node
        name = self._own_name(node, outer)
        is_named = name is not None
        if name is None and node.shape == OTHER and not (outer and outer.is_named):
            name = None if any(key in span.attributes for key in says.TRANSPORT) else name_of(span.name)
        if node.shape == MODEL and name is None and not (outer and outer.is_named):
            # Calls that share no named step are each a decision of their own.
            name = outer.component if outer else _model_name(span)
        if name is not None:
            node.step = Step(node, name, *self._role(node, name, given.get("role")), is_named)
            self.steps.append(node.step)

    def _own_name(self, node: Node, outer: Step | None) -> str | None:
        span = node.span
        if name := name_of(node.fields.get("component")):
            return name
        agent, name = first_name(span.attributes, *says.AGENT_NAME), name_of(span.name)
        if node.shape in (AGENT, EVALUATOR):
            return agent or name_of(span.name.removeprefix("invoke_agent ")) or node.shape
        if node.shape == MODEL and agent and not (outer and outer.is_named):
            return agent
        declared = self.config.point(node.point).components
        if node.shape != OTHER:
            if node.shape == MODEL and name in declared:
                return name
            return (outer.component if outer else _model_name(span)) if "role" in node.fields else None
        if not _OF_A_STEP.isdisjoint(node.fields) or name in declared or _grades(node):
            return name or "step"
        if node.evaluations and span.parent and not (outer and outer.is_named):
            return name
        if (
            name
            and span.parent
            and guess_role(name)
            and not any(key in span.attributes for key in says.TRANSPORT)
        ):
            # A helper such as `generate` inside a judge is still the judge's work.
            is_helper = outer and outer.is_named and guess_role(name) in (GENERATOR, outer.role)
            return None if is_helper and outer and outer.source != "default" else name
        return None

    def _role(self, node: Node, name: str, stated: Any) -> tuple[str, str]:
        if stated is not None:
            role = (name_of(stated) or "").lower().replace("examiner", JUDGE)
            if role in ROLES:
                return role, "attribute"
            self.problems.append(f"auditor.role is {shorten(str(stated))!r}, not one of {', '.join(ROLES)}.")
        if corrected := self._corrected.get((node.point, name)):
            return corrected, "corrected"
        declared = self.config.point(node.point).components.get(name)
        if declared and not declared.role_guessed:
            return declared.role, "configuration"
        if node.shape == EVALUATOR:
            return JUDGE, "span kind"
        if _grades(node) or (node.shape != MODEL and "verdict" in node.fields):
            return JUDGE, "evaluation"
        guessed = guess_role(name)
        return (guessed, "name") if guessed else (GENERATOR, "default")


def _grades(node: Node) -> bool:
    return node.shape == OTHER and (NAME in node.span.attributes or feedback_target(node.span) is not None)


def _model_name(span: Span) -> str:
    return (
        says.requested_model(span.attributes) or first_name(span.attributes, *says.SERVED_MODEL) or GENERATOR
    )
