"""What each judge adds, and what they are worth together."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal

from auditor.core.advice.voting import shown_by
from auditor.core.behind import Kind
from auditor.core.estimates import value_of
from auditor.core.prose import counted, listed
from auditor.core.results.panel import Correlation, JudgeFigures, Panel
from auditor.core.rules.judge_uninformative import INFORMEDNESS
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

TITLE = "What is each judge adding?"
_VOTES = "How many judges with unrelated errors would protect you as well as this panel does."
_PHI = "How strongly two judges' errors go together: 0 when unrelated, 1 when identical."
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
_RATES_MEAN = (
    "False accepts are the share of bad items that a judge passed, and false rejects the share of good ones "
    "that it failed. A missing answer is neither. Caught alone are the labelled bad items that no other judge "
    "failed."
)
# A longer table would push the advice out of sight.
MOST_JUDGES_UNFOLDED = 20
MOST_CRITERIA = 40


def effective_votes(panel: Panel) -> Figure:
    label = f"Effective votes of {panel['measured_judges'] or len(panel['judges'])}"
    return estimate_figure(label, panel["effective_votes"], decimals(2), _VOTES)


def heatmap(title: str, matrix: Correlation, truth: str | None = None) -> Heatmap:
    return Heatmap(title, matrix["judges"], matrix["phi"], matrix["joint_errors"], truth)


def no_votes(panel: Panel) -> str | None:
    """Why effective votes would flatter: they count unrelated errors, whatever each answer is worth."""
    if shown_by(panel) == "doubt":
        return "Your judges may check different things. Then each one is needed, and none is a vote."
    figures = panel["decision"]["informedness"] if "decision" in panel else {}
    if idle := [name for name, one in figures.items() if one.get("at_most", 1) < INFORMEDNESS]:
        return f"By the labels, the verdicts of {listed(idle)} say little of whether the work is good."
    return None


def _lead(panel: Panel) -> str:
    votes, judges = panel["effective_votes"], counted(len(panel["judges"]), "judge")
    if "criteria" in panel and "tolerance" not in panel:
        return sentence(votes["reason"])
    if votes["value"] is None:
        return f"We cannot tell yet what your {judges} are worth. {sentence(votes['reason'])}"
    if caveat := no_votes(panel):
        return caveat
    if value_of(panel["mean_phi"]) <= 0:
        return f"No shared errors detected among your {panel['measured_judges']} judges."
    return f"Your {panel['measured_judges']} judges are worth {votes['value']:.1f} independent votes."


def worth(panel: Panel) -> Section:
    parts: list[Part] = []
    methods = [_RATES_MEAN] * (len(_rates(panel)) > 1)
    if panel["effective_votes"]["value"] is not None:
        items = Figure("Labelled items", f"{panel['labelled']:,}", f"of {panel['items']:,} judged")
        phi = estimate_figure("Mean error correlation φ", panel["mean_phi"], decimals(2), _PHI)
        parts.append(Figures([effective_votes(panel), phi, items]))
        methods.append(
            "For k judges whose errors have mean correlation φ, effective votes are k / (1 + (k − 1) φ). "
            "Intervals are 95%, from 1,000 resamples of the labelled items."
        )
        if (check := panel["eigenvalue_votes"]) is not None:
            methods.append(f"As a check, k over the matrix's largest eigenvalue is {check:.2f}.")
    if len(panel["judges"]) <= MOST_JUDGES_UNFOLDED:
        parts.append(_judges(panel))
    notes = [panel["labels_needed"]["reason"]] * (panel["labels_needed"]["more"] > 0) + panel["notes"]
    if notes:
        parts.append(Text(" ".join(notes), "note"))
    return Section(TITLE, _lead(panel), parts, " ".join(methods))


def many_judges(panel: Panel) -> Iterator[Section]:
    if (count := len(panel["judges"])) > MOST_JUDGES_UNFOLDED:
        order = ", the most accurate first" if _rates(panel) else ""
        yield Section("Judges", f"{counted(count, 'judge')}{order}.", [_judges(panel)], folded=True)


def lone_judge(panel: Panel) -> Section:
    [(name, judge)] = panel["judges"].items()
    lead = f"{name or 'The judge'} gave {counted(judge['verdicts'], 'verdict')}"
    lead += f", and no usable answer {counted(judge['missing'], 'time')}." if judge["missing"] else "."
    return Section("The judge", lead, [_judges(panel)], folded=True)


def shared_errors(panel: Panel) -> Iterator[Section]:
    if not (matrix := panel.get("correlation")):
        return
    names = matrix["judges"]
    pairs = [
        (phi, one, other)
        for (row, one), (column, other) in combinations(enumerate(names), 2)
        if (phi := matrix["phi"][row][column]) is not None
    ]
    lead = ""
    if pairs:
        _, one, other = max(pairs)
        lead = f"{one} and {other} err most alike."
    yield Section("Who errs with whom", lead, [heatmap("Error correlation between judges", matrix)])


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


def _rates(panel: Panel) -> list[_Rate]:
    every = panel["judges"].values()
    return [key for key in _RATES if any(key in one and one[key]["value"] is not None for one in every)]


def _judges(panel: Panel) -> Table:
    every, rates = panel["judges"], _rates(panel)
    measured = panel["effective_votes"]["value"] is not None
    catches = any("caught_alone" in judge for judge in every.values())
    rows: list[Row] = [
        [
            Cell(name, "not measurable" if measured and not judge["measurable"] else ""),
            model_cell(judge["model"], judge["family"]),
            *(_rate_cell(name, judge, key) for key in rates),
            *[f"{judge.get('caught_alone', 0):,}"] * catches,
            Cell(f"{judge['verdicts']:,}", query=items_with("answered", name)),
            f"{judge['missing']:,}",
        ]
        for name, judge in sorted(every.items(), key=lambda pair: -(pair[1]["accuracy"]["value"] or 0))
    ]
    measures = (*(_RATES[key] for key in rates), *["Caught alone"] * catches)
    return Table(("Judge", "Model", *measures, "Verdicts", "Missing"), rows, 2)
