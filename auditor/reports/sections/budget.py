"""When a repair loop should stop: where tries stop paying, what follows a repeat, and what each budget would do."""

from collections.abc import Iterator

from auditor.core.prose import counted, percent
from auditor.core.repair.luck import passes_are_doubtful
from auditor.core.repair.remedies import trade, worth_of
from auditor.core.results.repair import Budgets, FirstRepeat, Payoff, RepairLoops, Saving
from auditor.reports.layout import Cell, Choice, Figure, Figures, Part, Row, Section, Table, Text
from auditor.reports.sections.cells import estimate_figure, sentence

REPEAT = "repeat"
MOST_ROWS = 8
_REPEATS = {
    "stop": "Rarely, so stop at the first repeat.",
    "go-on": "Often enough that ending them there would lose passes.",
    "cannot-tell": "Cannot tell whether ending them there would pay.",
}


def sections(repair: RepairLoops, chosen: str | None) -> Iterator[Section]:
    """Without `chosen`, as in a report, there is a table of budgets and no menu."""
    budgets = repair.get("budgets")
    repeats = budgets["first_repeat"] if budgets and budgets["first_repeat"]["repeated"] else None
    yield _payoff(repair["payoff"], half=bool(repeats or not budgets))
    if repeats:
        yield _repeats(repeats)
    if budgets and budgets["repairs"]:
        yield _chooser(repair, chosen)


def _payoff(payoff: Payoff, *, half: bool) -> Section:
    title = "Where more tries stop paying"
    method = (
        "Tries pay when one in ten passes, or half as many as of the best attempts if that is less. Later attempts "
        "are pooled, so one lucky attempt does not move the answer. This describes these loops; other work may differ."
    )
    if payoff["after"] is None:
        gap = Text(sentence(payoff["reason"]), "gap")
        return Section(title, "No such attempt can be named.", [gap], method, half=half)
    figures = [
        Figure(
            "Repairs spent past it", f"{payoff['spent']:,}", f"of {payoff['repairs']:,} that were checked"
        ),
        estimate_figure("Of those, passed", payoff["share"]),
    ]
    lead = f"After {counted(payoff['after'], 'repair')}." if payoff["after"] else "No attempt paid."
    lead += f" Stopping there would have lost {counted(payoff['gained'], 'converged loop')}."
    return Section(title, lead, [Figures(figures)], method, half=half)


def _repeats(repeat: FirstRepeat) -> Section:
    figures = [
        Figure(
            "Went on after a repeat", f"{repeat['went_on']:,}", f"of {repeat['repeated']:,} that repeated"
        ),
        estimate_figure("Of those, passed", repeat["share"]),
    ]
    return Section(
        "Do repeats go on to pass?",
        _REPEATS[repeat["advice"]],
        [Figures(figures)],
        "A repeat is a failing check with the same defects as an earlier one. A stop there is advised when at most "
        "one in ten goes on to pass, and tries after a repeat pass at most half as often as the others.",
        half=True,
    )


def _options(budgets: Budgets) -> dict[str, tuple[str, Saving]]:
    options: dict[str, tuple[str, Saving]] = {
        str(one["repairs"]): (f"after {counted(one['repairs'], 'repair')}", one) for one in budgets["limits"]
    }
    options["0"] = ("without any repair", budgets["limits"][0])
    if budgets["first_repeat"]["repeated"]:
        options[REPEAT] = ("at the first repeat", budgets["first_repeat"])
    return options


def _suggested(repair: RepairLoops) -> str:
    """Failing better advice, the smallest limit that loses nothing."""
    budgets, after = repair["budgets"], repair["payoff"]["after"]
    if budgets["first_repeat"]["advice"] == "stop":
        return REPEAT
    limits = budgets["limits"][1:] or budgets["limits"]
    if passes_are_doubtful(repair):
        return str(limits[0]["repairs"])
    return str(
        next((one for one in limits if one["repairs"] == after or not one["lost"]), limits[-1])["repairs"]
    )


def _share(part: int, whole: int) -> str:
    return f"{percent(part / whole)} of {whole:,}" if whole else ""


def _figures(saving: Saving, budgets: Budgets) -> Figures:
    kept = budgets["converged"] - saving["lost"]
    now = percent(budgets["converged"] / budgets["loops"])
    return Figures(
        [
            Figure("Repairs saved", f"{saving['saved']:,}", _share(saving["saved"], budgets["repairs"])),
            Figure(
                "Converged loops lost", f"{saving['lost']:,}", _share(saving["lost"], budgets["converged"])
            ),
            Figure("Would converge", percent(kept / budgets["loops"]), f"{now} did"),
        ]
    )


def _table(options: dict[str, tuple[str, Saving]], chosen: str, budgets: Budgets) -> Table:
    shown = [one for key, one in options.items() if key in (chosen, REPEAT) or 0 < int(key) <= MOST_ROWS]
    has_cost = any(worth_of(saving) for _, saving in shown)
    rows: list[Row] = [
        [
            Cell(name.capitalize(), tone="accent" if name == options[chosen][0] else ""),
            f"{saving['saved']:,}",
            *[worth_of(saving) or "—"] * has_cost,
            f"{saving['lost']:,}",
            percent((budgets["converged"] - saving["lost"]) / budgets["loops"]),
        ]
        for name, saving in shown
    ]
    columns = ["Stop", "Repairs saved", *["Cost saved"] * has_cost, "Converged loops lost", "Would converge"]
    return Table(columns, rows, 1)


def _chooser(repair: RepairLoops, asked: str | None) -> Section:
    budgets = repair["budgets"]
    options = _options(budgets)
    chosen = asked if asked and asked in options else _suggested(repair)
    name, saving = options[chosen]
    parts: list[Part] = [_table(options, chosen, budgets)]
    if asked is not None:
        menu = Choice("budget", "Stop", {key: text for key, (text, _) in options.items()}, chosen)
        parts = [menu, _figures(saving, budgets), *parts]
    if passes_are_doubtful(repair):
        parts.append(
            Text("Labels suggest that many passes are the judge's slips, and those are no loss.", "gap")
        )
    return Section(
        "Choose the budget",
        f"Stopping {name} {trade(saving, budgets)}.",
        parts,
        f"A replay of {counted(budgets['loops'], 'ended loop')}, with repairs counted from the first failing check. "
        "Cost covers the saved repairs and their checks. The past cannot show what a larger budget would gain.",
    )
