"""The Panel tab: the answer and its pictures, then the judges and the advice, then the rest, folded."""

from collections.abc import Iterator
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
    over_time,
    trials,
    vote,
    worth,
)


def headline(panel: Panel) -> list[Figure]:
    figures = decision.headline(panel)
    if figures and panel["effective_votes"]["value"] is None:
        return figures
    return figures + worth.headline(panel)


def sections(panel: Panel) -> Iterator[Section]:
    # Until labels say more, agreement and structure are all that there is to show.
    measured = panel["effective_votes"]["value"] is not None or "voting" in panel
    unlabelled = [
        *agreement.second_opinion(panel, folded=measured),
        *agreement.agreement(panel, folded=measured),
        *agreement.tolerance(panel, folded=measured),
    ]
    found = [
        *decision.sections(panel),
        worth.worth(panel),
        *worth.criteria(panel),
        *trials.trials(panel),
        *vote.vote(panel),
        *vote.by_size(panel),
        *unlabelled,
        worth.judges(panel),
        *vote.advice(panel),
        *grades.grades(panel),
        *grades.position(panel),
        *drift.drift(panel),
        *over_time.over_time(panel),
        *annotators.annotators(panel),
        *errors.by_class(panel),
        *errors.same_wrong_answer(panel),
        *errors.coincident(panel),
        *vote.breaches(panel),
    ]
    further = list(judge_sections(panel))
    if grades.only_grades(panel):
        found.sort(key=lambda section: section.title != grades.TITLE)
    if "scores" in panel and not any(judge["verdicts"] for judge in panel["judges"].values()):
        # Nobody voted, so the scores are the answer.
        yield from grades.grades(panel)
        yield from (replace(section, folded=False) for section in reversed(further))
        yield Section("Votes", "Set the point's threshold to count these scores as votes too.")
        return
    yield from sorted(found + further, key=lambda section: section.folded)
