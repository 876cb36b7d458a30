"""How a judge treats its own model's work."""

from collections.abc import Iterator

from auditor.core.estimates import Estimate
from auditor.core.prose import listed, percent
from auditor.core.results.judges import AcceptRates, SelfPreference
from auditor.reports.layout import Cell, Row, Section, Table
from auditor.reports.sections.cells import estimate_cell
from auditor.reports.sections.judges.parts import cannot_tell, points


def self_preference(judges: dict[str, SelfPreference]) -> Iterator[Section]:
    known = {name: judge for name, judge in judges.items() if judge["effect"]["value"] is not None}
    if partial := [name for name, judge in known.items() if judge["confirmed"]]:
        lead = f"Bad work passes {listed(partial)} more easily when the judge's own model wrote it."
    elif leaning := [name for name, judge in known.items() if judge["effect"]["low"] > 0]:
        lead = f"More of its own model's bad work passes {listed(leaning)}, but chance or leniency could explain it."
    elif known:
        lead = f"No preference for its own model's work was detected in {listed(known)}."
    else:
        lead = next(cannot_tell(name, judge["effect"]) for name, judge in judges.items())
    rows: list[Row] = [
        [
            Cell(name, listed(judge["models"])),
            _accepted(judge["own"]),
            _accepted(judge["others"]),
            estimate_cell(judge["effect"], points),
            _odds_check(judge["log_odds"]) if name in known else "—",
        ]
        for name, judge in judges.items()
    ]
    columns = (
        "Judge",
        "Own bad work accepted",
        "Other bad work accepted",
        "Preference, points",
        "Odds check",
    )
    yield Section(
        "Self-preference",
        lead,
        [Table(columns, rows, 1)],
        "The judge's accept rate minus that of peers outside its own and the author's family, on its own "
        "model's bad work, less the same on other bad work, with a Welch interval. A lenient judge can show "
        "such a gap too, so it counts only when the odds scale agrees.",
        folded=True,
    )


def _accepted(group: AcceptRates) -> Cell:
    if "judge" not in group:
        return Cell("—", f"n = {group['n']:,}")
    return Cell(percent(group["judge"]), f"peers {percent(group['peers'])} · n = {group['n']:,}")


def _odds_check(log_odds: Estimate) -> Cell:
    if log_odds["value"] is None:
        return Cell("not possible", log_odds["reason"])
    return Cell("confirms it" if log_odds["low"] > 0 else "does not confirm it")
