"""Each judge's error rates and pass rate over time, with changes of model and prompt marked."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice

from auditor.core.clock import parse_time
from auditor.core.estimates import value_of
from auditor.core.judges.moves import DRIFT, RATES, large_shifts, moment, shifted
from auditor.core.prose import counted, listed, percent, percent_range
from auditor.core.results.drift import JudgeDrift, Rate, Shift
from auditor.core.results.panel import Panel
from auditor.reports.layout import Curve, Figure, Mark, Part, Section, Series, Text
from auditor.reports.sections.cells import band, estimate_figure, switch_marks

# Judges that get a chart each, and judges that get a line each.
MOST_CHARTS, MOST_LINES = 2, 6
# Error rates run along the bottom, and the pass rate near the top.
_MARK_HEIGHT = 0.4


def _hidden(panel: Panel) -> Iterator[tuple[str, Rate, Shift]]:
    """The rises that a judge's other figures understate, since those also count the time before."""
    for name, judge in panel.get("drift", {}).items():
        for rate, shift in large_shifts(judge, **DRIFT).items():
            if rate == "pass_rate" or name not in panel["judges"]:
                continue
            figure = panel["judges"][name].get(rate)
            overall = figure["value"] if figure else None
            if overall is not None and value_of(shift["after"]) - overall >= DRIFT["step"]:
                yield name, rate, shift


def headline(panel: Panel) -> list[Figure]:
    return [
        estimate_figure(
            f"Bad work that {name} now passes"
            if rate == "false_accepts"
            else f"Good work that {name} now fails",
            shift["after"],
            help=shifted(name, rate, shift),
        )
        for name, rate, shift in islice(_hidden(panel), MOST_CHARTS)
    ]


def caution(panel: Panel) -> Iterator[Text]:
    """To stand beside figures that cover all of the time."""
    for name, rate, shift in islice(_hidden(panel), 1):
        yield Text(
            f"These figures include the time before {name} drifted, around {moment(shift['time'])}. "
            f"Its {RATES[rate]} are now {percent_range(shift['after'])}.",
            "gap",
        )


def _series(name: str, judge: JudgeDrift, rate: Rate, judge_name: str) -> Iterator[Series]:
    """Broken where the judge changed, since a line across would start to rise before the change."""
    breaks = [parse_time(one["time"]) for one in judge["switches"] if one["component"] == judge_name]
    known = [one for one in judge["stretches"] if one[rate]["value"] is not None]
    for number, (_, group) in enumerate(groupby(known, lambda one: bisect(breaks, parse_time(one["since"])))):
        own = list(group)
        middles = [(parse_time(one["since"]) + parse_time(one["until"])) // 2 for one in own]
        yield Series(name, middles, *band([one[rate] for one in own]), continues=number > 0)


def _curve(title: str, y_label: str, series: list[Series], marks: list[Mark]) -> Iterator[Curve]:
    if any(len(one.x) > 1 or one.continues for one in series):
        yield Curve(title, "Time (UTC)", y_label, series, dates=True, marks=marks)


def _of_judge(name: str, judge: JudgeDrift, shifts: dict[Rate, Shift]) -> Iterator[Curve]:
    series = [one for rate, label in RATES.items() for one in _series(label.capitalize(), judge, rate, name)]
    unexplained = [
        Mark(parse_time(one["time"]), "change found", _MARK_HEIGHT)
        for one in shifts.values()
        if not one["near"]
    ]
    marks = switch_marks(judge["switches"], _MARK_HEIGHT) + unexplained[:1]
    return _curve(f"The rates of {name} over time", f"Rates of {name}", series, marks)


def _of_all(judges: dict[str, JudgeDrift]) -> Iterator[Curve]:
    """A chart for each rate, without bands, which would hide each other."""
    shown = dict(list(judges.items())[:MOST_LINES])
    marks = switch_marks((switch for judge in shown.values() for switch in judge["switches"]), _MARK_HEIGHT)
    for rate, label in RATES.items():
        lines = [
            replace(one, low=(), high=()) for name in shown for one in _series(name, shown[name], rate, name)
        ]
        yield from _curve(f"{label.capitalize()} over time", label.capitalize(), lines, marks)


def _steady(judges: dict[str, JudgeDrift]) -> str:
    unwatched = [
        label for rate, label in RATES.items() if any(rate in one["unwatched"] for one in judges.values())
    ]
    if not unwatched:
        return "No rise in false accepts or false rejects was found, and no move in the pass rate."
    return f"No drift was found, but {listed(unwatched)} cannot be watched without more labels."


def drift(panel: Panel) -> Iterator[Section]:
    if not (judges := panel.get("drift")):
        return
    shifts = {name: large_shifts(judge, **DRIFT) for name, judge in judges.items()}
    risen = [name for name, own in shifts.items() if own.keys() - {"pass_rate"}]
    moved = risen or [name for name, own in shifts.items() if own]
    parts: list[Part] = []
    for name in judges if len(judges) == 1 else risen[:MOST_CHARTS]:
        parts += _of_judge(name, judges[name], shifts[name])
    parts = parts or [*_of_all(judges)]
    if len(judges) > MOST_LINES and not risen:
        parts.append(Text(f"The first {MOST_LINES} of {len(judges):,} judges are drawn.", "note"))
    gaps = (
        f"Cannot tell for the {RATES[rate]} of {name}: {reason}."
        for name, judge in judges.items()
        for rate, reason in judge["unwatched"].items()
    )
    if gap := next(gaps, None):
        parts.append(Text(gap, "gap"))
    if moved:
        lead = shifted(moved[0], *next(iter(shifts[moved[0]].items())), lambda one: percent(value_of(one)))
        lead += f" {counted(len(moved) - 1, 'more judge')} moved too: {listed(moved[1:])}." * (len(moved) > 1)
        lead += "" if risen else " That may be the work and not the judge."
    yield Section(
        "Drift",
        lead if moved else _steady(judges),
        parts,
        "Each recent stretch is compared with all before it, against a bar that allows for repeated looks. "
        "Error rates are weighted by verdict, so labelling more passes or more failures does not move them.",
        folded=not risen,
    )
