"""Derives a trace's events from its spans. The order in which the spans arrived changes nothing."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from auditor.core.config import Config
from auditor.core.events import JUDGE, Event, Output, Repair, Verdict, content_digest
from auditor.core.spans import Derived, SeenRole, Span
from auditor.readers.fields import RECEIVED
from auditor.readers.otlp.acts import Act, acts_of, is_failure
from auditor.readers.otlp.conventions import ENVIRONMENT, first_name
from auditor.readers.otlp.judging import item_of
from auditor.readers.otlp.steps import Node, Tree
from auditor.readers.parsing import FieldError, parse_event


def derive(
    spans: Sequence[Span],
    config: Config,
    corrected: Mapping[tuple[str, str], str] = MappingProxyType({}),
    point: str | None = None,
) -> Derived:
    """`spans` share one home trace. `corrected` maps a point and a component to its role."""
    if not spans:
        return Derived([], set(), set(), [])
    home = max(span.home for span in spans) or _digest(spans[0].response_id or "")
    return _Derivation(home, Tree(spans, config, corrected, point)).run()


def derive_all(spans: Iterable[Span], config: Config, point: str | None = None) -> Derived:
    """Any spans. Evaluations of a response that no span made are kept together, as a trace of their own."""
    spans = list(spans)
    homes: dict[str | None, str] = {}
    for span in spans:
        if span.response_id and not span.is_log:
            homes[span.response_id] = min(span.home, homes.get(span.response_id, span.home))
    traces = defaultdict(list)
    for span in spans:
        traces[span.home or homes.get(span.response_id) or _digest(span.response_id or "")].append(span)
    whole = Derived([], set(), set(), [])
    for home in sorted(traces):
        part = derive(traces[home], config, point=point)
        whole.events.extend(part.events)
        whole.roles.update(part.roles)
        whole.used.update(part.used)
        whole.problems.extend(part.problems)
    return whole._replace(problems=list(dict.fromkeys(whole.problems)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class _Revision(NamedTuple):
    item: str
    attempt: int


class _Derivation:
    def __init__(self, home: str, tree: Tree) -> None:
        self.home, self.tree = home, tree
        self.made: dict[Node, _Revision] = {}
        self.latest: _Revision | None = None
        # The items that await a repair, the last to fail last.
        self.failed: dict[str, None] = {}
        self.attempts: dict[str, int] = {}
        self.in_question: str | None = None

    def run(self) -> Derived:
        derived = Derived([], set(), set(), self.tree.problems)
        ties: dict[int, int] = defaultdict(int)
        places: dict[str, int] = defaultdict(int)
        for act in _one_repair_a_round(acts_of(self.tree)):
            revision = self._revision(act)
            event = self._event(act, revision, ties[act.order[0]])
            if event is None:
                continue
            ties[act.order[0]] += 1
            span = act.node.span
            places[span.id] += 1
            content = f"{span.trace} {span.id} {places[span.id]} {content_digest(event).hex()}"
            event.id = f"otel-{self.home}-{_digest(content)[:24]}"
            self._remember(act, event)
            derived.events.append(event)
            derived.used.update([node.span.id for node in act.sources])
            if step := act.step:
                derived.roles.add(SeenRole(step.node.point, step.component, step.role, step.source))
            elif isinstance(event, Verdict):
                derived.roles.add(SeenRole(event.point, event.component, JUDGE, "evaluation"))
        derived.roles.update(
            SeenRole(step.node.point, step.component, step.role, step.source)
            for step in self.tree.steps
            if step.is_named and step.source not in ("name", "evaluation") and not step.node.evaluations
        )
        derived.problems[:] = dict.fromkeys(derived.problems)
        return derived

    def _revision(self, act: Act) -> _Revision | None:
        own = _Revision(item_of(act.node.span.trace, act.node.span.id), 0)
        kind = act.kind
        if kind == "output":
            return own
        if kind == "repair":
            item = self.failed.popitem()[0] if self.failed and "item" not in act.stated else self.in_question
            item = first_name(act.stated, "item") or item or own.item
            return _Revision(item, self.attempts.get(item, 0) + 1)
        if kind not in ("verdict", "label"):
            return None
        if act.absent:
            return _Revision(act.absent, 0)
        if target := act.target:
            return self.made.get(target) or _Revision(item_of(target.span.trace, target.span.id), 0)
        return self.latest

    def _remember(self, act: Act, event: Event) -> None:
        revision = _Revision(event.item, event.attempt or 0)
        if isinstance(event, Output | Repair):
            self.latest, self.in_question = revision, event.item
            self.attempts[event.item] = max(revision.attempt, self.attempts.get(event.item, 0))
            self.made.update(dict.fromkeys(act.sources, revision))
        elif isinstance(event, Verdict):
            self.in_question = event.item
            if act.step:
                self.made[act.step.node] = revision
            if not event.error and is_failure(event.verdict, event.score, self.tree, event.point):
                self.failed.pop(event.item, None)
                self.failed[event.item] = None

    def _event(self, act: Act, revision: _Revision | None, seq: int) -> Event | None:
        span = act.node.span
        # Feedback from another service belongs to the point of what it judges.
        is_feedback = act.step is None or span.trace != self.home
        place = act.target if act.target and is_feedback else act.node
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


def _one_repair_a_round(acts: list[Act]) -> list[Act]:
    """A repairer may call its model several times before it is judged. Its last call is the repair."""
    kept = dict.fromkeys(acts)
    open_repairs: dict[object, Act] = {}
    for act in acts:
        if act.kind == "verdict":
            open_repairs.clear()
        elif act.kind == "repair" and act.step:
            if earlier := open_repairs.get(act.step):
                del kept[earlier]
                earlier.sources += act.sources
                act.sources = earlier.sources
            open_repairs[act.step] = act
    return list(kept)
