"""A step's latest stored outputs: how each is read now, and how another answer would read it."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import zip_longest
from typing import NamedTuple

from auditor.core.answers import Answer
from auditor.core.defects import describe
from auditor.core.events import JUDGE, Verdict
from auditor.core.privacy import KEEP
from auditor.core.vocabulary import FAIL, PASS, Vocabulary, is_missing
from auditor.readers.otlp.derive import Trace
from auditor.readers.otlp.outputs import Output
from auditor.readers.otlp.parts import read_output, value_of
from auditor.store.configs import current_config
from auditor.store.models import ComponentRole, Project
from auditor.store.roles import corrected_answers, corrected_roles, sampled_traces, stored_readings
from auditor.store.spans import sizes_of, spans_by_trace, spans_elsewhere

UNREAD, NO_VERDICT = "unread", "no verdict"

# What one page may load, whatever the traces hold.
MOST_BYTES = 16 * 1024 * 1024
MOST_SPANS = 4000
MOST_CALLS = 300
# The processor time that an answer may take over the outputs, in seconds.
MOST_TIME = 1.0


class TooSlowError(Exception):
    pass


class Outcome(NamedTuple):
    word: str = NO_VERDICT
    why: str | None = None
    score: float | None = None
    defects: tuple[str, ...] = ()


class Call(NamedTuple):
    trace: str
    at: int
    output: Output
    now: Outcome
    after: Outcome

    @property
    def changes(self) -> bool:
        return self.now.word != self.after.word


@dataclass
class StepCalls:
    """The latest first."""

    calls: list[Call] = field(default_factory=list)
    traces: int = 0
    # Traces that were too large for what the page had left.
    left_out: int = 0

    @cached_property
    def parts(self) -> list[str]:
        """The likeliest to hold a verdict first: those in most outputs, with few values but more than one."""
        values: dict[str, list[str | float]] = {}
        for call in self.calls:
            for part, value in () if call.output.veiled else call.output.parts.items():
                values.setdefault(part, []).append(value)
        distinct = {part: len(set(own)) for part, own in values.items()}
        return sorted(values, key=lambda part: (-len(values[part]), distinct[part] == 1, distinct[part]))

    def values(self, part: str) -> list[tuple[str | float, int]]:
        """With the number of outputs that have each, the commonest first."""
        outputs = _in_time([call.output for call in self.calls if not call.output.veiled], MOST_TIME)
        found = (value_of(output, part) for output in outputs)
        return Counter(value for value in found if value is not None).most_common()

    @property
    def changed(self) -> int:
        return sum(call.changes for call in self.calls)

    def counts(self) -> list[tuple[str, int, int]]:
        """How many calls have each outcome now, and how many would."""
        now, after = Counter(c.now.word for c in self.calls), Counter(c.after.word for c in self.calls)
        words = dict.fromkeys(
            [*((PASS, FAIL, UNREAD) if {*now, *after} - {NO_VERDICT} else ()), *now, *after]
        )
        return [(word, now[word], after[word]) for word in words]

    def varied(self, most: int) -> list[Call]:
        """Some of each outcome, so that a rare fail is seen. Those that would change come first."""
        kinds: dict[object, dict[str, Call]] = {}
        for call in sorted(self.calls, key=lambda call: not call.changes):
            kind = kinds.setdefault((call.now.word, call.after.word, call.after.why), {})
            kind.setdefault(call.output.text or call.trace, call)
        in_turn = zip_longest(*(kind.values() for kind in kinds.values()))
        chosen = [call for turn in in_turn for call in turn if call][:most]
        return sorted(chosen, key=lambda call: not call.changes)


class OutputReader:
    """Derives traces as the job does, so that a page shows what the findings rest on. It stores nothing."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.config = current_config(project.id)
        self.readings = stored_readings(project)
        self.corrected, self.answers = corrected_roles(project), corrected_answers(project)
        self._bytes, self._spans, self._time = MOST_BYTES, MOST_SPANS, MOST_TIME

    def calls(self, step: ComponentRole, traces: int, trying: Answer | None = None) -> StepCalls:
        """Raises `TooSlowError` when `trying` would hold up the workers."""
        found = StepCalls()
        trace_ids = sampled_traces(self.project, step.point, step.component, traces)
        for trace_id, size in sizes_of(self.project.id, trace_ids):
            if len(found.calls) >= MOST_CALLS:
                break
            if size.spans > self._spans or size.bytes > self._bytes:
                found.left_out += 1
            elif size.spans:
                self._spans, self._bytes = self._spans - size.spans, self._bytes - size.bytes
                found.calls += self._calls_in(trace_id, (step.point, step.component), trying)
                found.traces += 1
        found.calls = sorted(found.calls, key=lambda call: -call.at)[:MOST_CALLS]
        return found

    def _calls_in(self, trace_id: str, step: tuple[str, str], trying: Answer | None) -> list[Call]:
        stored = spans_by_trace(self.project.id, [trace_id])
        if trace_id not in stored:
            return []
        elsewhere = spans_elsewhere(self.project.id, stored).get(trace_id, ())
        trace_with = partial(Trace, stored[trace_id], self.config, elsewhere=elsewhere)
        trace = trace_with(self.corrected, answers=self.answers)
        outputs = {
            one.span_id: (one.at, one.output)
            for one in trace.examples()
            if (one.point, one.component) == step
        }
        now = after = self._verdicts(trace, step)
        if trying:
            started = time.thread_time()
            for output in _in_time([output for _, output in outputs.values()], self._time):
                read_output(output, trying)
            self._time -= time.thread_time() - started
            tried = trace_with(self.corrected | {step: JUDGE}, answers=self.answers | {step: trying})
            after = self._verdicts(tried, step)
        # A failed call, a validator in code and an evaluation give a verdict without an output of their own.
        is_kept = self.project.text_policy == KEEP
        for span, verdict in (now | after).items():
            said = Output(text=verdict.text) if is_kept else Output(veiled=True)
            outputs.setdefault(span, (verdict.time or 0, said))
        point = self.config.point(step[0])
        labels = [one.verdict for one in (*now.values(), *after.values()) if one.verdict]
        words = Vocabulary.of(labels, point)
        return [
            Call(trace_id, at, output, _outcome(now.get(span), words), _outcome(after.get(span), words))
            for span, (at, output) in outputs.items()
        ]

    def _verdicts(self, trace: Trace, step: tuple[str, str]) -> dict[str, Verdict]:
        """By span."""
        return {
            str((event.attrs or {}).get("span")): event
            for event in trace.derive(self.readings).events
            if isinstance(event, Verdict) and (event.point, event.component) == step
        }


def _in_time(outputs: list[Output], seconds: float) -> Iterator[Output]:
    deadline = time.thread_time() + seconds
    for output in outputs:
        yield output
        if time.thread_time() > deadline:
            raise TooSlowError


def _outcome(verdict: Verdict | None, words: Vocabulary) -> Outcome:
    if verdict is None:
        return Outcome()
    verdict = words.settle(verdict)
    if verdict.error:
        return Outcome(NO_VERDICT, "the call failed")
    if verdict.unread:
        return Outcome(UNREAD, verdict.unread)
    if is_missing(verdict):
        return Outcome(NO_VERDICT, "no output is recorded")
    return Outcome(
        words.answer(verdict) or "scored", None, verdict.score, tuple(map(describe, verdict.defects or ()))
    )
