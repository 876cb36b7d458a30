"""Each output of an experiment, with whether it succeeded and how it scored."""

from collections import Counter, defaultdict
from statistics import multimode
from typing import NamedTuple

from auditor.core.config import MAJORITY
from auditor.core.events import End, Event, Label, Output, Verdict
from auditor.core.history import History
from auditor.core.labels import PICKED, UNNAMED, annotator, is_withdrawn, sampling_of
from auditor.core.vocabulary import FAIL, PASS, is_missing

_ENDINGS = {"success": True, "failure": False, "exhausted": False}
# A larger number stands for something else, and sums of such would overflow.
_LARGEST_SCORE = 1e15


class Run(NamedTuple):
    output: Output
    # None when nothing says.
    won: bool | None
    # By judge and criterion.
    scores: dict[str, float]

    @property
    def case(self) -> str:
        return self.output.case or self.output.item


# An arm's runs, by case.
Arm = dict[str, list[Run]]


def find_runs(history: History) -> list[Run]:
    outputs = list(history.of(Output).where(lambda output: output.arm))
    if not outputs:
        return []
    per_item, per_trace = Counter(one.item for one in outputs), Counter(one.trace for one in outputs)
    # Arms often share an item's name, so a judgement goes to the latest output in its own trace.
    alone = {output.item: output for output in outputs if per_item[output.item] == 1}
    latest = {(output.trace, output.item): output for output in reversed(outputs)}
    judgements: dict[str, list[Event]] = defaultdict(list)
    for event in history.events.with_name("item", per_item):
        if isinstance(event, Output) and event.arm:
            latest[event.trace, event.item] = event
        elif isinstance(event, Verdict | Label):
            output = latest.get((event.trace, event.item)) or alone.get(event.item)
            if output and event.attempt in (None, output.attempt):
                judgements[output.id].append(event)
    endings = {
        end.trace: _ENDINGS.get(end.outcome or "")
        for end in history.of(End).with_name("trace", per_trace)
        if per_trace[end.trace] == 1
    }
    scores = {one.id: _scores(judgements[one.id]) for one in outputs}
    # Beside scores, an `end` says only that the run finished.
    scored = {one.experiment for one in outputs if scores[one.id]}
    return [
        Run(
            one,
            _won(history, judgements[one.id], None if one.experiment in scored else endings.get(one.trace)),
            {name: score for name, score in scores[one.id].items() if abs(score) < _LARGEST_SCORE},
        )
        for one in outputs
    ]


def _scores(judgements: list[Event]) -> dict[str, float]:
    scores = {}
    for event in judgements:
        if isinstance(event, Verdict) and event.error is None:
            own = (event.scores or {}) if event.score is None else {event.criterion or "": event.score}
            for criterion, score in own.items():
                scores[f"{event.component} ({criterion})" if criterion else event.component] = score
    return scores


def _truth(history: History, judgements: list[Event]) -> str | None:
    """Arms share their items, so a run has only the labels that were given to its own output."""
    latest: dict[str, str | None] = {}
    for event in judgements:
        if (
            isinstance(event, Label | Verdict)
            and sampling_of(event) != PICKED
            and not history.question(event)
        ):
            by = annotator(event)
            if is_withdrawn(event) and by == UNNAMED:
                latest.clear()
            elif is_withdrawn(event):
                latest.pop(by if by in latest else UNNAMED, None)
            elif event.truth:
                latest.pop(by, None)
                latest[by] = history.read_label(event)
    if history.declared.labels != MAJORITY:
        return next(reversed(latest.values()), None)
    commonest = multimode(filter(None, latest.values()))
    return commonest[0] if len(commonest) == 1 else None


def _won(history: History, judgements: list[Event], ending: bool | None) -> bool | None:
    """By its label; else by whether every judge passed it; else by how its trace ended, unless a judge failed."""
    answers = {
        (event.component, event.criterion): answer
        for event in judgements
        if isinstance(event, Verdict) and (answer := history.vocabulary.answer(event)) in (PASS, FAIL)
    }
    if (truth := _truth(history, judgements)) in (PASS, FAIL):
        return truth == PASS
    if answers:
        return FAIL not in answers.values()
    return None if any(isinstance(one, Verdict) and is_missing(one) for one in judgements) else ending
