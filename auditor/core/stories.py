"""Sums up each trace in a line, with the tags by which it can be found."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, groupby
from typing import NamedTuple

from auditor.core.analysis import Analysis
from auditor.core.estimates import Block
from auditor.core.events import End, Event, Repair, Tool, Verdict, Watchdog
from auditor.core.history import History, ItemKey
from auditor.core.vocabulary import FAIL, PASS, is_missing
from auditor.core.window import has_odd_time

MOST_STEPS = 9
MOST_MODELS = 4

DISAGREED, ALL_WRONG, ODD_TIME = "disagreed", "all-wrong", "odd-time"
LOOPING, FELL_BACK, REPAIR_STUCK = "looping", "fell-back", "repair-stuck"
VIEWS = {
    DISAGREED: "Judges disagreed",
    ALL_WRONG: "All judges wrong",
    LOOPING: "Looping",
    FELL_BACK: "Watchdog fell back",
    REPAIR_STUCK: "Repair stuck",
    ODD_TIME: "Odd time",
}

SEVERAL_ITEMS = "items:several"

# A step's tone is its colour: good, bad, warn or plain.
Step = tuple[str, str]


class Story(NamedTuple):
    trace: str
    at: int
    tags: set[str]
    summary: Block


def tag(facet: str, value: str) -> str:
    return f"{facet}:{value}"


def both_wrong_tag(one: str, other: str) -> str:
    """Only for a trace of several items, where two judges can each be wrong on a different one."""
    return tag("both-wrong", repr(sorted((one, other))))


def verdict_step(history: History, verdict: Verdict) -> Step:
    answer = history.vocabulary.answer(verdict)
    if answer is not None:
        return answer, {PASS: "good", FAIL: "bad"}.get(answer, "plain")
    if is_missing(verdict):
        return "no verdict", "warn"
    return ("scored" if verdict.score is None else f"score {verdict.score:g}"), "plain"


def step_of(history: History, event: Event) -> Step:
    if isinstance(event, Verdict):
        return verdict_step(history, event)
    if isinstance(event, Watchdog):
        action = event.action or "watchdog"
        return (f"{action} (fail-safe)", "warn") if event.error else (action, "plain")
    if isinstance(event, End):
        outcome = event.outcome or "end"
        return outcome, {"success": "good", "finished": "plain", "end": "plain"}.get(outcome, "bad")
    return event.kind, "accent" if isinstance(event, Repair) else "plain"


def _steps(history: History, events: list[Event]) -> list[Step]:
    """A run of votes or of tool calls is one step."""
    steps: list[Step] = []
    for kind, run in groupby(events, key=lambda event: event.kind):
        counts = Counter(step_of(history, event) for event in run)
        if kind == Tool.kind:
            steps.append((f"{counts.total()} tool call{'s' * (counts.total() > 1)}", "plain"))
        elif kind == Verdict.kind and len(counts) > 1:
            votes = ", ".join(f"{n} × {label[:20]}" for (label, _), n in sorted(counts.items())[:4])
            steps.append((votes + ", …" * (len(counts) > 4), "warn"))
        else:
            steps += [(f"{n} × " * (n > 1) + label[:40], tone) for (label, tone), n in counts.items()]
    if len(steps) > MOST_STEPS:
        steps[4:-4] = [(f"{len(steps) - 8} more", "plain")]
    return steps


def _vote_tags(history: History, events: list[Event]) -> Iterator[str]:
    votes: dict[ItemKey, dict[str, str]] = defaultdict(dict)
    for event in events:
        if isinstance(event, Verdict):
            answer = history.vocabulary.answer(event)
            if answer is not None:
                votes[event.item, event.attempt or 0].setdefault(event.component, answer)
            if answer is not None or is_missing(event):
                yield tag("verdict", answer or "missing")
    several = sum(item in history.truths for item in votes) > 1
    if several:
        yield SEVERAL_ITEMS
    for item, answers in votes.items():
        if len(set(answers.values())) > 1:
            yield tag("view", DISAGREED)
        if truth := history.truths.get(item):
            wrong = [judge for judge, answer in answers.items() if answer != truth.value]
            yield from (tag("wrong", judge) for judge in wrong)
            yield from (both_wrong_tag(*pair) for pair in combinations(wrong if several else (), 2))
            if len(wrong) == len(answers):
                yield tag("view", ALL_WRONG)


def tell_stories(analysis: Analysis, traces_by_finding: Mapping[str, Iterable[str]]) -> Iterator[Story]:
    history = analysis.history
    findings = defaultdict(list)
    for finding, traces in traces_by_finding.items():
        finding_tag = tag("finding", finding)
        for trace in traces:
            findings[trace].append(finding_tag)
    loops = defaultdict(list)
    for loop in analysis.loops:
        loops[loop.trace].append(loop.outcome)
    stuck = {loop.trace for loop in analysis.loops if loop.is_stuck}
    for trace, events in history.traces.items():
        tags = {*_vote_tags(history, events), *(tag("loop", outcome) for outcome in loops.get(trace, ()))}
        tags.update(findings.get(trace, ()))
        models: dict[str, str | None] = {}
        for event in events:
            if event.role:
                tags.update((tag("role", event.role), tag("component", event.component)))
                if model := history.model(event):
                    models[model.key] = model.family
            if isinstance(event, Watchdog) and event.error:
                tags.add(tag("view", FELL_BACK))
            if has_odd_time(event, history.now):
                tags.add(tag("view", ODD_TIME))
        if trace in stuck:
            tags.add(tag("view", REPAIR_STUCK))
        marks = []
        if repeat := analysis.tool_loops.get(trace):
            tags.add(tag("view", LOOPING))
            marks.append(f"{'Looping' if repeat.is_proven else 'Repeated call'} at call {repeat.step}")
        tags.update(tag("model", model) for model in models)
        summary = {
            "events": len(events),
            "steps": _steps(history, events),
            "models": list(models.items())[:MOST_MODELS],
            "more_models": max(0, len(models) - MOST_MODELS),
            "loops": sorted(set(loops.get(trace, ()))),
            "marks": marks + [VIEWS[view] for view in (ALL_WRONG, ODD_TIME) if tag("view", view) in tags],
        }
        yield Story(trace, max(event.at for event in events), tags, summary)
