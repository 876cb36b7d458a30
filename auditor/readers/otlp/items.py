"""Turns a trace's acts into events, each about one attempt at one item."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from auditor.core.events import JUDGE, NO_MODEL, End, Event, Output, Repair, Tool, Verdict, content_digest
from auditor.core.spans import Derived, SeenRole
from auditor.core.vocabulary import FAIL
from auditor.readers.fields import RECEIVED
from auditor.readers.otlp.acts import Act
from auditor.readers.otlp.conventions import ENVIRONMENT, first_name
from auditor.readers.otlp.judging import item_of
from auditor.readers.otlp.nodes import Node, Step
from auditor.readers.otlp.verdicts import Reader
from auditor.readers.parsing import FieldError, parse_event

# A step whose role has one of these sources is listed only when it acts.
_UNSURE = ("name", "default", "output", "evaluation")


def events_of(home: str, acts: list[Act], reader: Reader) -> Derived:
    return _Derivation(home, reader).run(acts)


class _Revision(NamedTuple):
    item: str
    attempt: int


@dataclass
class _Progress:
    """Where the work in one lane stands."""

    latest: _Revision | None = None
    # The items that await a repair, the last to fail last.
    failed: dict[str, None] = field(default_factory=dict)
    in_question: str | None = None


class _Derivation:
    def __init__(self, home: str, reader: Reader) -> None:
        self.home, self.reader, self.tree = home, reader, reader.tree
        self.made: dict[Node, _Revision] = {}
        self.attempts: dict[str, int] = {}
        self.lanes: dict[tuple[str, int], _Progress] = defaultdict(_Progress)
        # For a step that belongs to no one item, or to another service.
        self.whole = _Progress()
        self.derived = Derived([], set(), set(), self.tree.problems)
        self.ties, self.places = Counter[int](), Counter[str]()

    def run(self, acts: list[Act]) -> Derived:
        calls = _calls_behind(acts, self.tree.steps)
        for act in acts:
            self._add(act, calls[act])
        for act in self._ends(acts):
            self._add(act, 0)
        self.derived.roles.update(
            _seen(step)
            for step in self.tree.steps
            if step.is_named
            and step.source not in _UNSURE
            and not step.node.evaluations
            and not step.delegate
        )
        self.derived.problems[:] = dict.fromkeys(self.derived.problems)
        return self.derived

    def _add(self, act: Act, calls: int) -> None:
        event = self._event(act, self._revision(act), self.ties[act.order[0]])
        if event is None:
            return
        if (event.role or calls) and not (calls == 1 and event.model not in (None, NO_MODEL)):
            event.calls = calls
        span = act.node.span
        self.ties[act.order[0]] += 1
        self.places[span.id] += 1
        content = f"{span.trace} {span.id} {self.places[span.id]} {content_digest(event).hex()}"
        event.id = f"otel-{self.home}-{hashlib.sha256(content.encode()).hexdigest()[:24]}"
        self._remember(act, event)
        self.derived.events.append(event)
        self.derived.used.update([node.span.id for node in act.sources])
        if act.step and (act.step.calls or not isinstance(event, Tool)):
            self.derived.roles.add(_seen(act.step))
        elif isinstance(event, Verdict):
            self.derived.roles.add(SeenRole(event.point, event.component, JUDGE, "evaluation"))

    def _ends(self, acts: list[Act]) -> list[Act]:
        """A run is over when its root span is, unless the sender says itself what belongs to it."""
        spans = (node for node in self.tree.nodes.values() if not node.span.is_log)
        roots = [node for node in spans if node.span.trace == self.home and not node.span.parent]
        # Of several, none is known to be the last.
        root = roots[0] if len(roots) == 1 else None
        own = [act for act in acts if act.kind != "label"]
        if root is None or any(
            act.kind == "end" or not act.stated.keys().isdisjoint(("trace", "item")) for act in own
        ):
            return []
        at = max(
            [root.span.end, *(act.order[0] for act in own if act.node.span.trace == self.home and act.step)]
        )
        points = sorted({event.point for event in self.derived.events if isinstance(event, Verdict | Repair)})
        return [
            Act(root, None, {"kind": End.kind}, root.inherited | {"point": point}, (at, at), [root])
            for point in points
        ]

    def _revision(self, act: Act) -> _Revision | None:
        own = _Revision(item_of(act.node.span.trace, act.node.span.id), 0)
        kind, lane = act.kind, self.lanes[act.lane]
        progress = lane if lane.in_question else self.whole
        if kind == "output":
            return own
        if kind == "repair":
            takes_failed = progress.failed and "item" not in act.stated and not act.is_retry
            item = progress.failed.popitem()[0] if takes_failed else progress.in_question
            item = first_name(act.stated, "item") or item or own.item
            progress.failed.pop(item, None)
            return _Revision(item, self.attempts.get(item, 0) + 1)
        if kind not in ("verdict", "label"):
            return None
        if act.absent:
            return _Revision(act.absent, 0)
        if target := act.target:
            return self.made.get(target) or _Revision(item_of(target.span.trace, target.span.id), 0)
        if lane.latest or not act.node.lane:
            return lane.latest or self.whole.latest
        # Of several items that no model here made, each is known by its first check.
        return _Revision(lane.in_question or own.item, 0)

    def _remember(self, act: Act, event: Event) -> None:
        revision = _Revision(event.item, event.attempt or 0)
        if isinstance(event, Output | Repair):
            self.attempts[event.item] = max(revision.attempt, self.attempts.get(event.item, 0))
            self.made.update(dict.fromkeys(act.sources, revision))
        elif isinstance(event, Verdict) and act.step:
            self.made[act.step.node] = revision
        for progress in (self.lanes[act.lane], self.whole):
            if (
                isinstance(event, Output | Repair)
                and not act.is_beside
                and not act.fields.get("auditor_aside")
            ):
                progress.latest, progress.in_question = revision, event.item
            elif isinstance(event, Verdict):
                progress.in_question = event.item
                if not event.error and self.reader.meaning(event.verdict, event.score, event.point) == FAIL:
                    progress.failed.pop(event.item, None)
                    progress.failed[event.item] = None

    def _event(self, act: Act, revision: _Revision | None, seq: int) -> Event | None:
        span = act.node.span
        # Feedback from another service belongs to the point of what it judges.
        is_feedback = act.step is None or span.trace != self.home
        place = act.target if act.target and is_feedback else act.node
        if place.span.is_log and not place.span.resource:
            # A score names no service.
            place = next((node for node in self.tree.nodes.values() if not node.span.is_log), place)
        fields = act.fields | {
            "point": place.point,
            "env": first_name(place.span.resource, *ENVIRONMENT) or first_name(span.attributes, *ENVIRONMENT),
            "trace": self.home,
            "seq": seq,
            "parent": span.parent,
            "duration_ms": (span.end - span.start) / 1000 if act.step or act.kind == "tool" else None,
            "span": span.id,
        }
        stated = (act.target.inherited if act.target else {}) | act.stated
        if revision:
            fields["item"] = revision.item
            # An item that the sender names may have been repaired in other traces too.
            if not ("item" in stated and ("trace" in stated or act.target is None)):
                fields["attempt"] = revision.attempt
        if act.kind == "repair":
            fields["auditor_alias"] = item_of(span.trace, span.id)
        for name in ("role", "id", RECEIVED):
            if stated.pop(name, None) is not None and name != "role":
                self.tree.problems.append(f"auditor.{name} is ignored: a derived event gets its own.")
        event = self._parse(fields, stated)
        if event:
            event.received = max([node.span.received for node in act.sources])
            # Set afterwards, since the parser would take a very early time for seconds.
            event.time = act.order[0] if event.time is None else event.time
        return event

    def _parse(self, fields: dict[str, Any], stated: dict[str, Any]) -> Event | None:
        """A field that cannot be used is left out, and costs the event nothing else."""
        while True:
            try:
                return parse_event(fields | stated)
            except FieldError as error:
                bulky = [name for name in ("text", "result", "args") if fields.get(name) is not None]
                name = error.field or next(iter(bulky), "")
                if stated.pop(name, None) is not None:
                    self.tree.problems.append(f"auditor.{name} is ignored: {error.message}.")
                elif name != "kind" and fields.pop(name, None) is not None:
                    self.tree.problems.append(f"A span's {name} is ignored: {error.message}.")
                else:
                    self.tree.problems.append(f"A span gives no event: {error}.")
                    return None


def _seen(step: Step) -> SeenRole:
    return SeenRole(step.node.point, step.component, step.role, step.source)


def _calls_behind(acts: list[Act], steps: list[Step]) -> Counter[Act]:
    """Each model call counts once: for its own act, or else for the last act of its step."""
    calls, counted = Counter[Act](), set[Node]()
    last: dict[object, Act] = {}
    for act in acts:
        if act.step and act.kind != "tool":
            last[act.step] = last[act.step.component] = act
            if act.node.is_call and act.node not in counted:
                counted.add(act.node)
                calls[act] += 1
    for step in steps:
        if owner := last.get(step) or last.get(step.component):
            calls[owner] += sum(call not in counted for call in step.calls)
    return calls
