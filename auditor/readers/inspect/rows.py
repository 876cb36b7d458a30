"""A log's samples as events: the answer, a verdict from each grader, and perhaps a label."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from auditor.core.events import NO_MODEL
from auditor.readers.inspect.edits import editor, split_score
from auditor.readers.inspect.graders import (
    CODE_SCORERS,
    Call,
    call_of,
    calls_by_scorer,
    declared_graders,
    resolved,
    scorer_options,
    solver_calls,
    usage_of,
)
from auditor.readers.inspect.logs import Json, Log, as_object, as_text
from auditor.readers.inspect.retries import shared_id, shared_item, start_of
from auditor.readers.records import Caveat, Note, Rejected, Row, UnreadableError
from auditor.readers.text import shorten

_POINTS = {"C": 1, "P": 0.5, "I": 0, "N": 0}


@dataclass
class _Scorer:
    """What the whole log shows about one scorer, which a single sample may not."""

    name: str
    options: Json
    declared: list[str]
    called: dict[str, Call] = field(default_factory=dict)
    is_binary: bool = True
    replies_with_grades: bool = False

    @property
    def graders(self) -> list[str]:
        return self.declared if len(self.declared) > 1 else sorted(self.called) or self.declared

    def usual_call(self, grader: str) -> Call:
        return self.called.get(grader, Call(grader))


def log_identity(log: Log) -> str:
    return as_text(log.spec.get("eval_id")) or as_text(log.spec.get("task_id"))


def log_rows(log: Log, truth: str | None) -> Iterator[Row | Rejected | Note]:
    """A row's line is the number of its sample."""
    scorers = _survey(log)
    if truth is not None and truth not in scorers and not _people_gave(log, truth):
        known = shorten(", ".join(scorers), 300) or "none"
        raise UnreadableError(f"--truth {shorten(truth)} names no scorer of this log, which has: {known}")
    yield Note(_describe(scorers, truth))
    invalidated = 0
    for line, sample in enumerate(log.samples(), 1):
        if isinstance(sample, UnreadableError):
            yield Rejected(line, None, sample.message)
        elif sample.get("invalidation"):
            invalidated += 1
        elif item := shared_item(log, sample):
            for fields in _events(log, sample, scorers, truth, item, start_of(sample)):
                yield Row(line, fields | {"id": shared_id(fields)})
        else:
            # Each run and each epoch has an answer of its own, and the answer is what is judged.
            item = f"{log_identity(log)}/{sample.get('id')}/{sample.get('epoch', 1)}"
            for fields in _events(log, sample, scorers, truth, item, sample.get("started_at")):
                yield Row(line, fields)
    if invalidated:
        yield Caveat(f"samples that were invalidated are left out: {invalidated:,}")


def _survey(log: Log) -> dict[str, _Scorer]:
    options = scorer_options(log.spec)
    scorers: dict[str, _Scorer] = {}
    empty = True
    for sample in log.samples():
        empty = False
        if isinstance(sample, UnreadableError):
            continue
        calls = calls_by_scorer(sample)
        for name, given in as_object(sample.get("scores")).items():
            if (score := split_score(as_object(given)).scorers) is None:
                continue
            if name not in scorers:
                own = options.get(name, {})
                scorers[name] = _Scorer(name, own, declared_graders(name, own, log.spec))
            scorer, value = scorers[name], score.get("value")
            if isinstance(value, int | float) and value == value and value not in (0, 1):
                scorer.is_binary = False
            for call in calls.get(name, ()):
                scorer.called[call.requested] = call._replace(reply="", usage=None)
                scorer.replies_with_grades |= call.grade is not None
    if empty:
        raise UnreadableError("the Inspect log holds no samples; run the evaluation without --no-log-samples")
    return scorers


def _people_gave(log: Log, name: str) -> bool:
    samples = (sample for sample in log.samples() if not isinstance(sample, UnreadableError))
    return any(name in as_object(sample.get("scores")) for sample in samples)


def _describe(scorers: dict[str, _Scorer], truth: str | None) -> str:
    judges = [
        f"{name} ({', '.join(one or 'unknown model' for one in scorer.graders) or 'no model'})"
        for name, scorer in scorers.items()
        if name != truth
    ]
    said = (
        f"read as an Inspect log, with these scorers as judges: {shorten(', '.join(judges), 600) or 'none'}"
    )
    if truth is not None:
        return f"{said}. The labels come from {shorten(truth)}"
    flags = [f"--truth {shorten(name)}" for name, scorer in scorers.items() if not scorer.graders]
    return (
        f"{said}. To take one that calls no model as the labels, add {' or '.join(flags)}" if flags else said
    )


