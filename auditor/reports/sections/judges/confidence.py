"""Whether stated confidence means anything, for each judge and for the vote."""

from collections.abc import Iterator

from auditor.core.judges.flags import CALIBRATION, is_miscalibrated
from auditor.core.prose import listed, percent
from auditor.core.results.judges import Calibration, ConfidenceBin, ConfidenceReplay
from auditor.reports.layout import Cell, Curve, Row, Section, Series, Table
from auditor.reports.sections.cells import band, estimate_cell
from auditor.reports.sections.judges.parts import points


def calibration(judges: dict[str, Calibration]) -> Iterator[Section]:
    errors = {name: judge["ece"] for name, judge in judges.items() if judge["ece"] is not None}
    names = sorted(errors, key=lambda name: -errors[name])
    if not names:
        return
    off = [name for name in names if is_miscalibrated(judges[name], **CALIBRATION)]
    lead = f"No large gap between stated confidence and accuracy was detected in {listed(names)}."
    if off:
        lead = f"The confidence of {off[0]} is off by {100 * errors[off[0]]:.0f} points on average."
        lead += f" That of {listed(off[1:])} is off too." if off[1:] else ""
    rows: list[Row] = [
        [
            Cell(name),
            percent(judge["confidence"]),
            estimate_cell(judge["accuracy"]),
            Cell(f"{judge['ece']:.3f}", f"chance gives up to {judge['noise_floor']:.3f}"),
            f"{judge['brier']:.3f}",
        ]
        for name in names
        for judge in [judges[name]]
    ]
    shown = (off or names)[0]
    yield Section(
        "Calibration",
        lead,
        [
            _reliability(shown, judges[shown]["bins"]),
            Table(("Judge", "Mean confidence", "Right", "Calibration error", "Brier score"), rows, 1),
        ],
        "Calibration error is the mean gap between confidence and accuracy over ten bins. A judge is named when "
        "that exceeds 0.1, and what a perfectly calibrated judge shows in 95% of simulations.",
        folded=True,
    )


def _reliability(name: str, bins: list[ConfidenceBin]) -> Curve:
    stated = [round(100 * one["confidence"]) for one in bins]
    y, low, high = band([one["accuracy"] for one in bins])
    ends = [min(50, *stated), 100]
    series = [
        Series(name, stated, y, low, high),
        Series("If calibrated", ends, [x / 100 for x in ends], baseline=True),
    ]
    return Curve(f"Accuracy of {name} by stated confidence", "Stated confidence, %", "Right", series)


def replay(replay: ConfidenceReplay) -> Iterator[Section]:
    if replay["majority"]["accuracy"]["value"] is None:
        return
    weighings = {"Highest summed confidence": replay["summed"], "Highest mean confidence": replay["mean"]}
    changes = [
        f"Going by the {title.lower()} would {'gain' if gain > 0 else 'lose'} {100 * abs(gain):.1f} points."
        for title, one in weighings.items()
        if one["p"] is not None and one["p"] <= 0.05 and (gain := one["gain"]["value"])
    ]
    rows: list[Row] = [["Majority", estimate_cell(replay["majority"]["accuracy"]), "", ""]]
    rows += [
        [title, estimate_cell(one["accuracy"]), estimate_cell(one["gain"], points), _p(one["p"])]
        for title, one in weighings.items()
    ]
    yield Section(
        "Voting by confidence",
        " ".join(changes) or "Weighing votes by confidence makes no detectable difference to the majority.",
        [Table(("Decided by", "Right", "Against the majority, points", "p"), rows, 1)],
        "Replays the votes that state a confidence, with ties drawn by lot, and compares each way of deciding "
        "with the majority by an exact paired test.",
        folded=True,
    )


def _p(value: float | None) -> str:
    if value is None:
        return "—"
    return "<0.001" if value < 0.001 else f"{value:.3f}"
