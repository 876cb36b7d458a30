"""The Panel tab, as three questions. Their answers come first, and then the detail, folded."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from auditor.core.results.panel import Panel
from auditor.reports.layout import Figure, Section
from auditor.reports.sections.judges import grades
from auditor.reports.sections.judges import sections as judge_sections
from auditor.reports.sections.panel import (
    agreement,
    annotators,
    decision,
    drift,
    errors,
    next_step,
    over_time,
    trials,
    trust,
    vote,
    worth,
)


def is_alone(panel: Panel) -> bool:
    return len(panel["judges"]) < 2


def headline(panel: Panel) -> list[Figure]:
    figures = trust.headline(panel)
    if is_alone(panel) or trust.only_scores(panel) or worth.no_votes(panel):
        return figures
    if panel["effective_votes"]["value"] is None and (figures or "criteria" in panel):
        return figures
    return [*figures, worth.effective_votes(panel)]


def sections(panel: Panel) -> list[Section]:
    found = [
        *_question(decision.TITLE, _trust(panel)),
        *([] if is_alone(panel) else _question(worth.TITLE, _each_judge(panel))),
        *_question(next_step.TITLE, _change(panel)),
    ]
    return sorted(found, key=lambda section: section.folded)


def _question(title: str, found: Iterable[Section]) -> list[Section]:
    answer, *rest = found
    return [replace(answer, title=title, question=True, folded=False), *rest]


def _trust(panel: Panel) -> Iterator[Section]:
    answer = trust.answer(panel)
    yield answer
    yield from worth.criteria(panel)
    if answer.title != grades.TITLE:
        yield from grades.grades(panel)
    yield from grades.position(panel)
    yield from drift.drift(panel)
    yield from annotators.annotators(panel)
    if is_alone(panel):
        yield worth.lone_judge(panel)
        yield from over_time.over_time(panel)
        yield from agreement.second_opinion(panel, folded=True)
        yield from judge_sections(panel)


def _each_judge(panel: Panel) -> Iterator[Section]:
    if trust.only_scores(panel) and (compared := list(judge_sections(panel))):
        # Nobody voted, so the scores are the answer.
        yield from reversed(compared)
        return
    yield worth.worth(panel)
    yield from worth.many_judges(panel)
    pictures = [*worth.shared_errors(panel), *vote.vote(panel)]
    side_by_side = sum(not section.folded for section in pictures) == 2
    yield from (replace(section, half=side_by_side) for section in pictures)
    yield from (replace(section, half=False, folded=True) for section in vote.by_size(panel))
    # Until labels say more, agreement is all that there is to show.
    measured = panel["effective_votes"]["value"] is not None or "voting" in panel
    yield from agreement.second_opinion(panel, folded=measured)
    yield from agreement.agreement(panel, folded=measured)
    yield from agreement.tolerance(panel, folded=True)
    yield from over_time.over_time(panel)
    yield from errors.by_class(panel)
    yield from errors.same_wrong_answer(panel)
    yield from errors.coincident(panel)
    yield from vote.breaches(panel)
    yield from judge_sections(panel)


def _change(panel: Panel) -> Iterator[Section]:
    advice = [] if is_alone(panel) else list(vote.advice(panel))
    yield from advice or [next_step.next_step(panel)]
    yield from trials.trials(panel)
