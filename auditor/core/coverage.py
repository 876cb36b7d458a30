"""What was read at a point and what was not: its model calls, and what became of each verdict."""

from collections import Counter
from collections.abc import Mapping
from typing import get_args

from auditor.core.cautions import cautions
from auditor.core.columns.rows import Rows
from auditor.core.events import JUDGE, NO_MODEL, ROLES, Event, Output, Promotion, Tool, Verdict, Watchdog
from auditor.core.history import History
from auditor.core.prose import counted
from auditor.core.results.coverage import Coverage, StepCoverage, VerdictCount, VerdictCounts
from auditor.core.results.document import Point
from auditor.core.vocabulary import FAIL, PASS, Vocabulary, is_blank, is_missing

# Each verdict is counted as one of these. `other` is a class or a bare score.
VERDICT_COUNTS: tuple[VerdictCount, ...] = get_args(VerdictCount)
# The part of a step whose work no judge saw.
ASIDE = "aside"
# The rules whose silence would most readily be taken for a pass where no judge was found.
JUDGE_RULES = ("shared-model", "self-grading")

# The latest calls show how a point sends them.
_MOST_SEEN = 1000
_WHICH_STEP = "Which step, if any, checks the others' work?"
_ONLY_ADVISORY = "Which judge decides? Only advisory ones gave verdicts, so take `advisory` from that one."
_SET_ITS_ROLE = "Make it a judge on the Roles page, or with `role: judge` in the configuration."
_NAME_THE_STEPS = (
    "name each step (`functionId` in the Vercel AI SDK, else an agent's name or a span around the call)"
)
_JOIN_THE_CALLS = "run the calls of one task under one parent span"


def model_calls(event: Event) -> int:
    if event.calls is not None:
        return event.calls
    model = event.model or event.requested_model or event.model_key
    return int(bool(model and model.casefold() != NO_MODEL and event.role and not isinstance(event, Tool)))


def coverage_block(history: History) -> Coverage | None:
    events = history.work.where(lambda event: event.role and (event.calls or not isinstance(event, Tool)))
    steps = events.by(lambda event: event.component)
    if not steps and not history.advisory:
        return None
    components = {name: _step(steps[name], history.vocabulary) for name in sorted(steps)}
    totals = {name: sum(step.get(name, 0) for step in components.values()) for name in VERDICT_COUNTS}
    for name, own in sorted(history.advisory.by(lambda one: one.component).items()):
        components.setdefault(name, {**_step(*history.read_apart(own)), "advisory": True})
    block: Coverage = {
        "calls": sum(step["calls"] for step in components.values()),
        "steps": sum(step["calls"] > 0 for step in components.values()),
        "components": components,
    }
    _add_counts(block, totals)
    if found := cautions(history):
        block["cautions"] = found
    if block["calls"] and not _anything_decides(history):
        block["question"] = _ONLY_ADVISORY if history.advisory else _question(events, len(steps))
    return block


def _step(events: Rows[Event], vocabulary: Vocabulary) -> StepCoverage:
    roles = {event.role for event in events.forms if not (isinstance(event, Output) and event.aside)}
    step: StepCoverage = {
        "roles": [role for role in ROLES if role in roles] or [ASIDE],
        "calls": _calls(events),
    }
    if verdicts := events.of(Verdict):
        counts = verdicts.tally(lambda verdict: _counted_as(verdict, vocabulary))
        _add_counts(step, counts)
        step["read_as"] = _ranked(
            verdicts.tally(lambda one: None if is_missing(one) else one.reading or "stated")
        )
        step["unread_because"] = _ranked(verdicts.tally(lambda one: one.unread))
    return step


def _add_counts(named: VerdictCounts, counts: Mapping[VerdictCount, int]) -> None:
    named["verdicts"] = sum(counts.values())
    for name in VERDICT_COUNTS:
        named[name] = counts[name]


def _calls(events: Rows[Event]) -> int:
    return sum(calls * count for calls, count in events.tally(model_calls).items())


def _ranked(words: Counter[str | None]) -> dict[str, int]:
    return dict(
        sorted(((word, n) for word, n in words.items() if word), key=lambda pair: (-pair[1], pair[0]))
    )


def _counted_as(verdict: Verdict, vocabulary: Vocabulary) -> VerdictCount:
    answer = vocabulary.answer(verdict)
    if answer in (PASS, FAIL):
        return "passed" if answer == PASS else "failed"
    if not is_missing(verdict):
        return "other"
    return "unrecorded" if is_blank(verdict) else "unread" if verdict.unread else "errors"


def _anything_decides(history: History) -> bool:
    """A watchdog with no recorded action may be any step that happens to be called a supervisor."""
    return bool(history.of(Verdict) or history.of(Promotion)) or any(
        call.action or call.error for call in history.of(Watchdog).forms
    )


def _question(events: Rows[Event], steps: int) -> str:
    """What would let a judge be found."""
    calls = events.where(model_calls)
    if not any(call.id.startswith("otel-") for call in calls[-_MOST_SEEN:]):
        return f"{_WHICH_STEP} Send its answers as `verdict` events."
    apart = len(calls) > 1 and len(calls.names("trace")) == _calls(calls)
    # A step without a name goes by its model's, or by one that the framework gives to every call.
    unnamed = all(call.component in ("", call.model, call.requested_model) for call in calls.forms) or (
        steps == 1 and len({call.model for call in calls.forms} - {None}) > 1
    )
    if unnamed and apart:
        lack = "The calls have no step names and no common trace"
        return f"{_WHICH_STEP} {lack}: {_NAME_THE_STEPS}, and {_JOIN_THE_CALLS}."
    if unnamed:
        return f"{_WHICH_STEP} The calls have no step names: {_NAME_THE_STEPS}."
    if apart:
        return f"{_WHICH_STEP} {_SET_ITS_ROLE} Each call is a trace of its own, so also {_JOIN_THE_CALLS}."
    if steps == 1 and len(calls) > 1:
        return f"{_WHICH_STEP} All calls are one step's. If it both writes and checks, {_NAME_THE_STEPS}."
    return f"{_WHICH_STEP} {_SET_ITS_ROLE}"


def missing_judge(point: Point) -> str | None:
    """Why the rules on judges say nothing of a point in the result document, and what would settle it."""
    coverage, seats = point.get("coverage", {}), point.get("models", {}).get("seats", ())
    if "question" not in coverage or any(seat["role"] == JUDGE for seat in seats):
        return None
    question = coverage["question"].removesuffix(".")
    return f"no judge was found among {counted(coverage['calls'], 'model call')}. {question}"


def only_labels_warning(labels: int) -> str:
    return f"There is nothing to compare {counted(labels, 'label')} with: send the judges' verdicts too."


def no_event_warning(spans: int) -> str:
    return (
        f"{counted(spans, 'span')} gave no event, since none is a model call, a tool call or an evaluation. "
        "Check that the model client is instrumented, and that its spans are exported too."
    )
