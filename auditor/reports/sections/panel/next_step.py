"""What to change where there is no choice between judges to advise on, as with a lone judge."""

from auditor.core.prose import listed
from auditor.core.results.panel import Panel
from auditor.reports.layout import Section, Text
from auditor.reports.sections.judges import grades
from auditor.reports.sections.panel import decision

TITLE = "What should I change?"
_TRIAL = (
    "Run a changed judge as an advisory one first. It decides nothing, and is compared with the live decision "
    "on your labels."
)


def next_step(panel: Panel) -> Section:
    lead = _lead(panel)
    return Section(TITLE, lead, [] if "trials" in panel else [Text(_TRIAL, "note")])


def _lead(panel: Panel) -> str:
    if better := [name for name, trial in panel.get("trials", {}).items() if trial["result"] == "better"]:
        return f"Read where {listed(better)} disagreed with the live decision, and then consider switching."
    if (rates := decision.of(panel)) is None:
        judges = panel["judges"].values()
        figures = [
            one["rank_correlation"]
            if grades.only_grades(panel) and "rank_correlation" in one
            else one["accuracy"]
            for one in judges
        ]
        if any(one["value"] is not None for one in figures):
            return (
                "Read the items on which a judge and the label differ, and say in the rubric what it missed."
            )
        return "Label some items first, since only labels show what a judge gets wrong."
    bad, good = rates["false_accepts"]["value"], rates["false_rejects"]["value"]
    if bad is None or good is None:
        return f"Label more before you change anything on these figures. {rates['labels_needed']['reason']}"
    if not bad and not good:
        return "The labels show no error to mend."
    if bad >= good:
        return "Start with the bad work that passed: read it, and name its defects in the rubric or check them in code."
    return (
        "Start with the good work that failed: read it, and see whether the rubric asks for more than you do."
    )
