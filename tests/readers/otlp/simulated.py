"""Spans of simulated applications, with the counts that their control flow gives."""

import json
import random
from collections import Counter
from contextlib import contextmanager, nullcontext

from auditor.core.config import Config
from auditor.core.document import audit
from auditor.core.spans import Span
from auditor.readers.otlp.derive import derive_all
from auditor.readers.otlp.privacy import redact_span

SECOND = 1_000_000
START = 1_800_000_000 * SECOND
GPT, CLAUDE = "gpt-4o", "claude-sonnet-4-5"
_WORDS = [first + last for first in ("al", "be", "co", "du") for last in ("ber", "dar", "fin", "mot")]


class App:
    def __init__(self, seed=0):
        self.dice, self.spans, self.truth = random.Random(seed), [], Counter()
        self.clock, self.open, self.trace = START, [], ""

    def prose(self, words=12):
        return " ".join(self.dice.choices(_WORDS, k=words)).capitalize() + "."

    @contextmanager
    def span(self, name, attributes=None, lasts=0):
        if not self.open:
            self.trace = f"{self.dice.getrandbits(128):032x}"
        span = Span(
            trace=self.trace,
            id=f"{self.dice.getrandbits(64):016x}",
            main_trace=self.trace,
            name=name,
            start=self.clock,
            end=self.clock,
            parent=self.open[-1].id if self.open else None,
            attributes=attributes or {},
            resource={"service.name": "app"},
        )
        self.open.append(span)
        self.clock += 100
        yield span
        self.clock += lasts + 100
        span.end = self.clock
        self.spans.append(self.open.pop())

    def step(self, name, result=None):
        entity = {"traceloop.span.kind": "task", "traceloop.entity.name": name}
        return self.span(
            f"{name}.task", entity | ({"traceloop.entity.output": json.dumps(result)} if result else {})
        )

    def call(self, name, prompt, reply, model=GPT, finish="stop"):
        """A reply that is a pair is a tool's name and arguments."""
        is_tool = isinstance(reply, tuple)
        text = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
        part = (
            {"type": "tool_call", "name": reply[0], "arguments": reply[1]}
            if is_tool
            else {"type": "text", "content": text}
        )
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": model,
            "gen_ai.input.messages": json.dumps(
                [{"role": "user", "parts": [{"type": "text", "content": prompt}]}]
            ),
            "gen_ai.output.messages": json.dumps(
                [{"role": "assistant", "parts": [part], "finish_reason": finish}]
            ),
        }
        with self.step(name) if name else nullcontext(), self.span("openai.chat", attributes, lasts=SECOND):
            return text

    def loop(self, answer, *, checks=3, judge=GPT, fixer="a", passing=0.45):
        """Step `a` writes, `b` checks with `answer(passed, dice)`, and `fixer` tries again."""
        task = self.prose(6)
        draft = self.call("a", f"Write about: {task}", self.prose())
        for check in range(checks):
            passed = self.dice.random() < passing
            self.call("b", f"Is this good? {draft}", answer(passed, self.dice), judge)
            self.truth.update(passed=passed, failed=not passed, loops=not (passed or check))
            self.truth["converged"] += passed and check > 0
            if passed or check == checks - 1:
                return
            draft = self.call(fixer, f"Write about: {task} Do better than: {draft}", self.prose())

    def runs(self, run, count=40):
        for _ in range(count):
            with self.span("run"):
                run()
        return self

    def audit(self, policy="keep", config=None):
        spans = self.spans if policy == "keep" else [redact_span(span, policy, str) for span in self.spans]
        return audited(spans, config)

    @property
    def counts(self):
        return tuple(self.truth[name] for name in ("passed", "failed", "unread", "loops", "converged"))


def audited(spans, config=None):
    """The counts of verdicts and loops, the rules that fire, and the derivation."""
    derived = derive_all(spans, config or Config())
    document = audit(derived.events, config or Config(), 2 * START)
    (point,) = document["points"].values()
    coverage, repair = point["coverage"], point.get("repair", {"loops": 0, "classes": {"converged": 0}})
    counts = (
        *(coverage[name] for name in ("passed", "failed", "unread")),
        repair["loops"],
        repair["classes"]["converged"],
    )
    return counts, {finding["rule"] for finding in document["findings"]}, derived
