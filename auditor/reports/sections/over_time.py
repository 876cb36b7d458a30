"""The convergence of repair loops by day or week, with changes of model and prompt marked."""

from auditor.core.clock import DAY, parse_time
from auditor.core.estimates import value_of
from auditor.core.judges.moves import moment
from auditor.core.prose import counted, listed, percent
from auditor.core.results.repair import LoopChange, OverTime
from auditor.reports.layout import Cell, Curve, Part, Row, Section, Series, Table, Text
from auditor.reports.sections.cells import band, estimate_cell, switch_label, switch_marks

_RESULTS = {
    "more": Cell("more converge", tone="good"),
    "fewer": Cell("fewer converge", tone="bad"),
    "cannot-tell": Cell("cannot tell", tone="plain"),
}


def _lead(change: LoopChange) -> str:
    what = listed((f"the {one['of']} of {one['component']}" for one in change["switches"]), most=3)
    before, after = change["before"]["share"], change["after"]["share"]
    if before["value"] is None or after["value"] is None:
        side = "before" if before["value"] is None else "since"
        return f"Too few loops ended {side} {what} changed to compare."
    lead = f"Since {what} changed, {percent(after['value'])} converge, against {percent(before['value'])} before."
    return lead + " That may be chance." * (change["result"] == "cannot-tell")


def _row(change: LoopChange) -> Row:
    switches, result = change["switches"], _RESULTS[change["result"]]
    return [
        Cell(listed(map(switch_label, switches), most=3), moment(switches[-1]["time"])),
        estimate_cell(change["before"]["share"]),
        estimate_cell(change["after"]["share"]),
        # A judge that passes more may only have become more lenient.
        Cell(result.text, tone="warn")
        if change["of_judge"] and change["result"] != "cannot-tell"
        else result,
    ]


def section(block: OverTime) -> Section:
    unit, changes = block["unit"], block["changes"]
    known = [one for one in block["periods"] if one["share"]["value"] is not None]
    parts: list[Part] = []
    lead = f"A chart needs two {unit}s with five ended loops each."
    if len(known) > 1:
        # At the middle of its period, so that a mark falls on the right side of it.
        times = [parse_time(one["since"]) + (DAY if unit == "day" else 7 * DAY) // 2 for one in known]
        switches = (one for change in changes for one in change["switches"])
        marks = switch_marks(
            one for one in switches if parse_time(one["time"]) >= parse_time(known[0]["since"])
        )
        series = Series("Converged", times, *band([one["share"] for one in known]))
        parts.append(
            Curve(f"Share converged by {unit}", "Time (UTC)", "Converged", [series], dates=True, marks=marks)
        )
        first, last = (percent(value_of(one["share"])) for one in (known[0], known[-1]))
        lead = f"{last} converged in the latest {unit} drawn, and {first} in the first."
        lead += " No change of model or prompt was seen."
    if changes:
        lead = _lead(changes[-1])
        parts.append(
            Table(["Change", "Before", "After", "Result"], [_row(one) for one in reversed(changes)], 1)
        )
    if any(one["of_judge"] for one in changes):
        parts.append(
            Text(
                "A changed judge may only be kinder or stricter. Labels tell whether the work is better.",
                "note",
            )
        )
    if running := sum(one["open"] for one in block["periods"]):
        parts.append(
            Text(
                f"The shares leave out {counted(running, 'open loop')}, and those that fail end last.", "note"
            )
        )
    return Section(
        "Convergence over time",
        lead,
        parts,
        f"Ended loops, by the {unit} of their first failing check, with 95% limits. A change is compared with the "
        "loops since the change before it, and a difference must hold however the open loops end. The work may "
        "have changed too, so this shows no cause.",
    )
