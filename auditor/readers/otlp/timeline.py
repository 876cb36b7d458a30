"""Lists what happened in a trace, in order, with each entry's fields but not yet its item."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from auditor.core.answers import NOT_UNDERSTOOD
from auditor.core.events import EXTRACTOR, JUDGE, NO_MODEL, REPAIRER, WATCHDOG
from auditor.core.vocabulary import FAIL, PASS
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp import wording
from auditor.readers.otlp.conventions import AGENT, MODEL, TOOL, first_name, name_of
from auditor.readers.otlp.evaluations import CODE, HUMAN, Evaluation, feedback_target
from auditor.readers.otlp.judging import Judgement, judgements
from auditor.readers.otlp.nodes import Node, Step
from auditor.readers.otlp.outputs import fold
from auditor.readers.otlp.replies import as_text
from auditor.readers.otlp.steps import VERDICT_FIELDS
from auditor.readers.otlp.verdicts import Reader

_KINDS = {JUDGE: "verdict", REPAIRER: "repair", WATCHDOG: "watchdog"}
# No model answers this quickly. A slower step may have called one that is not traced.
_SURELY_CODE = 150_000


@dataclass(eq=False, slots=True)
class Entry:
    node: Node
    step: Step | None
    fields: dict[str, Any]
    # The `auditor.*` attributes, which beat `fields`.
    stated: dict[str, Any]
    order: tuple[int, ...]
    sources: list[Node] = field(default_factory=list)
    target: Node | None = None
    absent: str | None = None
    # When the application had the verdict.
    known_at: int = 0
    # An output that the next verdict is not about.
    is_beside: bool = False
    # A repair of the item that was last checked, whether or not that check was understood.
    is_retry: bool = False

    @property
    def kind(self) -> str:
        stated = name_of(self.stated["kind"]) if "kind" in self.stated else None
        return stated.lower() if stated else str(self.fields["kind"])

    @property
    def component(self) -> str:
        return str(self.fields.get("component") or "")

    @property
    def lane(self) -> tuple[str, int]:
        place = self.target or self.node
        return place.point, place.lane


def timeline_of(reader: Reader) -> list[Entry]:
    tree = reader.tree
    groups: dict[tuple[object, ...], list[Judgement]] = defaultdict(list)
    repeats: dict[tuple[object, ...], int] = defaultdict(int)
    entries = []
    for one in judgements(tree):
        if one.evaluation.annotator == HUMAN:
            entries.append(_label(one))
            continue
        # One judge's criteria make one verdict. The same criterion again is another verdict.
        judged = (one.judge or one.evaluation.name, one.target, one.absent, one.evaluation.annotator == CODE)
        repeats[*judged, one.evaluation.name] += 1
        groups[*judged, repeats[*judged, one.evaluation.name]].append(one)
    verdicts = [_verdict(group, reader) for group in groups.values()]
    entries += verdicts
    spoken = {entry.step for entry in verdicts}
    for step in tree.steps:
        if step not in spoken:
            entries += _step_entries(step, reader)
    covered = {node for entry in entries for node in entry.sources}
    for node in tree.nodes.values():
        if node.shape == TOOL or ("kind" in node.fields and node not in covered):
            entries.append(_lone_entry(node))
    return sorted(entries, key=lambda entry: (entry.order, entry.node.span.id))


def _entry(kind: str, node: Node, step: Step | None) -> Entry:
    """`node` is the model call, or the step's own span when it made none."""
    span = node.span
    fields: dict[str, Any] = {"kind": kind, "component": step.component if step else None}
    if node.shape in (MODEL, AGENT):
        fields["model"] = first_name(span.attributes, *says.SERVED_MODEL)
        fields["requested_model"] = says.requested_model(span.attributes)
    if node.shape != TOOL:
        fields["text"] = _text(node)
    if error := span.error or first_name(span.attributes, "error.type"):
        fields["error"] = error
    sources = [step.node, node] if step else [node]
    stated = (step.node.fields if step else {}) | node.inherited | node.fields
    return Entry(node, step, fields, stated, (*node.order, 0), sources, known_at=span.end)


