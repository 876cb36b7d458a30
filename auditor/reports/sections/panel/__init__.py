"""The Panel tab, as three questions. Each has its answer first, and what supports it folded beneath."""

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
    if is_alone(panel) or (panel["effective_votes"]["value"] is None and (figures or "criteria" in panel)):
        return figures
    return [*figures, worth.effective_votes(panel)]


def sections(panel: Panel) -> Iterator[Section]:
    yield from _question(decision.TITLE, _trust(panel))
    if not is_alone(panel):
        yield from _question(worth.TITLE, _each_judge(panel))
    yield from _question(next_step.TITLE, _change(panel))


def _question(title: str, found: Iterable[Section]) -> Iterator[Section]:
    answer, *rest = found
    yield replace(answer, title=title, question=True, folded=False)
    yield from sorted(rest, key=lambda section: section.folded)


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
    voted = any(judge["verdicts"] for judge in panel["judges"].values())
    yield from (replace(section, folded=voted) for section in judge_sections(panel))


def _change(panel: Panel) -> Iterator[Section]:
    advice = [] if is_alone(panel) else list(vote.advice(panel))
    yield from advice or [next_step.next_step(panel)]
    yield from trials.trials(panel)
