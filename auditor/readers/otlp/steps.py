"""Arranges one trace's spans into steps: who acted, in which role, and with which model calls."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from auditor.core.config import Config
from auditor.core.events import DEFAULT_POINT, GENERATOR, JUDGE, ROLES, WATCHDOG
from auditor.core.roles import guess_role
from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.calls import keep_one_report, response_id
from auditor.readers.otlp.conventions import AGENT, EVALUATOR, MODEL, OTHER, TOOL, first_name, name_of
from auditor.readers.otlp.evaluations import NAME, evaluations_of, feedback_target
from auditor.readers.otlp.frameworks import restated
from auditor.readers.otlp.nodes import Node, Step
from auditor.readers.text import shorten

Key = tuple[str, str]
Corrections = Mapping[tuple[str, str], str]

# These hold for everything inside the span or the resource that sets them.
INHERITED = ("point", "env", "trace", "item", "experiment", "arm", "case", "task")
VERDICT_FIELDS = frozenset(("verdict", "score", "scores", "defects"))
_OF_A_STEP = VERDICT_FIELDS | {"role", "kind", "action"}
# The sources of a role that is only a guess, which what the application does may overrule.
GUESSED = ("name", "default")


class Tree:
    def __init__(
        self,
        spans: Iterable[Span],
        config: Config,
        corrected: Corrections,
        point: str | None,
        elsewhere: Iterable[Span] = (),
    ) -> None:
        self.config, self._corrected, self._point = config, corrected, point
        self.problems: list[str] = []
        self.steps: list[Step] = []
        self.nodes: dict[Key, Node] = {}
        for span in sorted(
            spans, key=lambda span: (span.start, span.end, span.trace, span.id, span.received)
        ):
            if (span.trace, span.id) not in self.nodes:
                self.nodes[span.trace, span.id] = _node(span)
        self.has_evaluations = any(node.evaluations for node in self.nodes.values())
        self.parents_first = self._link()
        keep_one_report(self.parents_first, elsewhere)
        self._held = self._names_held()
        for node in self.parents_first:
            self._place(node)
        self._withdraw_guesses()
        for node in self.nodes.values():
            if node.is_call and node.step:
                node.step.calls.append(node)
        for step in self.steps:
            if step.node not in self._held and not step.node.is_call and step.node.shape != TOOL:
                step.is_code = not step.node.is_echo and step.node.output is not None
        self.find_products()

    def find_products(self) -> None:
        """Again whenever roles have changed. Only evaluations ask for them."""
        if not self.has_evaluations:
            return
        for node in self.parents_first:
            makes = node.is_call and node.step and node.step.role not in (JUDGE, WATCHDOG)
            node.product = node if makes else None
        for node in reversed(self.parents_first):
            if (parent := node.parent) and node.product:
                parent.product = max(node.product, parent.product or node.product, key=lambda one: one.order)

    def _withdraw_guesses(self) -> None:
        """A root called `review_ticket` that holds a judge names the whole run, not a second judge."""
        taken = {step.role for step in self.steps if step.is_named}
        for step in self.steps:
            if not step.is_named and step.source == "name" and step.role in taken:
                step.role, step.source = GENERATOR, "default"

    def _link(self) -> list[Node]:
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

    def _names_held(self) -> dict[Node, set[str | None]]:
        """For each span with calls inside it, up to two names of the nearest steps that make them."""
        held: dict[Node, set[str | None]] = defaultdict(set)
        for node in reversed(self.parents_first):
            if node.parent and (node.is_call or node in held) and len(held[node.parent]) < 2:
                name = _given_name(node)
                held[node.parent] |= {name} if name or node.is_call else held[node]
        return dict(held)

    def _place(self, node: Node) -> None:
        span, parent = node.span, node.parent
        given = says.own_fields(span.resource) | (parent.inherited if parent else {}) | node.fields
        node.inherited = {name: given[name] for name in INHERITED if name in given}
        service = first_name(span.resource, "service.name")
        node.point = self.config.folded_point(
            name_of(given.get("point")) or self._point or service or DEFAULT_POINT
        )
        node.step = outer = parent.step if parent else None
        if span.is_log:
            return
        name = self._own_name(node, outer)
        is_named = name is not None
        if name is None and not (outer and outer.is_named):
            if node.is_call:
                # Calls that share no named step are each a decision of their own.
                name = _given_name(node) or (outer.component if outer else _model_name(span))
            elif node.shape == OTHER and not _is_plumbing(node):
                name = _given_name(node) or name_of(span.name)
        if name is not None:
            name = self.config.folded_component(node.point, name)
            node.step = Step(node, name, *self._role(node, name, given.get("role"), outer), is_named, outer)
            if outer and outer.source == node.step.source == "span kind" and node.shape != EVALUATOR:
                outer.delegate = node.step if node.is_call or node in self._held else outer.delegate
            self.steps.append(node.step)

    def _own_name(self, node: Node, outer: Step | None) -> str | None:
        span = node.span
        if name := name_of(node.fields.get("component")):
            return name
        agent, name = first_name(span.attributes, *says.AGENT_NAME), name_of(span.name)
        if node.shape in (AGENT, EVALUATOR):
            return agent or name_of(span.name.removeprefix("invoke_agent ")) or node.shape
        declared = self.config.point(node.point).components
        if name and self.config.folded_component(node.point, name) in declared and node.shape != TOOL:
            return name
        if node.shape != TOOL and (given := _given_name(node)):
            is_stated = given in declared or not _OF_A_STEP.isdisjoint(node.fields) or _grades(node)
            return given if is_stated or not self._gives_way(node, given, outer) else None
        if node.is_call and agent and not (outer and outer.is_named):
            return agent
        if node.shape != OTHER:
            return (outer.component if outer else _model_name(span)) if "role" in node.fields else None
        if not _OF_A_STEP.isdisjoint(node.fields) or _grades(node):
            return name or "step"
        if not name or not span.parent or _is_plumbing(node):
            return None
        if node.evaluations and not (outer and outer.is_named):
            return name
        if guess_role(name):
            # A helper such as `generate` inside a judge is still the judge's work.
            is_helper = outer and outer.is_named and guess_role(name) in (GENERATOR, outer.role)
            return None if is_helper and outer and outer.source != "default" else name
        return None

    def _gives_way(self, node: Node, name: str, outer: Step | None) -> bool:
        """Whether a span that its framework names is only a part of the step around it, or of the whole run."""
        naming = node.span.attributes.get(says.NAMING)
        if (node.point, name) in self._corrected and not (outer and outer.source not in GUESSED):
            return False
        if outer is None or not outer.is_named:
            return node.span.parent is None and naming == says.FUNCTION and not node.is_call
        if naming == says.STOCK or not _OF_A_STEP.isdisjoint(outer.node.fields):
            return True
        # A graph's node may hold a grader on its edge, but a function or a guardrail does one job.
        is_node = says.STEP in outer.node.span.attributes and not outer.node.span.attributes.get(says.NAMING)
        if outer.source not in GUESSED and (outer.node.shape == EVALUATOR or not is_node):
            return outer.node.shape != AGENT or outer.role != GENERATOR
        if self._held.get(outer.node) != {name} or not outer.node.span.parent:
            return False
        if guess_role(name) and not guess_role(outer.component):
            return False
        return naming == says.FUNCTION or (outer.source == "name" and not is_node)

    def _role(self, node: Node, name: str, stated: Any, outer: Step | None) -> tuple[str, str]:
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
        if node.shape == EVALUATOR or (outer and outer.source == "span kind" and node.shape == AGENT):
            return JUDGE, "span kind"
        if _grades(node) or (node.shape != MODEL and "verdict" in node.fields):
            return JUDGE, "evaluation"
        guessed = guess_role(name)
        return (guessed, "name") if guessed else (GENERATOR, "default")


def _node(span: Span) -> Node:
    if span.is_log:
        return Node(span, OTHER, says.own_fields(span.attributes), evaluations_of(span))
    span = restated(span)
    shape = says.shape_of(span)
    if shape == MODEL and not span.response_id and (response := response_id(span)):
        span = replace(span, response_id=response)
    return Node(span, shape, says.own_fields(span.attributes), evaluations_of(span))


def _given_name(node: Node) -> str | None:
    return first_name(node.span.attributes, says.STEP)


def _is_plumbing(node: Node) -> bool:
    if says.STEP in node.span.attributes:
        return False
    return (
        node.is_echo or node.span.attributes.get(says.NAMING) == says.PLUMBING or says.is_transport(node.span)
    )


def _grades(node: Node) -> bool:
    is_step = node.shape == OTHER and not node.is_echo
    return is_step and (NAME in node.span.attributes or feedback_target(node.span) is not None)


def _model_name(span: Span) -> str:
    return (
        says.requested_model(span.attributes) or first_name(span.attributes, *says.SERVED_MODEL) or GENERATOR
    )
