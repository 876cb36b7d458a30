"""Whether stated confidence means anything, for each judge and for the vote."""

from collections.abc import Iterator

from auditor.core.estimates import Block
from auditor.core.judges.flags import CALIBRATION, is_miscalibrated
from auditor.core.prose import listed, percent
from auditor.reports.layout import Cell, Curve, Row, Section, Series, Table
from auditor.reports.sections.cells import estimate_cell
from auditor.reports.sections.judges.parts import judge_cell, points

_WEIGHINGS = {
    "majority": "Majority",
    "summed": "Highest summed confidence",
    "mean": "Highest mean confidence",
}


def calibration(judges: Block) -> Iterator[Section]:
    names = sorted(
        (name for name in judges if judges[name]["ece"] is not None), key=lambda n: -judges[n]["ece"]
    )
    if not names:
        return
    off = [name for name in names if is_miscalibrated(judges[name], **CALIBRATION)]
    lead = f"No large gap between stated confidence and accuracy was detected in {listed(names)}."
    if off:
        lead = f"The confidence of {off[0]} is off by {100 * judges[off[0]]['ece']:.0f} points on average."
        lead += f" That of {listed(off[1:])} is off too." if off[1:] else ""
    rows: list[Row] = [
        [
            judge_cell(name),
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


def _reliability(name: str, bins: list[Block]) -> Curve:
    stated = [round(100 * one["confidence"]) for one in bins]
    y, low, high = ([one["accuracy"][part] for one in bins] for part in ("value", "low", "high"))
    ends = [min(50, *stated), 100]
    series = [
        Series(name, stated, y, low, high),
        Series("If calibrated", ends, [x / 100 for x in ends], baseline=True),
    ]
    return Curve(f"Accuracy of {name} by stated confidence", "Stated confidence, %", "Right", series)


def replay(replay: Block) -> Iterator[Section]:
    if replay["majority"]["accuracy"]["value"] is None:
        return
    changes = [
        f"Going by the {_WEIGHINGS[name].lower()} would {'gain' if gain > 0 else 'lose'} {100 * abs(gain):.1f} points."
        for name in ("summed", "mean")
        if replay[name]["p"] <= 0.05 and (gain := replay[name]["gain"]["value"])
    ]
    rows: list[Row] = [
        [title, estimate_cell(replay[name]["accuracy"]), *_gain(replay[name])]
        for name, title in _WEIGHINGS.items()
    ]
    yield Section(
        "Voting by confidence",
        " ".join(changes) or "Weighing votes by confidence makes no detectable difference to the majority.",
        [Table(("Decided by", "Right", "Against the majority, points", "p"), rows, 1)],
        "Replays the votes that state a confidence, with ties drawn by lot, and compares each way of deciding "
        "with the majority by an exact paired test.",
        folded=True,
    )


def _gain(weighing: Block) -> Row:
    if "gain" not in weighing:
        return ["", ""]
    return [
        estimate_cell(weighing["gain"], points),
        "<0.001" if weighing["p"] < 0.001 else f"{weighing['p']:.3f}",
    ]
