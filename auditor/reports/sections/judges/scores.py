"""The mean of the scores beside their geometric median."""

from collections.abc import Iterator

from auditor.core.judges.flags import OUTLIER, is_outlier
from auditor.core.prose import counted, listed, percent
from auditor.core.results.judges import Scores
from auditor.reports.layout import Cell, Figure, Figures, Row, Section, Table
from auditor.reports.sections.cells import decimals, estimate_figure, sentence


def scores(scores: Scores) -> Iterator[Section]:
    evaluators, flips = scores["evaluators"], scores["winner_flips"]
    if not evaluators:
        return
    names = sorted(evaluators, key=lambda name: -evaluators[name]["distance"])
    if apart := [name for name in names if is_outlier(evaluators[name], len(names), **OUTLIER)]:
        lead = f"The scores of {listed(apart)} differ from the others'."
    elif any(evaluator["p"] is not None for evaluator in evaluators.values()):
        lead = "No evaluator stands apart."
    else:
        lead = (
            f"Cannot tell yet whether an evaluator stands apart. {sentence(evaluators[names[0]]['reason'])}"
        )
    figures = [Figure("Tasks", f"{scores['tasks']:,}", f"scored by {counted(len(names), 'evaluator')}")]
    if flips["value"] is not None:
        lead += f" The mean and the geometric median pick different winners in {percent(flips['value'])} of tasks."
        figures.insert(0, estimate_figure("Winner flips", flips))
    rows: list[Row] = [
        [
            Cell(name, "differs" if name in apart else ""),
            decimals(2)(one["distance"]),
            "—" if one["p"] is None else f"{one['farthest']:,} of {counted(one['untied_tasks'], 'task')}",
        ]
        for name in names
        for one in [evaluators[name]]
    ]
    yield Section(
        "Scores",
        lead,
        [Figures(figures), Table(("Evaluator", "Mean distance from the median", "Farthest on"), rows, 1)],
        "The geometric median is the point nearest to all the evaluators' scores, which must share a scale. An "
        "evaluator differs when it is farthest more often than chance allows, and twice as far as its peers.",
        folded=True,
    )
