"""What the panel is worth, and each of its judges."""

from collections.abc import Iterator
from typing import Literal

from auditor.core.behind import Kind
from auditor.core.estimates import value_of
from auditor.core.prose import counted
from auditor.core.results.panel import Correlation, JudgeFigures, Panel
from auditor.reports.layout import (
    Cell,
    Figure,
    Figures,
    Heatmap,
    Part,
    Row,
    Section,
    Table,
    Text,
    items_with,
)
from auditor.reports.sections.cells import decimals, estimate_cell, estimate_figure, model_cell, sentence
from auditor.reports.sections.judges import grades

_VOTES = "How many judges with unrelated errors would protect you as well as this panel does."
_PHI = "How strongly two judges' errors go together: 0 when unrelated, 1 when identical."
_TOGETHER = "How often the label of the whole is a pass exactly when every criterion passes."
_Rate = Literal["accuracy", "false_accepts", "false_rejects"]
_RATES: dict[_Rate, str] = {
    "accuracy": "Accuracy",
    "false_accepts": "False accepts",
    "false_rejects": "False rejects",
}
_ERRORS: dict[_Rate, Kind] = {
    "accuracy": "wrong",
    "false_accepts": "false-accepts",
    "false_rejects": "false-rejects",
}
# A longer table would push the advice out of sight.
MOST_JUDGES_UNFOLDED = 20
MOST_CRITERIA = 40


def headline(panel: Panel) -> list[Figure]:
    if graded := grades.headline(panel):
        return graded
    if "criteria" in panel and panel["effective_votes"]["value"] is None:
        if (whole := panel["all_criteria"]["accuracy"])["value"] is not None:
            return [estimate_figure("Accuracy of all criteria together", whole, help=_TOGETHER)]
        if "tolerance" not in panel:
            return []
    if len(panel["judges"]) < 2:
        help = "The share of labelled items on which this point's only judge was right."
        return [
            estimate_figure("Judge's accuracy", judge["accuracy"], help=help)
            for judge in panel["judges"].values()
            if judge["accuracy"]["value"] is not None
        ]
    label = f"Effective votes of {panel['measured_judges'] or len(panel['judges'])}"
    return [estimate_figure(label, panel["effective_votes"], decimals(2), _VOTES)]


def heatmap(title: str, matrix: Correlation, truth: str | None = None) -> Heatmap:
    return Heatmap(title, matrix["judges"], matrix["phi"], matrix["joint_errors"], truth)


def _lead(panel: Panel) -> str:
    votes, judges = panel["effective_votes"], counted(len(panel["judges"]), "judge")
    if len(panel["judges"]) < 2:
        return "One judge decides alone here, so nothing outvotes its errors."
    if "criteria" in panel and "tolerance" not in panel:
        return sentence(votes["reason"])
    if votes["value"] is None:
        return f"We cannot tell yet what your {judges} are worth. {sentence(votes['reason'])}"
    if value_of(panel["mean_phi"]) <= 0:
        return f"No shared errors detected among your {panel['measured_judges']} judges."
    return f"Your {panel['measured_judges']} judges are worth {votes['value']:.1f} independent votes."


def worth(panel: Panel) -> Section:
    parts: list[Part] = []
    method = ""
    if panel["effective_votes"]["value"] is not None:
        items = Figure("Labelled items", f"{panel['labelled']:,}", f"of {panel['items']:,} judged")
        phi = estimate_figure("Mean error correlation φ", panel["mean_phi"], decimals(2), _PHI)
        parts.append(Figures([*headline(panel), phi, items]))
        method = (
            "For k judges whose errors have mean correlation φ, effective votes are k / (1 + (k − 1) φ). "
            "Intervals are 95%, from 1,000 resamples of the labelled items."
        )
        if panel["eigenvalue_votes"] is not None:
            method += (
                f" As a check, k over the matrix's largest eigenvalue is {panel['eigenvalue_votes']:.2f}."
            )
    if matrix := panel.get("correlation"):
        parts.append(heatmap("Error correlation between judges", matrix))
    if panel["labels_needed"]["more"]:
        parts.append(Text(panel["labels_needed"]["reason"], "note"))
    parts += [Text(note, "note") for note in panel["notes"]]
    return Section("What the panel is worth", _lead(panel), parts, method)


def criteria(panel: Panel) -> Iterator[Section]:
    if "criteria" not in panel:
        return
    every = [(name, judge, one) for name, own in panel["criteria"].items() for judge, one in own.items()]
    shown = [*every[:MOST_CRITERIA], ("All criteria pass", "", panel["all_criteria"])]
    rows: list[Row] = [
        [
            name or "The whole",
            judge,
            f"{one['verdicts']:,}",
            f"{one['passed']:,}",
            estimate_cell(one["accuracy"]),
        ]
        for name, judge, one in shown
    ]
    more = f" The first {MOST_CRITERIA} of {len(every):,} rows are listed." * (len(every) > MOST_CRITERIA)
    yield Section(
        "Criteria",
        f"Each criterion is measured against its own labels.{more}",
        [Table(("Criterion", "Judge", "Verdicts", "Passed", "Accuracy"), rows, 2)],
        "A label without a criterion is compared with whether all criteria pass.",
    )


def _rate_cell(name: str, judge: JudgeFigures, key: _Rate) -> Cell:
    if key not in judge:
        return Cell("—")
    return estimate_cell(judge[key], query=items_with(_ERRORS[key], name))


def judges(panel: Panel) -> Section:
    every = panel["judges"]
    rates = [
        key for key in _RATES if any(key in one and one[key]["value"] is not None for one in every.values())
    ]
    measured = panel["effective_votes"]["value"] is not None
    rows: list[Row] = [
        [
            Cell(name, "not measurable" if measured and not judge["measurable"] else ""),
            model_cell(judge["model"], judge["family"]),
            *(_rate_cell(name, judge, key) for key in rates),
            Cell(f"{judge['verdicts']:,}", query=items_with("answered", name)),
            f"{judge['missing']:,}",
        ]
        for name, judge in sorted(every.items(), key=lambda pair: -(pair[1]["accuracy"]["value"] or 0))
    ]
    folded = len(every) > MOST_JUDGES_UNFOLDED
    return Section(
        "Judges",
        f"{counted(len(every), 'judge')}{', the most accurate first' if rates else ''}." if folded else "",
        [Table(("Judge", "Model", *(_RATES[key] for key in rates), "Verdicts", "Missing"), rows, 2)],
        "False accepts are the share of bad items that a judge passed, and false rejects the share of good "
        "ones that it failed. A missing answer is neither."
        if len(rates) > 1
        else "",
        folded=folded,
    )
