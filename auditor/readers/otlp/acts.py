"""Lists what happened in a trace, in order, with each act's fields but not yet its item."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from auditor import limits
from auditor.core.events import EXTRACTOR, JUDGE, NO_MODEL, REPAIRER, WATCHDOG
from auditor.core.vocabulary import FAIL, Vocabulary
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.conventions import AGENT, MODEL, TOOL, first_name, name_of
from auditor.readers.otlp.evaluations import CODE, HUMAN, Evaluation, feedback_target
from auditor.readers.otlp.judging import Judgement, judgements
from auditor.readers.otlp.steps import VERDICT_FIELDS, Node, Step, Tree

_KINDS = {JUDGE: "verdict", REPAIRER: "repair", WATCHDOG: "watchdog"}


@dataclass(eq=False, slots=True)
class Act:
    node: Node
    step: Step | None
    fields: dict[str, Any]
    # The `auditor.*` attributes, which beat `fields`.
    stated: dict[str, Any]
    order: tuple[int, ...]
    sources: list[Node] = field(default_factory=list)
    target: Node | None = None
    absent: str | None = None

    @property
    def kind(self) -> str:
        stated = name_of(self.stated["kind"]) if "kind" in self.stated else None
        return stated.lower() if stated else str(self.fields["kind"])


def acts_of(tree: Tree) -> list[Act]:
    groups: dict[tuple[object, ...], list[Judgement]] = defaultdict(list)
    repeats: dict[tuple[object, ...], int] = defaultdict(int)
    acts = []
    for one in judgements(tree):
        if one.evaluation.annotator == HUMAN:
            acts.append(_label(one))
            continue
        # One judge's criteria make one verdict. The same criterion again is another verdict.
        judged = (one.judge or one.evaluation.name, one.target, one.absent, one.evaluation.annotator == CODE)
        repeats[*judged, one.evaluation.name] += 1
        groups[*judged, repeats[*judged, one.evaluation.name]].append(one)
    verdicts = [_verdict(group, tree) for group in groups.values()]
    acts += verdicts
    spoken = {act.step for act in verdicts}
    for step in tree.steps:
        if step not in spoken:
            acts += _step_acts(step)
    covered = {node for act in acts for node in act.sources}
    for node in tree.nodes.values():
        if node.shape == TOOL or ("kind" in node.fields and node not in covered):
            acts.append(_lone_act(node))
    return sorted(acts, key=lambda act: (act.order, act.node.span.id))


def _act(kind: str, node: Node, step: Step | None) -> Act:
    """`node` is the model call, or the step's own span when it made none."""
    span = node.span
    fields: dict[str, Any] = {"kind": kind, "component": step.component if step else None}
    if node.shape in (MODEL, AGENT):
        fields["model"] = first_name(span.attributes, *says.SERVED_MODEL)
        fields["requested_model"] = says.requested_model(span.attributes)
    if node.shape != TOOL:
        fields["text"] = says.output_text(span.attributes)
    if error := span.error or first_name(span.attributes, "error.type"):
        fields["error"] = error
    sources = [step.node, node] if step else [node]
    stated = (step.node.fields if step else {}) | node.inherited | node.fields
    return Act(node, step, fields, stated, (*node.order, 0), sources)


def _step_acts(step: Step) -> Iterator[Act]:
    kind, own = _KINDS.get(step.role, "output"), step.node.fields
    if step.role == EXTRACTOR and "evidence" in own:
        kind = "promotion"
    calls = step.calls
    if kind not in ("output", "repair") or "kind" in own:
        calls = calls[-1:]
    is_stated = "role" in own or not VERDICT_FIELDS.isdisjoint(own) or "action" in own
    is_agent = step.node.shape == AGENT and kind == "repair"
    if not calls and step.node.wraps is None and step.node.shape != TOOL and (is_stated or is_agent):
        calls = [step.node]
    for call in calls:
        yield _act(kind, call, step)


def _lone_act(node: Node) -> Act:
    act = _act("tool", node, None)
    act.step = node.step
    act.fields["component"] = node.step.component if node.step else None
    if act.kind == "tool":
        name = first_name(node.span.attributes, *says.TOOL_NAME)
        act.fields["tool"] = name or name_of(node.span.name.removeprefix("execute_tool "))
        given = says.tool_values(node.span)
        act.fields |= given
        act.stated = {name: value for name, value in act.stated.items() if name not in given}
    return act


def _label(one: Judgement) -> Act:
    evaluation, carrier = one.evaluation, one.carrier
    truth = evaluation.label or name_of(evaluation.score)
    fields = {"kind": "label", "truth": truth, "by": evaluation.identifier, "text": evaluation.explanation}
    order = max((evaluation.time, evaluation.time, 2), (*one.target.order, 2) if one.target else ())
    return Act(carrier, None, fields, _stated(one), order, [carrier], one.target, one.absent)


def _stated(one: Judgement) -> dict[str, Any]:
    """The attributes of a span that is judged inline describe that span, not its evaluation."""
    is_inline = one.judge is None and not one.carrier.span.is_log and not feedback_target(one.carrier.span)
    own = {} if is_inline or one.carrier.product else one.carrier.fields
    return one.carrier.inherited | own | one.evaluation.fields


def _verdict(group: list[Judgement], tree: Tree) -> Act:
    first = group[0]
    evaluations = [one.evaluation for one in group]
    if first.judge:
        act = _act("verdict", first.judge.calls[-1] if first.judge.calls else first.judge.node, first.judge)
        act.fields.pop("error", None)
    else:
        # When it was recorded says little: it may be long after the repair that it caused.
        order = (*(first.target or first.carrier).order, 1)
        act = Act(first.carrier, None, {"kind": "verdict", "component": first.evaluation.name}, {}, order)
    if first.target:
        act.order = max(act.order, (*first.target.order, 1))
    if first.evaluation.annotator == CODE:
        act.fields |= {"model": NO_MODEL, "requested_model": None}
    act.target, act.absent = first.target, first.absent
    for one in group:
        act.stated |= _stated(one)
        act.sources.append(one.carrier)
    labels = [one.label for one in evaluations if one.label]
    failing = [label for label in labels if is_failure(label, None, tree, act.node.point)]
    explanations = [str(one.explanation) for one in evaluations if one.explanation]
    act.fields |= {
        "verdict": next(iter(failing + labels), None),
        "error": next((one.error for one in evaluations if one.error), None),
        "text": "\n".join(explanations) or act.fields.get("text"),
        "evaluation": ", ".join(sorted(one.name for one in evaluations)),
    }
    return _with_scores(act, evaluations)


def _with_scores(act: Act, evaluations: list[Evaluation]) -> Act:
    if len(evaluations) == 1:
        act.fields["score"] = evaluations[0].score
    else:
        act.fields["scores"] = {one.name: one.score for one in evaluations}
    return act


def is_failure(label: str | None, score: float | None, tree: Tree, point: str) -> bool:
    declared = tree.config.point(point)
    if label:
        return _means_fail(label[: limits.MAX_NAME_CHARS], tuple(declared.passing), declared.threshold)
    return score is not None and declared.threshold is not None and score < declared.threshold


@lru_cache(maxsize=1024)
def _means_fail(label: str, passing: tuple[str, ...], threshold: float | None) -> bool:
    return Vocabulary([label], passing, threshold).read(label) == FAIL
