"""Sums up each trace in a line, with the tags by which it can be found."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import combinations, groupby
from operator import itemgetter
from typing import NamedTuple, TypedDict

from auditor.core.analysis import Analysis
from auditor.core.columns import Array, np
from auditor.core.columns.segments import numbering
from auditor.core.columns.traces import Traces
from auditor.core.events import End, Event, Repair, Tool, Verdict, Watchdog
from auditor.core.history import History
from auditor.core.identity import Identity
from auditor.core.repair.outcomes import OUTCOMES
from auditor.core.vocabulary import FAIL, PASS, is_missing
from auditor.core.window import odd_traces

MOST_STEPS = 9
MOST_MODELS = 4
OUTLINES_KEPT = 2000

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
Chip = tuple[str, str]
_TONES = {PASS: "good", FAIL: "bad"}


class ListLine(TypedDict):
    """What the trace list shows of a run."""

    events: int
    steps: list[Chip]
    # Each with its family.
    models: list[tuple[str, str | None]]
    more_models: int
    loops: list[str]
    marks: list[str]


@dataclass(frozen=True, eq=False)
class Outline:
    """How a run went. Runs that went alike share one, so it is worked out and encoded once."""

    tags: frozenset[str]
    summary: ListLine


class TraceList(NamedTuple):
    traces: Traces
    # Each outline with the numbers of some traces that have it. They may be worked out as they are read.
    outlines: Iterable[tuple[Outline, Array]]


# All that an outline may know of an event: its class, component, model and step, and a verdict's vote.
# The vote is the number of its item within the trace, the answer, the truth, and whether it is missing.
_Vote = tuple[int, str | None, str | None, bool]
_Moment = tuple[type[Event], str, Identity | None, Chip, _Vote | None]


def tag(facet: str, value: str) -> str:
    return f"{facet}:{value}"


def both_wrong_tag(one: str, other: str) -> str:
    """Only for a trace of several items, where two judges can each be wrong on a different one."""
    return tag("both-wrong", repr(sorted((one, other))))


def _verdict_step(verdict: Verdict, answer: str | None) -> Chip:
    if answer is not None:
        return answer, _TONES.get(answer, "plain")
    if is_missing(verdict):
        return "unread" if verdict.unread else "no verdict", "warn"
    return ("scored" if verdict.score is None else f"score {verdict.score:g}"), "plain"


def step_of(history: History, event: Event) -> Chip:
    if isinstance(event, Verdict):
        return _verdict_step(event, history.vocabulary.answer(event))
    if isinstance(event, Watchdog):
        action = event.action or "watchdog"
        return (f"{action} (fail-safe)", "warn") if event.error else (action, "plain")
    if isinstance(event, End):
        outcome = event.outcome or "end"
        return outcome, {"success": "good", "finished": "plain", "end": "plain"}.get(outcome, "bad")
    return event.kind, "accent" if isinstance(event, Repair) else "plain"


def _shown(history: History, event: Event) -> Hashable:
    """All that `_moments` uses of an event's form."""
    shown = type(event), event.component, event.role and history.model(event), step_of(history, event)
    if type(event) is Verdict:
        return *shown, event.criterion, history.vocabulary.answer(event), is_missing(event)
    return shown


def _moments(history: History, events: list[Event]) -> tuple[_Moment, ...]:
    moments: list[_Moment] = []
    items: dict[tuple[str, int, str | None], int] = {}
    for event in events:
        if type(event) is Verdict:
            key = event.item, event.attempt or 0, event.criterion if history.criteria else None
            answer = history.vocabulary.answer(event)
            truth = history.truth_of(event) if not history.unmatched or history.vote(event) else None
            number = items.setdefault(key, len(items))
            vote = number, answer, truth.value if truth else None, answer is None and is_missing(event)
            moments.append(
                (Verdict, event.component, history.model(event), _verdict_step(event, answer), vote)
            )
        else:
            model = history.model(event) if event.role else None
            moments.append((type(event), event.component, model, step_of(history, event), None))
    return tuple(moments)


def times(count: int, label: str) -> str:
    """An answer that is a number is quoted, since 5 × 2 would read as a product."""
    return f"{count} × “{label}”" if label.lstrip("+-")[:1].isdigit() else f"{count} × {label}"


def _steps(moments: Iterable[_Moment]) -> list[Chip]:
    """A run of votes or of tool calls is one step."""
    steps: list[Chip] = []
    for kind, run in groupby(moments, key=itemgetter(0)):
        counts = Counter(step for *_, step, _ in run)
        if kind is Tool:
            steps.append((f"{counts.total()} tool call{'s' * (counts.total() > 1)}", "plain"))
        elif kind is Verdict and len(counts) > 1:
            votes = ", ".join(times(n, label[:20]) for (label, _), n in sorted(counts.items())[:4])
            steps.append((votes + ", …" * (len(counts) > 4), "warn"))
        else:
            steps += [
                (times(n, label[:40]) if n > 1 else label[:40], tone) for (label, tone), n in counts.items()
            ]
    if len(steps) > MOST_STEPS:
        steps[4:-4] = [(f"{len(steps) - 8} more", "plain")]
    return steps


