"""What a finding's page shows of its evidence: its figures, the section that draws them, and examples."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import cast

from auditor.alerts.lifecycle import experiment_of
from auditor.core.estimates import Estimate
from auditor.core.prose import percent
from auditor.core.results.document import ResultDocument
from auditor.core.results.findings import Finding
from auditor.core.rules.registry import RULES
from auditor.reports.layout import Bar, Bars, Curve, Heatmap, Section
from auditor.reports.sections import experiments
from auditor.reports.sections.cells import interval
from auditor.reports.sections.judges import grades
from auditor.reports.sections.panel import decision, worth
from auditor.reports.sections.topics import topics_of
from auditor.store.models import Project, Trace

# The keys of evidence that are shares, whichever rule gives them.
SHARES = {
    "false_accepts": "Bad work that passes",
    "false_rejects": "Good work that fails",
    "blind_share": "Bad work that passes however often it is checked",
    "majority_accuracy": "The vote's accuracy",
    "rate": "Repeats on which it contradicts itself",
    "not_converged": "Loops that do not converge",
    "really_bad": "Converged work that is really bad",
    "false_renew": "Wrong renewals",
    "false_kill": "Wrong kills",
    "failed": "Calls that failed",
    "unread": "Answers that gave no verdict",
}
# For each statistical rule, the titles of the sections that show what it measured.
SECTIONS: dict[str, tuple[str, ...]] = {
    "blind-spot": ("Checking again",),
    "candidate-worse": ("Trial of {cause}",),
    "checker-failing": (),
    "correlated-panel": ("Who errs with whom", "Coincident failures"),
    "equivocation": ("Self-contradiction",),
    "false-convergence": ("Repair or luck?",),
    "judge-drift": ("Drift",),
    "judge-uninformative": (decision.TITLE, grades.TITLE, worth.TITLE),
    "judge-unreliable": (),
    "miscalibrated-confidence": ("Calibration",),
    "outlier-evaluator": ("Scores", worth.TITLE),
    "panel-below-best-judge": ("The vote",),
    "position-bias": ("Position bias",),
    "repair-not-converging": ("How the loops end", "Convergence by attempt"),
    "self-preference": ("Self-preference",),
    "unbalanced-arms": ("Each arm by itself",),
    "verdicts-unread": ("Verdicts by judge",),
    "watchdog-unreliable": ("How often the watchdog is wrong",),
    "within-noise": ("Which is better?",),
}


def share_bars(finding: Finding) -> Bars | None:
    """From the finding itself, so a resolved one still shows what it rested on."""
    evidence = cast(Mapping[str, Estimate], finding["evidence"])
    bars = [
        Bar(label, share["value"], f"{percent(share['value'])} ({interval(share)}, n = {share['n']:,})")
        for key, label in SHARES.items()
        if (share := evidence.get(key)) and share["value"] is not None
    ]
    return Bars(bars, 1) if bars else None


def _sections_of_topic(finding: Finding, document: ResultDocument) -> Iterable[Section]:
    if name := experiment_of(finding):
        for experiment in document["experiments"].values():
            if experiment["point"] == finding["point"] and (experiment["name"] or finding["point"]) == name:
                yield from experiments.sections(experiment)
    elif point := document["points"].get(finding["point"]):
        for topic in topics_of(point):
            if topic.id == RULES[finding["rule"]].topic:
                yield from topic.sections(point)


def sections_behind(finding: Finding, document: ResultDocument) -> list[Section]:
    """As the point's tab draws them now, unfolded, and those with a picture first."""
    titles = {title.format(cause=finding["cause"]) for title in SECTIONS.get(finding["rule"], ())}
    found = [one for one in _sections_of_topic(finding, document) if one.title in titles] if titles else []
    found.sort(key=lambda one: not any(isinstance(part, Bars | Curve | Heatmap) for part in one.parts))
    return [replace(section, folded=False, half=False, question=False) for section in found]


def example_rows(project: Project, finding: Finding) -> tuple[list[Trace], list[str]]:
    """Its examples as the trace list has them, and the names of those that it does not have yet."""
    names = finding["evidence"].get("traces", [])
    found = Trace.objects.filter(project=project, name__in=names)
    # A trace has a row for each of its points.
    rows = {row.name: row for row in sorted(found, key=lambda row: row.point == finding["point"])}
    return [rows[name] for name in names if name in rows], [name for name in names if name not in rows]
