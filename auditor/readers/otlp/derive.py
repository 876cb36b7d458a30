"""Derives a trace's events from its spans. The order in which the spans arrived changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from types import MappingProxyType
from typing import Any, NamedTuple

from auditor.core.answers import BY_TIME, ITEM_RULES, Reading
from auditor.core.config import Config
from auditor.core.events import JUDGE
from auditor.core.spans import Derived, Span
from auditor.core.vocabulary import FAIL
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.calls import MOST_REPORTS, maker, unclaimed_trace
from auditor.readers.otlp.conventions import name_of
from auditor.readers.otlp.evaluations import HUMAN, Evaluation
from auditor.readers.otlp.items import events_of
from auditor.readers.otlp.judging import judgements
from auditor.readers.otlp.lanes import Wording, lanes_of, mark_requests, turns_of
from auditor.readers.otlp.learning import SAMPLE_TRACES, learn
from auditor.readers.otlp.nodes import Node, Step
from auditor.readers.otlp.outputs import Output
from auditor.readers.otlp.rounds import find_rounds
from auditor.readers.otlp.samples import MOST_TURNS, Sample, sample_of
from auditor.readers.otlp.steps import Corrections, Tree
from auditor.readers.otlp.timeline import timeline_of
from auditor.readers.otlp.validators import add_validator, read_tripwires, validations, validator_name
from auditor.readers.otlp.verdicts import Answers, Reader, Readings, answer_of

_NONE: Mapping[Any, Any] = MappingProxyType({})


class Example(NamedTuple):
    point: str
    component: str
    span_id: str
    at: int
    model: str | None
    output: Output


class Trace:
    """Spans with one main trace. `elsewhere` holds other traces' spans that name one of their responses."""

    def __init__(
        self,
        spans: Sequence[Span],
        config: Config,
        corrected: Corrections = _NONE,
        point: str | None = None,
        *,
        answers: Answers = _NONE,
        elsewhere: Iterable[Span] = (),
    ) -> None:
        self.id = max(span.main_trace for span in spans) or unclaimed_trace(spans[0].response_id or "")
        self._answers, self._wording = answers, Wording()
        self._tree = Tree(spans, config, dict.fromkeys(answers, JUDGE) | dict(corrected), point, elsewhere)
        read_tripwires(self._tree)
        self._turns = turns_of(self._tree)
        self.turns = _by_point(self._turns)
        self._tools_run = {
            says.first_name(node.span.attributes, *says.TOOL_NAME) or node.span.name
            for node in self._tree.nodes.values()
            if node.shape == says.TOOL
        }

    @property
    def given_names(self) -> set[str]:
        """What its spans say that their trace is called."""
        return {name for node in self._tree.nodes.values() if (name := name_of(node.inherited.get("trace")))}

    def sample(self, point: str) -> Sample:
        """Take it before `derive`, which revises the roles."""
        turns = self._live(self.turns[point])[: MOST_TURNS + 1]
        lanes = {rule: self._answers_in(turns, rule) for rule in ITEM_RULES}
        validators = [
            validator_name(agent)
            for agent, _, output in self._validations
            if output.looks == FAIL and agent.node.point == point
        ]
        self._wording = Wording()
        return sample_of(self.id, self._tree, lanes, self._evaluations, validators)

    def samples(self) -> dict[str, Sample]:
        return {point: self.sample(point) for point in self.turns}

    def examples(self) -> list[Example]:
        return [
            Example(turn.point, turn.component, turn.span.id, turn.span.start, _model(turn), output)
            for turns in self.turns.values()
            for lane in self._answers_in(turns, BY_TIME)
            for turn in lane
            if (output := answer_of(turn, self._evaluations.get(turn, ())))
        ]

    def derive(self, readings: Readings = _NONE) -> Derived:
        reader = Reader(self._tree, self._answers, readings)
        reader.revise_guesses()
        for agent, call, output in self._validations:
            name = agent.node.point, validator_name(agent)
            # A judge that is made to answer again repairs nothing.
            if agent.role != JUDGE and name in readings:
                add_validator(self._tree, agent, call, output)
        for turns in _by_point(turns_of(self._tree)).values():
            live = self._live(turns)
            for number, lane in enumerate(lanes_of(live, self._tree, reader.items, self._wording)):
                mark_requests(lane, self._tools_run)
                for turn in lane:
                    _put_in_lane(turn, number)
            if len(live) < len(turns):
                self._follow(turns, set(live))
        return events_of(self.id, find_rounds(timeline_of(reader), reader, self._wording), reader)

    def _live(self, turns: list[Node]) -> list[Node]:
        """An advisory judge causes nothing, so it must not shape what is learned of the others, or their lanes."""
        advisory = self._tree.config.point(turns[0].point).advisory
        return [turn for turn in turns if turn.component not in advisory] or turns

    def _follow(self, turns: list[Node], live: set[Node]) -> None:
        """Each turn of an advisory judge joins the lane of the turn before it."""
        mark_requests([turn for turn in turns if turn not in live], self._tools_run)
        for before, turn in pairwise(turns):
            if turn not in live:
                _put_in_lane(turn, before.lane)

    def _answers_in(self, turns: list[Node], rule: str) -> list[list[Node]]:
        lanes = lanes_of(turns, self._tree, rule, self._wording)
        for lane in lanes:
            mark_requests(lane, self._tools_run)
        return [[turn for turn in lane if not turn.is_request] for lane in lanes]

    @cached_property
    def _validations(self) -> list[tuple[Step, Node, Output]]:
        return list(validations(self._tree, self._turns))

    @cached_property
    def _evaluations(self) -> dict[Node, list[Evaluation]]:
        found = defaultdict(list)
        for one in judgements(self._tree):
            if one.judge and one.evaluation.annotator != HUMAN:
                found[(one.judge.calls or [one.judge.node])[-1]].append(one.evaluation)
        return dict(found)


