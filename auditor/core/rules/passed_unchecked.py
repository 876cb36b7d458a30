from collections import defaultdict
from collections.abc import Hashable, Sequence

from auditor.core.analysis import Analysis
from auditor.core.answers import NOT_UNDERSTOOD
from auditor.core.columns.rows import Rows
from auditor.core.events import End, Event, Output, Repair, Verdict
from auditor.core.prose import counted, listed
from auditor.core.rules.base import MEDIUM, CannotTell, Outcomes, Rule, Thresholds
from auditor.core.rules.incidents import incident_hit
from auditor.core.vocabulary import FAIL, PASS, STRAY, Vocabulary, is_blank, is_missing


def _successes(analysis: Analysis) -> Rows[End]:
    return analysis.history.of(End).last_of_each("trace").where(lambda end: end.outcome == "success")


def _unrecorded_judges(analysis: Analysis) -> set[str]:
    calls = analysis.history.of(Verdict).forms
    return {call.component for call in calls} - {call.component for call in calls if not is_blank(call)}


def _may_have_answered(verdict: Verdict, unrecorded: set[str]) -> bool:
    """An answer that we cannot read may be plain to the application. A refusal is no answer to either."""
    return (
        verdict.component in unrecorded
        or verdict.unread in (NOT_UNDERSTOOD, STRAY)
        or not is_missing(verdict)
    )


def _was_passed(events: Sequence[Event], vocabulary: Vocabulary, unrecorded: set[str]) -> bool | None:
    """None when its verdicts are unrecorded or unread, or grades or scores that nothing turns into pass and fail.

    One passing item is enough, as when the best of several drafts is kept, unless another was
    repaired and never checked again. One passing judge is enough, since a panel may outvote the rest,
    but each criterion needs its own.
    """
    items = defaultdict(list)
    for event in events:
        if isinstance(event, Output | Repair | Verdict):
            items[event.item].append(event)
    answers: set[str | None] = set()
    for own in items.values():
        last = max(event.attempt or 0 for event in own)
        final = [event for event in own if (event.attempt or 0) == last]
        calls = (one for one in final if isinstance(one, Verdict))
        votes = {(one.component, one.criterion): one for one in calls if _may_have_answered(one, unrecorded)}
        if not votes and any(isinstance(event, Repair) for event in final):
            return False
        criteria: dict[str | None, set[str | None]] = defaultdict(set)
        for vote in votes.values():
            criteria[vote.criterion].add(vocabulary.answer(vote))
        unmet = [said for said in criteria.values() if PASS not in said]
        answers.update({FAIL} if {FAIL} in unmet else set().union(*(unmet or criteria.values())))
    if PASS in answers:
        return True
    return None if answers - {FAIL} else False


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    history, successes = analysis.history, _successes(analysis)
    unrecorded = _unrecorded_judges(analysis)
    passed, failed = set(), []

    def part_in_passing(event: Event) -> Hashable:
        if isinstance(event, Verdict):
            answer = history.vocabulary.answer(event)
            return event.component, event.criterion, answer, _may_have_answered(event, unrecorded)
        return event.kind, isinstance(event, End) and event.outcome

    for alike in history.alike_in(part_in_passing) if successes else ():
        ends = [event for event in alike.events if isinstance(event, End)][-1:]
        if ends and ends[0].outcome == "success":
            passed.add(was := _was_passed(alike.events, history.vocabulary, unrecorded))
            failed += [(alike, ends)] * (was is False)
    if unchecked := history.traces.counterparts(failed):
        yield incident_hit(
            "",
            unchecked,
            f"{len(unchecked):,} of {counted(len(successes), 'trace')} that ended in success had no passing "
            "verdict on the last attempt.",
            "Check again after the last repair, and end a run as a failure when its judge fails it or errs.",
            components=sorted(analysis.judges),
        )
    elif None in passed and unrecorded:
        yield CannotTell(f"no call of {listed(sorted(unrecorded))} records an answer or an error")
    elif None in passed and any(one.unread == NOT_UNDERSTOOD for one in history.of(Verdict).forms):
        yield CannotTell("some answers cannot be read; say how on the Roles page, or declare `answer`")
    elif None in passed:
        yield CannotTell("some verdicts say neither pass nor fail; set the point's `pass` or `threshold`")


RULE = Rule(
    id="passed-unchecked",
    title="Work passed without a check",
    severity=MEDIUM,
    fires_when="At a point with judges, a trace ended in `success` without a passing verdict on its last attempt.",
    why="What shipped is not what the judge approved, yet it counts as checked.",
    example="A loop makes its last repair, runs out of attempts and reports success.",
    remedy="Let only a passing verdict on the final attempt end a run in success.",
    incident=True,
    applies=lambda analysis: analysis.judges and _successes(analysis),
    check=check,
)
