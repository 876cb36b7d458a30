"""Whether a decision can be trusted, in the terms that fit its judges: pass and fail, grades or classes."""

from dataclasses import replace

from auditor.core.estimates import Estimate
from auditor.core.prose import percent
from auditor.core.results.panel import Panel
from auditor.reports.layout import Figure, Figures, Part, Section, Text
from auditor.reports.sections.cells import estimate_figure, sentence
from auditor.reports.sections.judges import grades
from auditor.reports.sections.panel import decision

_TOGETHER = "How often the label of the whole is a pass exactly when every criterion passes."


def headline(panel: Panel) -> list[Figure]:
    if figures := decision.headline(panel) or grades.headline(panel):
        return figures
    label, accuracy, help = _accuracy(panel)
    return [] if accuracy["value"] is None else [estimate_figure(label, accuracy, help=help)]


def _accuracy(panel: Panel) -> tuple[str, Estimate, str]:
    if "criteria" in panel and panel["all_criteria"]["accuracy"]["value"] is not None:
        return "Accuracy of all criteria together", panel["all_criteria"]["accuracy"], _TOGETHER
    if len(panel["judges"]) == 1:
        [judge] = panel["judges"].values()
        return "Judge's accuracy", judge["accuracy"], "The share of labelled items on which it was right."
    help = "The share of labelled items on which the judges' most frequent answer was right."
    return "The vote's accuracy", panel["majority_accuracy"], help


def _has_verdicts(panel: Panel) -> bool:
    return any(judge["verdicts"] for judge in panel["judges"].values())


def only_scores(panel: Panel) -> bool:
    return "scores" in panel and not _has_verdicts(panel)


def answer(panel: Panel) -> Section:
    section = next(decision.sections(panel), None) or _without_passes(panel)
    if len(panel["judges"]) > 1:
        return section
    return replace(section, parts=[*section.parts, *(Text(note, "note") for note in panel["notes"])])


def _without_passes(panel: Panel) -> Section:
    if grades.only_grades(panel):
        return next(grades.grades(panel))
    if only_scores(panel):
        how = "Label some items, or set the point's `threshold` to read the scores as passes and fails."
        return Section("", "We cannot tell yet whether the scores follow the truth.", [Text(how, "note")])
    if not _has_verdicts(panel):
        return Section("", f"We cannot tell. {panel['labels_needed']['reason']}")
    _, accuracy, _ = _accuracy(panel)
    is_alone = len(panel["judges"]) == 1
    parts: list[Part] = [Text(panel["labels_needed"]["reason"], "note")] * (
        is_alone and panel["labels_needed"]["more"] > 0
    )
    if accuracy["value"] is None:
        return Section("", f"We cannot tell yet how often it is right. {sentence(accuracy['reason'])}", parts)
    who = "Your judge is" if is_alone else "Together, your judges are"
    lead = f"{who} right on {percent(accuracy['value'])} of items."
    return Section("", lead, [Figures(headline(panel)), *parts])
