from collections.abc import Iterator

from auditor.core.estimates import Block
from auditor.core.prose import counted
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
    traces_with,
)
from auditor.reports.sections.cells import decimals, estimate_cell, estimate_figure, model_cell, sentence

_VOTES = "How many judges with unrelated errors would protect you as well as this panel does."
_PHI = "How strongly two judges' errors go together: 0 when unrelated, 1 when identical."


def headline(panel: Block) -> list[Figure]:
    if len(panel["judges"]) < 2:
        return []
    label = f"Effective votes of {panel['measured_judges'] or len(panel['judges'])}"
    return [estimate_figure(label, panel["effective_votes"], decimals(2), _VOTES)]


def _lead(panel: Block) -> str:
    votes, judges = panel["effective_votes"], counted(len(panel["judges"]), "judge")
    if len(panel["judges"]) < 2:
        return "One judge decides alone here, so nothing outvotes its errors."
    if votes["value"] is None:
        return f"We cannot tell yet what your {judges} are worth. {sentence(votes['reason'])}"
    if panel["mean_phi"]["value"] <= 0:
        return f"No shared errors detected among your {panel['measured_judges']} judges."
    return f"Your {panel['measured_judges']} judges are worth {votes['value']:.1f} independent votes."


def sections(panel: Block) -> Iterator[Section]:
    parts: list[Part] = []
    if panel["effective_votes"]["value"] is not None:
        items = Figure("Labelled items", f"{panel['labelled']:,}", f"of {panel['items']:,} judged")
        phi = estimate_figure("Mean error correlation φ", panel["mean_phi"], decimals(2), _PHI)
        parts.append(Figures([*headline(panel), phi, items]))
    if matrix := panel.get("correlation"):
        parts.append(
            Heatmap(
                "Error correlation between judges", matrix["judges"], matrix["phi"], matrix["joint_errors"]
            )
        )
    yield Section(
        "What the panel is worth",
        _lead(panel),
        parts + [Text(note, "note") for note in panel["notes"]],
        "For k judges whose errors have mean correlation φ, effective votes are k / (1 + (k − 1) φ). "
        "Intervals are 95%, from 1,000 resamples of the labelled items.",
    )
    rows: list[Row] = [
        [
            Cell(name, "" if judge["measurable"] else "not measurable", traces_with(component=name)),
            model_cell(judge["model"], judge["family"]),
            estimate_cell(judge["accuracy"], query=traces_with(wrong=name)),
            f"{judge['verdicts']:,}",
            f"{judge['missing']:,}",
        ]
        for name, judge in panel["judges"].items()
    ]
    yield Section("Judges", "", [Table(("Judge", "Model", "Accuracy", "Verdicts", "Missing"), rows, 2)])
