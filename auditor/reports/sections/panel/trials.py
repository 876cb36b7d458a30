"""Each advisory judge against the live decision."""

from collections.abc import Iterator

from auditor.core.events import REPAIRER
from auditor.core.prose import counted, listed
from auditor.core.results.panel import Panel
from auditor.core.results.trials import RateName, Trial
from auditor.reports.layout import Cell, Figure, Part, Row, Section, Table, Text
from auditor.reports.sections.cells import decimals, estimate_cell, interval

MOST_HEADLINES = 3
_RESULTS = {
    "better": ("is better than", "good"),
    "no-worse": ("is no worse than", "good"),
    "worse": ("is worse than", "bad"),
    "undecided": ("is not yet known to be as good as", "warn"),
}
_RATES: dict[RateName, str] = {
    "false_accepts": "Bad work that passes",
    "false_rejects": "Good work that fails",
    "errors": "Wrong answers",
}
_SHARES = {
    "key": "the same model as",
    "model": "the same model as",
    "fallback": "the same model, after a fallback, as",
    "family": "the same family of models as",
}
_METHOD = (
    "Both sides are measured on the same items, so the live figures can differ a little from the point's own. "
    "Better: one error rate is significantly lower, and the other at most 5 points higher (10 at its upper "
    "limit, when the errors surely cost less in all). No worse: both are at most 5 points higher. Worse: one is "
    "significantly higher, and the errors cost no less. Significance allows for looking again after every label. "
    "To be called better or no worse, the candidate is taken to be wrong wherever it gave no answer."
)


def headline(panel: Panel) -> list[Figure]:
    """A card has room for a few. A trial that is worse or undecided is also named by its rule."""
    busiest = sorted(panel.get("trials", {}).items(), key=lambda one: -one[1]["items"])
    return [
        Figure(f"Trial of {name}", trial["result"].replace("-", " "), _in_short(trial), trial["reason"])
        for name, trial in busiest[:MOST_HEADLINES]
    ]


def _in_short(trial: Trial) -> str:
    changes = [
        f"{key.replace('_', ' ')} {_points(by)}"
        for key in _RATES
        if (rate := trial.get(key)) and (by := rate["difference"]["value"]) is not None
    ]
    return f"against {live_name(trial)}" + f": {', '.join(changes)} points" * bool(changes)


def trials(panel: Panel) -> Iterator[Section]:
    return (trial_section(name, trial) for name, trial in panel.get("trials", {}).items())


def live_name(trial: Trial) -> str:
    return trial["against"] if len(trial["live_judges"]) == 1 else "the live decision"


def trial_section(name: str, trial: Trial) -> Section:
    verb, tone = _RESULTS[trial["result"]]
    rows: list[Row] = [
        [
            title,
            estimate_cell(rate["live"]),
            estimate_cell(rate["candidate"]),
            estimate_cell(rate["difference"], _points),
        ]
        for key, title in _RATES.items()
        if (rate := trial.get(key)) and rate["difference"]["value"] is not None
    ]
    parts: list[Part] = (
        [Table(("", live_name(trial), name, "Difference, in points"), rows, 1)] if rows else []
    )
    if facts := " ".join(_facts(trial)):
        parts.append(Text(facts, "note"))
    parts += (Text(sentence, "gap") for sentence in _sharing(trial))
    return Section(
        f"Trial of {name}",
        f"{name} {verb} {live_name(trial)}. {trial['reason']}",
        parts,
        _METHOD,
        badge=Cell(trial["result"].replace("-", " "), tone=tone),
    )


def _points(share: float) -> str:
    return f"{100 * share:+z.1f}".replace("-", "−")


def _facts(trial: Trial) -> Iterator[str]:
    if trial["items"]:
        silent = f", and it gave no answer on {trial['unanswered']:,}" * bool(trial["unanswered"])
        yield f"They disagree on {trial['disagreements']:,} of {counted(trial['items'], 'item')}{silent}."
    show = decimals(2)
    if correlations := [
        f"{show(phi['value'])} ({interval(phi, show)}) with those of {judge}"
        for judge, phi in trial["correlations"].items()
        if phi["value"] is not None
    ]:
        yield f"Its errors have a correlation of {listed(correlations, most=8)}."
    repairers = {one["shares"] for one in trial["would_check"] if one["role"] == REPAIRER}
    if repairers == {"distinct"}:
        yield "It shares no model or family with the repairer."


def _sharing(trial: Trial) -> Iterator[str]:
    for shares, words in _SHARES.items():
        if others := [
            f"{one['role']} {one['component']}" for one in trial["would_check"] if one["shares"] == shares
        ]:
            yield f"It runs on {words} {listed(others)}, whose work it would check."
    if (
        trial["items"]
        and trial["shares_repairer_model"] is None
        and any(one["role"] == REPAIRER for one in trial["would_check"])
    ):
        yield "Whether it shares the repairer's model cannot be told, since one of the two models is unknown."