def _put_in_lane(turn: Node, lane: int) -> None:
    turn.lane = lane
    if turn.step and not turn.step.node.is_call:
        turn.step.node.lane = lane


def worth_sampling(traces: Iterable[Trace]) -> Iterator[tuple[str, Trace]]:
    """Each point of the traces that are among the latest of one of their steps."""
    runs = [
        (turns[0].span.start, trace.id, point, trace)
        for trace in traces
        for point, turns in trace.turns.items()
    ]
    counts = Counter[tuple[str, str]]()
    for _, _, point, trace in sorted(runs, key=lambda run: run[:3], reverse=True):
        steps = {(point, turn.component) for turn in trace.turns[point]}
        counts.update(steps)
        if any(counts[step] <= SAMPLE_TRACES for step in steps):
            yield point, trace


def _by_point(turns: list[Node]) -> dict[str, list[Node]]:
    points = defaultdict(list)
    for turn in turns:
        points[turn.point].append(turn)
    return points


def _model(turn: Node) -> str | None:
    attributes = turn.span.attributes
    return says.first_name(attributes, *says.SERVED_MODEL) or says.requested_model(attributes)


def derive_all(
    spans: Iterable[Span], config: Config, point: str | None = None, corrected: Corrections = _NONE
) -> Derived:
    """Any spans. What all of them show of a step decides how each of its calls is read."""
    by_trace, reports = _by_trace(spans)

    traces = {}
    for trace_id, own in sorted(by_trace.items()):
        shared = (reports.get(span.response_id or "", ()) for span in own)
        elsewhere = [
            other
            for found in shared
            if len(found) <= MOST_REPORTS
            for other in found
            if other.main_trace != trace_id
        ]
        traces[trace_id] = Trace(own, config, corrected, point, elsewhere=elsewhere)
    samples = defaultdict(list)
    for name, trace in worth_sampling(traces.values()):
        samples[name].append(trace.sample(name))
    readings: dict[tuple[str, str], Reading] = {
        (name, component): reading
        for name, own in samples.items()
        for component, reading in learn(own).items()
    }
    whole = Derived([], set(), set(), [], readings)
    for trace_id in list(traces):
        part = traces.pop(trace_id).derive(readings)
        whole.events.extend(part.events)
        whole.roles.update(part.roles)
        whole.used.update(part.used)
        whole.problems.extend(part.problems)
    return whole._replace(problems=list(dict.fromkeys(whole.problems)))


def _by_trace(spans: Iterable[Span]) -> tuple[dict[str, list[Span]], dict[str, list[Span]]]:
    """Each trace's spans, and each response's. Evaluations of a response that has no maker are a trace."""
    distinct: dict[tuple[str, str], Span] = {}
    for span in spans:
        distinct.setdefault((span.trace, span.id), span)
    reports, by_trace = defaultdict(list), defaultdict(list)
    for span in distinct.values():
        if span.response_id and not span.is_log:
            reports[span.response_id].append(span)
    makers = {response: maker([span.main_trace for span in own]) for response, own in reports.items()}
    for span in distinct.values():
        by_trace[
            span.main_trace or makers.get(span.response_id or "") or unclaimed_trace(span.response_id or "")
        ].append(span)
    return by_trace, reports