def _vote_tags(moments: Iterable[_Moment]) -> Iterator[str]:
    votes: dict[tuple[int, str | None], dict[str, str]] = defaultdict(dict)
    for _, judge, _, _, vote in moments:
        if vote:
            item, answer, truth, missing = vote
            if answer is not None:
                votes[item, truth].setdefault(judge, answer)
            if answer is not None or missing:
                yield tag("verdict", answer or "missing")
    several = sum(truth is not None for _, truth in votes) > 1
    if several:
        yield SEVERAL_ITEMS
    for (_, truth), answers in votes.items():
        if len(set(answers.values())) > 1:
            yield tag("view", DISAGREED)
        if truth is not None:
            wrong = [judge for judge, answer in answers.items() if answer != truth]
            yield from (tag("wrong", judge) for judge in wrong)
            yield from (both_wrong_tag(*pair) for pair in combinations(wrong if several else (), 2))
            if len(wrong) == len(answers):
                yield tag("view", ALL_WRONG)


def _mark(view: str, moments: Iterable[_Moment]) -> str:
    """A judge is measured by its first answer, but the steps beside the mark show its later ones too."""
    if view == ALL_WRONG:
        answers = {
            (judge, vote[0], vote[1]) for _, judge, _, _, vote in moments if vote and vote[1] is not None
        }
        if len(answers) > len({answer[:2] for answer in answers}):
            return "All first answers wrong"
    return VIEWS[view]


def _outline(moments: tuple[_Moment, ...], found: tuple[str, ...], repeat: str | None) -> Outline:
    """`found` are the tags that the analysis gave the trace, and `repeat` tells of its tool loop."""
    tags = {*found, *_vote_tags(moments)}
    models: dict[str, str | None] = {}
    for kind, component, model, (_, tone), _ in moments:
        if kind.role:
            tags.update((tag("role", kind.role), tag("component", component)))
        if model:
            models[model.key] = model.family
        if kind is Watchdog and tone == "warn":
            tags.add(tag("view", FELL_BACK))
    tags.update(tag("model", model) for model in models)
    marks = [repeat, *(_mark(view, moments) for view in (ALL_WRONG, ODD_TIME) if tag("view", view) in tags)]
    summary: ListLine = {
        "events": len(moments),
        "steps": _steps(moments),
        "models": list(models.items())[:MOST_MODELS],
        "more_models": max(0, len(models) - MOST_MODELS),
        "loops": sorted(outcome for outcome in OUTCOMES if tag("loop", outcome) in tags),
        "marks": list(filter(None, marks)),
    }
    return Outline(frozenset(tags), summary)


def _found_tags(
    analysis: Analysis, traces_by_finding: Mapping[str, Iterable[str]]
) -> tuple[list[tuple[str, ...]], Array]:
    history, loops = analysis.history, analysis.loops
    names_of = history.traces.names_of
    traces_by_tag = {
        **{tag("finding", finding): traces for finding, traces in traces_by_finding.items()},
        **{
            tag("loop", kind): names_of(one.alike for one in loops if one.outcome == kind)
            for kind in OUTCOMES
        },
        tag("view", REPAIR_STUCK): names_of(loop.alike for loop in loops if loop.is_stuck),
        tag("view", LOOPING): analysis.tool_loops,
        tag("view", ODD_TIME): odd_traces(history),
    }
    return _tag_sets(history, traces_by_tag)


def _tag_sets(
    history: History, traces_by_tag: Mapping[str, Iterable[str]]
) -> tuple[list[tuple[str, ...]], Array]:
    """The distinct sets of tags, and each trace's place among them."""
    sets: list[tuple[str, ...]] = [()]
    places = np.zeros(len(history.traces), np.int64)
    for name, traces in traces_by_tag.items():
        tagged = history.traces.numbers_of(traces)
        before, moved = np.unique(places[tagged], return_inverse=True)
        places[tagged] = len(sets) + moved
        sets += [(*sets[place], name) for place in before.tolist()]
    return sets, places


def summarise_traces(analysis: Analysis, traces_by_finding: Mapping[str, Iterable[str]]) -> TraceList:
    return TraceList(analysis.history.traces, _outlines(analysis, traces_by_finding))


def _outlines(
    analysis: Analysis, traces_by_finding: Mapping[str, Iterable[str]]
) -> Iterator[tuple[Outline, Array]]:
    history = analysis.history
    if not history.work:
        return
    sets, places = _found_tags(analysis, traces_by_finding)
    outline = lru_cache(maxsize=OUTLINES_KEPT)(_outline)
    repeats, repeat_of = _repeats(analysis)
    places = places * len(repeats) + repeat_of
    for alike in history.alike_in(partial(_shown, history)):
        moments, own = _moments(history, alike.events), places[alike.members]
        for place in np.unique(own).tolist():
            found, repeat = divmod(place, len(repeats))
            yield outline(moments, sets[found], repeats[repeat]), alike.members[own == place]


def _repeats(analysis: Analysis) -> tuple[list[str | None], Array]:
    """The ways in which the list tells of a tool loop, and each trace's place among them."""
    marks: dict[str | None, int] = numbering(None)
    traces, loops = analysis.history.traces, analysis.tool_loops
    places = np.zeros(len(traces), np.int64)
    places[traces.numbers_of(loops)] = [
        marks[f"{'Looping' if loop.is_proven else 'Repeated call'} at call {loop.step}"]
        for loop in loops.values()
    ]
    return list(marks), places
