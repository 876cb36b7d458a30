"""Graded judges against the labels, and pairwise judges against themselves in the other order."""

from collections.abc import Iterator

from auditor.core.estimates import value_of
from auditor.core.judges.moves import POSITION, favoured_slot
from auditor.core.prose import listed
from auditor.core.results.panel import JudgeFigures, Panel
from auditor.reports.layout import Cell, Figure, Figures, Part, Row, Section, Table, Text
from auditor.reports.sections.cells import decimals, estimate_cell, estimate_figure, interval
from auditor.reports.sections.judges.parts import cannot_tell

TITLE = "Scores against labels"
_RANK = "Whether the judge scores higher what the labels rate higher: 1 always, 0 by chance, −1 in reverse."
_KAPPA = "Agreement on the grade itself, beyond chance. A near miss costs little, and a far one much."
_OFFSET = "The judge's grade minus the label's. Above 0, the judge is more generous."
_TWO = decimals(2)


def _signed(value: float) -> str:
    return f"{value:+z.2f}".replace("-", "−")


def _graded(panel: Panel) -> dict[str, JudgeFigures]:
    """The best first."""
    judges = [(name, judge) for name, judge in panel["judges"].items() if "rank_correlation" in judge]
    return dict(sorted(judges, key=lambda one: -_rank(one[1])))


def _rank(judge: JudgeFigures) -> float:
    value = judge["rank_correlation"]["value"]
    return -2 if value is None else value


def only_grades(panel: Panel) -> bool:
    """Nothing is passed or failed, so exact agreement is not what the judges are for."""
    judges = panel["judges"].values()
    return bool(_graded(panel)) and not any(
        "false_accepts" in one
        or "false_rejects" in one
        or (one["verdicts"] and "rank_correlation" not in one)
        for one in judges
    )


def headline(panel: Panel) -> list[Figure]:
    """Empty unless `only_grades`. Of several judges the weakest is named, since the best would flatter."""
    if not only_grades(panel):
        return []
    judges = list(_graded(panel).values())
    weakest = min((one for one in judges if _rank(one) >= -1), key=_rank, default=judges[0])
    label = (
        "Rank correlation with labels" if len(judges) == 1 else f"Lowest rank correlation of {len(judges)}"
    )
    return [estimate_figure(label, weakest["rank_correlation"], _TWO, _RANK)]


def _verdict(name: str, judge: JudgeFigures) -> str:
    rank = judge["rank_correlation"]
    if rank["value"] is None:
        return cannot_tell(name, rank)
    floor = rank["low"] / judge["rank_ceiling"]
    if rank["high"] < 0:
        how = "run against"
    elif floor <= 0:
        how = "show no clear link with"
    else:
        how = "closely follow" if floor >= 0.7 else "follow" if floor >= 0.4 else "loosely follow"
    figure = f"{_TWO(rank['value'])} ({interval(rank, _TWO)})"
    return f"The scores of {name} {how} the labels: their rank correlation is {figure}."


def _figures(judge: JudgeFigures) -> Figures:
    figures = [estimate_figure("Rank correlation", judge["rank_correlation"], _TWO, _RANK)]
    if "weighted_kappa" in judge:
        figures.append(estimate_figure("Weighted kappa", judge["weighted_kappa"], _TWO, _KAPPA))
        figures.append(estimate_figure("Mean offset", judge["mean_offset"], _signed, _OFFSET))
    return Figures(figures)


def _table(judges: dict[str, JudgeFigures]) -> Table:
    same_scale = any("weighted_kappa" in judge for judge in judges.values())
    rows: list[Row] = []
    for name, judge in judges.items():
        row = [Cell(name), estimate_cell(judge["rank_correlation"], _TWO)]
        if "weighted_kappa" in judge:
            row += [
                estimate_cell(judge["weighted_kappa"], _TWO),
                estimate_cell(judge["mean_offset"], _signed),
            ]
        elif same_scale:
            row += [Cell("—"), Cell("—")]
        rows.append(row)
    return Table(("Judge", "Rank correlation", *["Weighted kappa", "Mean offset"] * same_scale), rows, 1)


def grades(panel: Panel) -> Iterator[Section]:
    if not (judges := _graded(panel)):
        return
    best, *others = judges
    parts: list[Part] = [_table(judges) if others else _figures(judges[best])]
    for name, judge in judges.items():
        if note := judge["rank_correlation"].get("note"):
            parts.append(Text(f"{name}: {note}.", "note"))
    if (ceiling := judges[best].get("rank_ceiling", 1)) < 0.9:
        parts.append(
            Text(f"So many labels are alike that a perfect order would reach about {ceiling:.2f}.", "note")
        )
    yield Section(
        TITLE,
        " ".join(_verdict(name, judges[name]) for name in (best, *others[-1:])),
        parts,
        "Spearman's correlation compares order alone, so it needs no threshold and no common scale. Kappa has "
        "quadratic weights.",
        folded=not only_grades(panel),
    )


def position(panel: Panel) -> Iterator[Section]:
    judges = {name: judge for name, judge in panel["judges"].items() if "position_bias" in judge}
    if not judges:
        return
    known = [name for name, judge in judges.items() if judge["position_bias"]["value"] is not None]
    known.sort(key=lambda name: -abs(value_of(judges[name]["position_bias"])))
    slots = {name: favoured_slot(judges[name]["position_bias"], **POSITION) for name in known}
    leads = [
        f"{listed(names)} {'prefers' if len(names) == 1 else 'prefer'} the answer that is shown {slot}."
        for slot in ("first", "second")
        if (names := [name for name in known if slots[name] == slot])
    ]
    untold = [cannot_tell(name, judges[name]["position_bias"]) for name in judges if name not in known]
    quiet = [f"No preference for a slot is clearly above {POSITION['bias']}."] * bool(known)
    rows: list[Row] = [
        [
            Cell(name),
            estimate_cell(judges[name]["position_bias"], _signed),
            f"{judges[name]['slot_wins']['first']:,}",
            f"{judges[name]['slot_wins']['second']:,}",
        ]
        for name in known
    ]
    yield Section(
        "Position bias",
        " ".join([*(leads or quiet), *untold[:1]]),
        [Table(("Judge", "Bias", "First slot won twice", "Second slot won twice"), rows, 1)] if rows else [],
        "Of the pairs that were judged in both orders, the share that the first slot won both times, minus the "
        "share that the second did. Other figures count a judge's first verdict on each pair.",
        folded=not leads,
    )