def _text(node: Node) -> str | None:
    """Where a project hashes text, this is the hash."""
    if not node.is_call and node.output and not node.output.veiled:
        return node.output.text
    reply = node.reply
    text = reply.texts[0] if reply.texts and says.is_hashed(reply.texts[0]) else reply.text
    return text or (as_text(reply.tools) if reply.tools else None)


def _step_entries(step: Step, reader: Reader) -> Iterator[Entry]:
    kind, own = _KINDS.get(step.role, "output"), step.node.fields
    if step.role == EXTRACTOR and "evidence" in own:
        kind = "promotion"
    is_stated = "kind" in own or not VERDICT_FIELDS.isdisjoint(own)
    if kind == "verdict" and not is_stated and (step.calls or (step.is_code and not step.delegate)):
        yield from _read_verdicts(step, reader)
        return
    calls = step.calls
    if kind not in ("output", "repair") or "kind" in own:
        calls = calls[-1:]
    is_stated = "role" in own or not VERDICT_FIELDS.isdisjoint(own) or "action" in own
    is_agent = step.node.shape == AGENT and kind == "repair"
    if not calls and not step.node.is_echo and step.node.shape != TOOL and (is_stated or is_agent):
        calls = [step.node]
    for call in calls:
        yield _entry(kind, call, step)


def _read_verdicts(step: Step, reader: Reader) -> Iterator[Entry]:
    """Each answer is a verdict. A call that only led up to one is not."""
    turns = [call for call in step.calls if not call.is_request] if step.calls else [step.node]
    if not step.calls and step.source == "name" and not reader.reading(step).gives_verdicts:
        return
    for turn, following in zip_longest(turns, turns[1:]):
        entry = _entry("verdict", turn, step)
        if not step.calls:
            entry.fields.pop("error", None)
            _name_no_model(entry, reader)
        if "error" not in entry.fields and VERDICT_FIELDS.isdisjoint(entry.stated):
            _add_reading(entry, reader)
        if not step.calls and turn.span.error and not entry.fields.get("verdict"):
            entry.fields |= {"error": turn.span.error, "auditor_unread": None}
        is_answer = turn.output is not None and entry.fields.get("auditor_unread") != NOT_UNDERSTOOD
        is_asked_again = following and turn.output and turn.prompt and turn.prompt == following.prompt
        if following is None or is_answer or is_asked_again or not VERDICT_FIELDS.isdisjoint(turn.fields):
            yield entry


def _name_no_model(entry: Entry, reader: Reader) -> None:
    declared = reader.tree.config.point(entry.node.point).components.get(entry.component)
    is_bound = entry.fields.get("model") or (declared and (declared.model or declared.keys))
    if not is_bound and entry.node.span.end - entry.node.span.start < _SURELY_CODE:
        entry.fields["model"] = NO_MODEL


def _add_reading(entry: Entry, reader: Reader) -> None:
    if found := reader.read(entry.node):
        read, how = found
        entry.fields |= {
            "verdict": read.verdict,
            "score": read.score,
            "defects": read.defects or None,
            "auditor_unread": read.unread,
            "auditor_reading": None if read.unread else how,
        }


def _lone_entry(node: Node) -> Entry:
    entry = _entry("tool", node, None)
    entry.step = node.step
    entry.fields["component"] = node.step.component if node.step else None
    if entry.kind == "tool":
        name = first_name(node.span.attributes, *says.TOOL_NAME)
        entry.fields["tool"] = name or name_of(node.span.name.removeprefix("execute_tool "))
        given = says.tool_values(node.span)
        entry.fields |= given
        entry.stated = {name: value for name, value in entry.stated.items() if name not in given}
    return entry


