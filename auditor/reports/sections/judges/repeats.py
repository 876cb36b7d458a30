"""What the judges were shown, and what follows from asking one of them again."""

from collections.abc import Iterator

from auditor.core.estimates import value_of
from auditor.core.prose import counted, percent, percent_range
from auditor.core.results.judges import Cascade, Equivocation, InputsCompared
from auditor.reports.layout import Cell, Curve, Part, Row, Section, Series, Table, Text
from auditor.reports.sections.cells import band, estimate_cell
from auditor.reports.sections.judges.parts import MAX_CURVES, cannot_tell


def inputs(inputs: InputsCompared) -> Iterator[Section]:
    if inputs["differing"]:
        lead = f"On {inputs['differing']:,} of {counted(inputs['compared'], 'item')}, the judges saw different input."
        note = Text("A majority on those items means nothing. The finding lists example traces.")
        method = "Compares the input hash of each judge's first verdict on an item and attempt."
        yield Section("Same input", lead, [note], method, folded=True)


def cascade(judges: dict[str, Cascade]) -> Iterator[Section]:
    names = sorted(judges, key=lambda name: (not judges[name]["ceiling"], -len(judges[name]["curve"])))
    if not any(judge["bad_items"] for judge in judges.values()):
        return
    parts: list[Part] = [
        _survivors(name, judges[name]) for name in names[:MAX_CURVES] if judges[name]["curve"]
    ]
    rows: list[Row] = [
        [
            Cell(name),
            f"{judges[name]['repeated']:,}",
            estimate_cell(judges[name]["accept_rate"]),
            estimate_cell(judges[name]["blind_share"]),
            f"{ceiling:.1f} nats" if (ceiling := judges[name]["ceiling"]) else "—",
        ]
        for name in names
    ]
    columns = ("Judge", "Bad items checked again", "Pass one check", "Practically always missed", "Ceiling")
    yield Section(
        "Checking again",
        _cascade_lead(names[0], judges[names[0]]),
        [*parts, Table(columns, rows, 1)],
        "Each bad item passes a check with a chance of its own: 1 in the blind spot, and Beta-distributed "
        "elsewhere. Limits come from the likelihood. The ceiling, −ln of the blind share, is the most evidence "
        "that repeats can give, and is shown when p < 0.05. These are shares of bad items, not of accepted ones.",
        folded=True,
    )


def _cascade_lead(name: str, judge: Cascade) -> str:
    if not judge["curve"]:
        return cannot_tell(name, judge["blind_share"])
    step = judge["curve"][judge["depth"] - 1]
    lead = (
        f"{percent(value_of(step['passing']))} of bad items pass {step['depth']} checks by {name}, where "
        f"independent checks would let through {percent(step['if_independent'])}."
    )
    if judge["ceiling"]:
        lead += f" {percent(value_of(judge['blind_share']))} are practically always missed."
    return lead


def _survivors(name: str, judge: Cascade) -> Curve:
    curve = judge["curve"]
    depths = [step["depth"] for step in curve]
    y, low, high = band([step["passing"] for step in curve])
    series = [Series(f"{name}, fitted", depths, y, low, high)]
    if observed := [step["observed"] for step in curve if step["observed"] is not None]:
        series.append(Series("Counted", depths[: len(observed)], observed))
    series.append(Series("If independent", depths, [step["if_independent"] for step in curve], baseline=True))
    return Curve(f"Bad items that pass every check by {name}", "Checks", "Bad items passing", series)


def equivocation(judges: dict[str, Equivocation]) -> Iterator[Section]:
    rates = {name: judge["rate"] for name, judge in judges.items()}
    names = sorted(rates, key=lambda name: (rates[name]["value"] is None, -(rates[name]["value"] or 0)))
    worst = rates[names[0]]
    if worst["value"] is None:
        lead = cannot_tell(names[0], worst)
    else:
        lead = f"On identical input, {names[0]} contradicts itself {percent_range(worst)} of the time."
    rows: list[Row] = [
        [Cell(name), f"{judges[name]['repeated']:,}", estimate_cell(rates[name])] for name in names
    ]
    yield Section(
        "Self-contradiction",
        lead,
        [Table(("Judge", "Repeated inputs", "Pairs that disagree"), rows, 1)],
        "For each input hash that a judge saw more than once, the share of pairs of its verdicts that differ, "
        "averaged over inputs and bootstrapped. It needs no labels.",
        folded=True,
    )