def _events(
    log: Log, sample: Json, scorers: dict[str, _Scorer], truth: str | None, item: str, started: Any
) -> Iterator[Json]:
    started = started or log.spec.get("created")
    common = {"item": item, "time": sample.get("completed_at") or started}
    answer = call_of(as_text(log.spec.get("model")), sample.get("output"), sample)
    attrs = {"input": sample.get("input"), "target": sample.get("target")}
    output = {"kind": "output", "component": "solver", "time": started, "text": answer.reply, "attrs": attrs}
    # One event has one model, so a second model's calls would get the wrong price.
    spent = usage_of([call for call in solver_calls(sample) if call.requested == answer.requested])
    yield common | output | answer.model_fields | spent
    calls = calls_by_scorer(sample)
    scores = {name: split_score(as_object(given)) for name, given in as_object(sample.get("scores")).items()}
    for name, (score, edit) in scores.items():
        if score is None:
            continue
        if name != truth:
            for verdict in _verdicts(scorers[name], score, calls.get(name, []), sample):
                yield common | {"kind": "verdict"} | verdict
        elif not edit and not _is_unscored(value := score.get("value")):
            yield common | {"kind": "label", "truth": _grade(value), "by": name}
    # People edit the grades that look wrong, so their labels are no sample of the judge's work.
    is_picked = truth not in scores
    for _, edit in scores.values():
        if edit and isinstance(value := edit.get("value"), str | int | float) and not _is_unscored(value):
            label = {"kind": "label", "truth": _grade(value), "sampling": "picked" if is_picked else None}
            yield common | label | editor(edit)


def _verdicts(scorer: _Scorer, score: Json, calls: list[Call], sample: Json) -> Iterator[Json]:
    graders = scorer.graders
    votes = as_object(as_object(score.get("metadata")).get("panel")).get("votes")
    # Votes are unnamed, so only the declared order says whose they are.
    has_votes = isinstance(votes, list) and len(votes) == len(scorer.declared)
    has_grades = scorer.replies_with_grades and not scorer.options.get("grade_pattern")
    if len(graders) < 2 or not (has_votes or has_grades):
        usual = scorer.usual_call(graders[0]) if len(graders) == 1 else Call("" if graders else NO_MODEL)
        # Another run may give the same scorer another grader, which is another judge.
        component = f"{scorer.name}/{graders[0]}" if len(graders) == 1 and graders[0] else scorer.name
        fields = {"component": component, "text": resolved(score.get("explanation"), sample)}
        yield (
            fields
            | (calls[-1] if len(calls) == 1 else usual).model_fields
            | _judgment(score.get("value"), scorer)
            | usage_of(calls)
        )
        return
    for place, grader in enumerate(graders):
        if grader in CODE_SCORERS and not has_votes:
            continue
        repeat = graders[:place].count(grader)
        own = [call for call in calls if call.requested == grader]
        call = own[repeat] if repeat < len(own) else scorer.usual_call(grader)
        component = f"{scorer.name}/{grader}" + (f" #{repeat + 1}" if repeat else "")
        # The replies of one model asked twice come in either order, so neither is quoted beside a vote.
        text = None if has_votes and graders.count(grader) > 1 else call.reply
        vote = votes[place] if has_votes and votes else call.grade
        spent = usage_of(own[repeat : None if repeat + 1 == graders.count(grader) else repeat + 1])
        yield {"component": component, "text": text} | call.model_fields | _judgment(vote, scorer) | spent


def _is_unscored(value: Any) -> bool:
    return value is None or value != value


def _grade(value: Any) -> Any:
    """Inspect counts no answer as an incorrect one."""
    return "I" if value == "N" else value


def _judgment(value: Any, scorer: _Scorer) -> Json:
    if _is_unscored(value):
        return {"error": "the scorer gave no grade"}
    if isinstance(value, list):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        points = {key: _POINTS.get(one) if isinstance(one, str) else one for key, one in value.items()}
        return {"scores": {key: int(one) if isinstance(one, bool) else one for key, one in points.items()}}
    return {"verdict": _grade(value)} if isinstance(value, str) or scorer.is_binary else {"score": value}