def _label(one: Judgement) -> Entry:
    evaluation, carrier = one.evaluation, one.carrier
    truth = evaluation.label or name_of(evaluation.score)
    fields = {"kind": "label", "truth": truth, "by": evaluation.identifier, "text": evaluation.explanation}
    order = max((evaluation.time, evaluation.time, 2), (*one.target.order, 2) if one.target else ())
    return Entry(carrier, None, fields, _stated(one), order, [carrier], one.target, one.absent)


def _stated(one: Judgement) -> dict[str, Any]:
    """The attributes of a span that is judged inline describe that span, not its evaluation."""
    is_inline = one.judge is None and not one.carrier.span.is_log and not feedback_target(one.carrier.span)
    own = {} if is_inline or one.carrier.product else one.carrier.fields
    return one.carrier.inherited | own | one.evaluation.fields


def _verdict(group: list[Judgement], reader: Reader) -> Entry:
    first = group[0]
    evaluations = [one.evaluation for one in group]
    if first.judge:
        entry = _entry(
            "verdict", first.judge.calls[-1] if first.judge.calls else first.judge.node, first.judge
        )
        entry.fields.pop("error", None)
    else:
        # When it was recorded says little: it may be long after the repair that it caused.
        order = (*(first.target or first.carrier).order, 1)
        fields = {"kind": "verdict", "component": first.evaluation.name}
        entry = Entry(first.carrier, None, fields, {}, order, known_at=first.evaluation.time)
    if first.target:
        entry.order = max(entry.order, (*first.target.order, 1))
    if first.evaluation.annotator == CODE:
        entry.fields |= {"model": NO_MODEL, "requested_model": None}
    elif first.judge and first.judge.is_code and first.judge.node.span.trace == first.carrier.span.main_trace:
        _name_no_model(entry, reader)
    entry.target, entry.absent = first.target, first.absent
    for one in group:
        entry.stated |= _stated(one)
        entry.sources.append(one.carrier)
    explanations = [str(one.explanation) for one in evaluations if one.explanation]
    entry.fields |= {
        "verdict": _deciding_label(evaluations, reader, entry.node.point),
        "error": next((one.error for one in evaluations if one.error), None),
        "text": "\n".join(explanations) or entry.fields.get("text"),
        "evaluation": ", ".join(sorted(one.name for one in evaluations)),
    }
    if len(evaluations) == 1:
        entry.fields["score"] = evaluations[0].score
    else:
        entry.fields["scores"] = {one.name: one.score for one in evaluations}
    if first.judge and not entry.fields["error"] and VERDICT_FIELDS.isdisjoint(entry.stated):
        _complete(entry, evaluations, reader)
    return entry


def _deciding_label(evaluations: list[Evaluation], reader: Reader, point: str) -> str | None:
    """Of several criteria, a fail decides, and a pass only when all are passes."""
    ranked = []
    for one in evaluations:
        if label := one.label:
            known = reader.meaning(label, None, point)
            # `hallucination: true` is no pass.
            plain = wording.meaning_of_flag(one.name, fold(label)) or known or wording.meaning(fold(label))
            word = plain if plain != known and (known or len(evaluations) > 1) else label
            ranked.append(((FAIL, None, PASS).index(plain), word))
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _complete(entry: Entry, evaluations: list[Evaluation], reader: Reader) -> None:
    """The evaluation comes first. The judge's output adds its defects, and the meaning of a score or a flag."""
    if (found := reader.read(entry.node, evaluations)) is None:
        return
    read, how = found
    label = entry.fields["verdict"]
    meaning = reader.meaning(label, entry.fields.get("score"), entry.node.point)
    is_open = meaning is None or (label is not None and fold(label) in (*wording.YES, *wording.NO))
    if read.verdict and is_open and read.verdict != meaning and (how != "plain" or label is None):
        entry.fields |= {"verdict": read.verdict, "auditor_reading": how}
        meaning = read.verdict
    if meaning == FAIL and read.defects:
        entry.fields["defects"] = read.defects
