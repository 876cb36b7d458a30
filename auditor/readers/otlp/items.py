"""Turns a trace's timeline into events, each about one attempt at one item."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from auditor.core.events import JUDGE, NO_MODEL, End, Event, Output, Repair, Tool, Verdict, content_digest
from auditor.core.spans import Derived, SeenRole
from auditor.core.vocabulary import FAIL
from auditor.readers.fields import RECEIVED
from auditor.readers.otlp.charges import charge
from auditor.readers.otlp.conventions import ENVIRONMENT, first_name
from auditor.readers.otlp.judging import item_of
from auditor.readers.otlp.nodes import Node, Step
from auditor.readers.otlp.timeline import Entry
from auditor.readers.otlp.verdicts import Reader
from auditor.readers.parsing import FieldError, parse_event

# A step whose role has one of these sources is listed only when it does something.
_UNSURE = ("name", "default", "output", "evaluation")


def events_of(trace_id: str, entries: list[Entry], reader: Reader) -> Derived:
    return _Derivation(trace_id, reader).run(entries)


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
    def __init__(self, trace_id: str, reader: Reader) -> None:
        self.trace_id, self.reader, self.tree = trace_id, reader, reader.tree
        self.made: dict[Node, _Revision] = {}
        self.attempts: dict[str, int] = {}
        self.lanes: dict[tuple[str, int], _Progress] = defaultdict(_Progress)
        # For a step that belongs to no one item, or to another service.
        self.whole = _Progress()
        self.derived = Derived([], set(), set(), self.tree.problems)
        self.ties: dict[int, int] = defaultdict(int)
        self.places: dict[str, int] = defaultdict(int)

    def run(self, entries: list[Entry]) -> Derived:
        calls = charge(entries, self.tree)
        for entry in entries:
            self._add(entry, calls[entry])
        for entry in self._ends(entries):
            self._add(entry, 0)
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

    def _add(self, entry: Entry, calls: int) -> None:
        event = self._event(entry, self._revision(entry), self.ties[entry.order[0]])
        if event is None:
            return
        if (event.role or calls) and not (calls == 1 and event.model not in (None, NO_MODEL)):
            event.calls = calls
        span = entry.node.span
        self.ties[entry.order[0]] += 1
        self.places[span.id] += 1
        content = f"{span.trace} {span.id} {self.places[span.id]} {content_digest(event).hex()}"
        event.id = f"otel-{self.trace_id}-{hashlib.sha256(content.encode()).hexdigest()[:24]}"
        self._remember(entry, event)
        self.derived.events.append(event)
        self.derived.used.update([node.span.id for node in entry.sources])
        if entry.step and (entry.step.calls or not isinstance(event, Tool)):
            self.derived.roles.add(_seen(entry.step))
        elif isinstance(event, Verdict):
            self.derived.roles.add(SeenRole(event.point, event.component, JUDGE, "evaluation"))

    def _ends(self, entries: list[Entry]) -> list[Entry]:
        """A run is over when its root span is, unless the sender says itself what belongs to it."""
        spans = (node for node in self.tree.nodes.values() if not node.span.is_log)
        roots = [node for node in spans if node.span.trace == self.trace_id and not node.span.parent]
        # Of several, none is known to be the last.
        root = roots[0] if len(roots) == 1 else None
        own = [entry for entry in entries if entry.kind != "label"]
        if root is None or any(
            entry.kind == "end" or not entry.stated.keys().isdisjoint(("trace", "item")) for entry in own
        ):
            return []
        at = max(
            [
                root.span.end,
                *(entry.order[0] for entry in own if entry.node.span.trace == self.trace_id and entry.step),
            ]
        )
        points = sorted({event.point for event in self.derived.events if isinstance(event, Verdict | Repair)})
        return [
            Entry(root, None, {"kind": End.kind}, root.inherited | {"point": point}, (at, at), [root])
            for point in points
        ]

    def _revision(self, entry: Entry) -> _Revision | None:
        own = _Revision(item_of(entry.node.span.trace, entry.node.span.id), 0)
        kind, lane = entry.kind, self.lanes[entry.lane]
        progress = lane if lane.in_question else self.whole
        if kind == "output":
            return own
        if kind == "repair":
            takes_failed = progress.failed and "item" not in entry.stated and not entry.is_retry
            item = progress.failed.popitem()[0] if takes_failed else progress.in_question
            item = first_name(entry.stated, "item") or item or own.item
            progress.failed.pop(item, None)
            return _Revision(item, self.attempts.get(item, 0) + 1)
        if kind not in ("verdict", "label"):
            return None
        if entry.absent:
            return _Revision(entry.absent, 0)
        if target := entry.target:
            return self.made.get(target) or _Revision(item_of(target.span.trace, target.span.id), 0)
        if lane.latest or not entry.node.lane:
            return lane.latest or self.whole.latest
        # Of several items that no model here made, each is known by its first check.
        return _Revision(lane.in_question or own.item, 0)

    def _remember(self, entry: Entry, event: Event) -> None:
        if isinstance(event, Verdict) and self.reader.is_advisory(event.point, event.component):
            return
        revision = _Revision(event.item, event.attempt or 0)
        if isinstance(event, Output | Repair):
            self.attempts[event.item] = max(revision.attempt, self.attempts.get(event.item, 0))
            self.made.update(dict.fromkeys(entry.sources, revision))
        elif isinstance(event, Verdict) and entry.step:
            self.made[entry.step.node] = revision
        for progress in (self.lanes[entry.lane], self.whole):
            if (
                isinstance(event, Output | Repair)
                and not entry.is_beside
                and not entry.fields.get("auditor_aside")
            ):
                progress.latest, progress.in_question = revision, event.item
            elif isinstance(event, Verdict):
                progress.in_question = event.item
                if not event.error and self.reader.meaning(event.verdict, event.score, event.point) == FAIL:
                    progress.failed.pop(event.item, None)
                    progress.failed[event.item] = None

    def _event(self, entry: Entry, revision: _Revision | None, seq: int) -> Event | None:
        span = entry.node.span
        # Feedback from another service belongs to the point of what it judges.
        is_feedback = entry.step is None or span.trace != self.trace_id
        place = entry.target if entry.target and is_feedback else entry.node
        if place.span.is_log and not place.span.resource:
            # A score names no service.
            place = next((node for node in self.tree.nodes.values() if not node.span.is_log), place)
        fields = entry.fields | {
            "point": place.point,
            "env": first_name(place.span.resource, *ENVIRONMENT) or first_name(span.attributes, *ENVIRONMENT),
            "trace": self.trace_id,
            "seq": seq,
            "parent": span.parent,
            "duration_ms": (span.end - span.start) / 1000 if entry.step or entry.kind == "tool" else None,
            "span": span.id,
        }
        stated = (entry.target.inherited if entry.target else {}) | entry.stated
        if revision:
            fields["item"] = revision.item
            # An item that the sender names may have been repaired in other traces too.
            if not ("item" in stated and ("trace" in stated or entry.target is None)):
                fields["attempt"] = revision.attempt
        if entry.kind == "repair":
            fields["auditor_alias"] = item_of(span.trace, span.id)
        for name in ("role", "id", RECEIVED):
            if stated.pop(name, None) is not None and name != "role":
                self.tree.problems.append(f"auditor.{name} is ignored: a derived event gets its own.")
        event = self._parse(fields, stated)
        if event:
            event.received = max([node.span.received for node in entry.sources])
            # Set afterwards, since the parser would take a very early time for seconds.
            event.time = entry.order[0] if event.time is None else event.time
        return event

    def _parse(self, fields: dict[str, Any], stated: dict[str, Any]) -> Event | None:
        """A field that cannot be used is left out, and costs the event nothing else."""
        while True:
            try:
                return self.tree.config.folded(parse_event(fields | stated))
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
