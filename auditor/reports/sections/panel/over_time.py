"""The trend of effective votes, and the panel before each change of model beside the panel after."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from auditor.core.clock import parse_time
from auditor.core.prose import listed
from auditor.core.results.panel import ChangedJudge, Dates, EarlierPanel, Panel, PanelChange, Stretch
from auditor.reports.layout import Cell, Curve, Mark, Part, Row, Section, Series, Table, Text
from auditor.reports.sections.cells import band, decimals, estimate_cell

# Changes that get a table, from the latest back.
MOST_CHANGES = 5


def _models(names: list[str]) -> str:
    return listed(names, most=2) or "unknown"


def _ends(judge: ChangedJudge) -> tuple[str, str]:
    """What a judge moved from and to."""
    before, after = _models(judge["before"]), _models(judge["after"])
    if "prompts_after" not in judge:
        return before, after
    old, new = f"prompt {_models(judge['prompts_before'])}", f"prompt {_models(judge['prompts_after'])}"
    return (old, new) if before == after else (f"{before} with {old}", f"{after} with {new}")


def _described(change: PanelChange) -> str:
    moves = [f"{one['judge']} moved from {' to '.join(_ends(one))}" for one in change["judges"]]
    return listed(moves, most=2) or "the judges changed"


def _middle(stretch: Stretch) -> int:
    return (parse_time(stretch["since"]) + parse_time(stretch["until"])) // 2


def _curve(panel: Panel) -> Curve:
    series: list[Series] = []
    for _, group in groupby(panel["trend"], key=lambda stretch: stretch["period"]):
        own = list(group)
        value, low, high = band([one["effective_votes"] for one in own])
        series.append(
            Series("Effective votes", list(map(_middle, own)), value, low, high, continues=bool(series))
        )
    judges = [one["measured_judges"] for one in panel["trend"]]
    series.append(Series("Judges measured", list(map(_middle, panel["trend"])), judges, baseline=True))
    marks = [
        Mark(
            parse_time(change["time"]),
            listed(f"{one['judge']} → {_ends(one)[1]}" for one in change["judges"]) or "new judges",
        )
        for change in panel["changes"]
        if change["time"]
    ]
    return Curve(
        "Effective votes over time", "Time (UTC)", "Votes", series, percent=False, dates=True, marks=marks
    )


def _dates(period: Dates) -> str:
    since, until = period["since"], period["until"]
    return f"{since[:10]} to {until[:10]}" if since and until else ""


def _is_alone(panel: EarlierPanel | Panel) -> bool:
    return len(panel["judges"]) < 2


def _beside(change: PanelChange, before: EarlierPanel | Panel, after: EarlierPanel | Panel) -> Table:
    both = (before, after)
    rows: list[Row] = [[one["judge"], *_ends(one)] for one in change["judges"]]
    if _is_alone(before) and _is_alone(after):
        rows.append(["Accuracy", *(estimate_cell(one["majority_accuracy"]) for one in both)])
    elif before["labelled"] or after["labelled"]:
        rows += [
            ["Effective votes", *(estimate_cell(one["effective_votes"], decimals(2)) for one in both)],
            ["Mean φ", *(estimate_cell(one["mean_phi"], decimals(2)) for one in both)],
            ["The vote's accuracy", *(estimate_cell(one["majority_accuracy"]) for one in both)],
        ]
    rows.append(["Items", *(Cell(f"{one['items']:,}", _dates(one)) for one in both)])
    return Table(
        (f"Change on {change['time'][:10]}" if change["time"] else "Change", "Before", "After"), rows, 1
    )


def _lead(panel: Panel) -> str:
    if not panel["periods"]:
        first, last = (panel["trend"][place]["effective_votes"] for place in (0, -1))
        clear = first["high"] < last["low"] or last["high"] < first["low"]
        moved = f"Effective votes went from {first['value']:.1f} to {last['value']:.1f}"
        return f"{moved}{'' if clear else ', which may be noise'}. No judge changed model or prompt."
    before, after = panel["periods"][-1]["effective_votes"]["value"], panel["effective_votes"]["value"]
    change = _described(panel["changes"][-1])
    if _is_alone(panel):
        return f"The figures are for the time since {change}."
    if before is None or after is None:
        return f"We cannot compare the panel before and after {change}."
    return f"Effective votes went from {before:.1f} to {after:.1f} when {change}."


def over_time(panel: Panel) -> Iterator[Section]:
    if not panel["trend"] and not panel["periods"]:
        return
    parts: list[Part] = [_curve(panel)] if panel["trend"] else []
    every: list[EarlierPanel | Panel] = [*panel["periods"], panel]
    steps = list(zip(panel["changes"], pairwise(every), strict=True))
    parts += [_beside(change, *panels) for change, panels in reversed(steps[-MOST_CHANGES:])]
    if len(steps) > MOST_CHANGES:
        parts.append(Text(f"These are the latest {MOST_CHANGES} changes. The JSON report has more.", "note"))
    yield Section(
        "Before and after" if _is_alone(panel) else "Over time",
        _lead(panel),
        parts,
        "Each point stands for at least 100 labelled items, in the order that they were judged. "
        * bool(panel["trend"])
        + "Different models and prompts are never pooled. The work may have changed along with them.",
        folded=not steps or "drift" in panel,
    )
