"""Can I trust this decision? How much bad work passes, how much good work fails, and the true pass rate."""

from collections.abc import Iterator
from dataclasses import replace

from auditor.core.config import ALL, ANY, CASCADE, MAJORITY
from auditor.core.estimates import Estimate, value_of
from auditor.core.prose import percent
from auditor.core.results.decision import Decision, DecisionRates, Stage
from auditor.core.results.panel import Panel
from auditor.reports.layout import Figure, Figures, Part, Row, Section, Table, Text, items_with
from auditor.reports.sections.cells import estimate_cell, estimate_figure, interval, sentence
from auditor.reports.sections.panel import drift

TITLE = "Can I trust this decision?"
WORK_PASSES = {
    MAJORITY: "most judges pass it",
    ALL: "every judge passes it",
    ANY: "any judge passes it",
    CASCADE: "each judge in turn passes it",
}
_BAD = "False accepts: of the work that is really bad, the share that was passed."
_GOOD = "False rejects: of the work that is really good, the share that was failed."
_TRUE = "The share of all judged work that is really good, from the verdicts and the labels together."
_PRECISION = "Of the work that was passed, the share that is really good."
# Wider than ±10 points.
_ROUGH = 0.2
_METHOD = (
    "Items are grouped by their verdicts. Each group's labels give its share of good work, which is "
    "weighted by the group's share of all items, so labelling more failures than passes does no harm. Intervals "
    "are 95%, from 1,000 draws."
)


def of(panel: Panel) -> Decision | None:
    """None for classes and scores, and in a result that was stored before decisions were measured."""
    decision = panel.get("decision")
    return decision if decision and (decision["items"] or decision["notes"]) else None


def headline(panel: Panel) -> list[Figure]:
    if (decision := of(panel)) is None:
        return []
    bad = estimate_figure(
        "Bad work that passes", decision["false_accepts"], help=_BAD, query=items_with("false-accepts")
    )
    if decision["true_pass_rate"]["value"] is None:
        return [
            bad,
            *_known("Passed work that is good", decision["precision"], _PRECISION),
            *_pass_rate(decision),
        ]
    good = estimate_figure(
        "Good work that fails", decision["false_rejects"], help=_GOOD, query=items_with("false-rejects")
    )
    true = estimate_figure("True pass rate", decision["true_pass_rate"], help=_TRUE)
    passes = "the judge passes" if len(panel["judges"]) == 1 else "the judges pass"
    readings = [decision, decision["if_all"]] if "if_all" in decision else [decision]
    rates = " or ".join(dict.fromkeys(percent(value_of(one["pass_rate"])) for one in readings))
    detail = f"{interval(decision['true_pass_rate'])} · {passes} {rates}"
    figures = [bad, good, replace(true, detail=detail)]
    if "if_all" in decision:
        return [
            *map(
                _if_all, figures, (decision["if_all"]["false_accepts"], decision["if_all"]["false_rejects"])
            ),
            figures[2],
        ]
    return figures


def _if_all(figure: Figure, strict: Estimate) -> Figure:
    if strict["value"] is None or percent(strict["value"]) == figure.value:
        return figure
    other = percent(strict["value"])
    return replace(
        figure, value=f"{figure.value} or {other}", detail="by majority, or if all must pass", query=""
    )


def _known(label: str, estimate: Estimate, help: str) -> list[Figure]:
    return [] if estimate["value"] is None else [estimate_figure(label, estimate, help=help)]


def _pass_rate(decision: Decision) -> list[Figure]:
    return _known(
        "Pass rate", decision["pass_rate"], "The share of the work that was passed, rightly or not."
    )


def sections(panel: Panel) -> Iterator[Section]:
    if (decision := of(panel)) is None:
        return
    parts: list[Part] = []
    if "if_all" in decision and _differs(decision, decision["if_all"]):
        parts.append(_both(decision, decision["if_all"]))
    else:
        parts.append(Figures(headline(panel)))
    parts += drift.caution(panel)
    if stages := decision.get("stages"):
        parts.append(_stages(stages))
    if combining := _combining(panel, decision):
        parts.append(Text(combining, "gap" if "if_all" in decision else "note"))
    notes = [decision["labels_needed"]["reason"]] * (
        _has_rates(decision) and decision["labels_needed"]["more"] > 0
    )
    if notes := notes + decision["notes"]:
        parts.append(Text(" ".join(notes), "note"))
    yield Section(TITLE, _lead(panel, decision), parts, _METHOD)


def _has_rates(decision: Decision) -> bool:
    return decision["true_pass_rate"]["value"] is not None


def _differs(one: DecisionRates, other: DecisionRates) -> bool:
    """Two judges' majority passes only what both pass."""
    return one["pass_rate"] != other["pass_rate"]


def _lead(panel: Panel, decision: Decision) -> str:
    bad, good = _plainly(decision["false_accepts"]), _plainly(decision["false_rejects"])
    if "if_all" in decision and _differs(decision, decision["if_all"]):
        return "That depends on how your judges combine, which the data cannot tell."
    if not _has_rates(decision):
        return "We cannot tell yet how much bad work passes."
    who = "Your judge passes" if len(panel["judges"]) == 1 else "Together, your judges pass"
    fails = "fails" if len(panel["judges"]) == 1 else "fail"
    if bad is None:
        return f"We cannot tell yet how much bad work passes. {sentence(decision['false_accepts']['reason'])}"
    return f"{who} {bad} of bad work{'' if good is None else f', and {fails} {good} of good work'}."


def _plainly(figure: Estimate) -> str | None:
    """A report's summary quotes the lead alone, so a rough figure is given as its range."""
    if figure["value"] is None:
        return None
    if figure["high"] - figure["low"] > _ROUGH:
        return f"between {percent(figure['low'])} and {percent(figure['high'])}"
    return percent(figure["value"])


def _combining(panel: Panel, decision: Decision) -> str | None:
    rule = WORK_PASSES[decision["combine"]]
    if "criteria" in panel and decision["source"] == "observed":
        return "The verdicts are on different criteria, so work passes when it meets them all."
    if len(panel["judges"]) < 2:
        return None
    if "if_all" in decision:
        return (
            "Most items that only some judges failed are bad. Either your judges check different things and all "
            "must pass, or they vote and are lenient. Which is it? Set the point's `combine` to `all` or "
            "`majority`."
        )
    return {
        "declared": f"Work passes when {rule}, as the configuration says.",
        "observed": "Each judge sees only what those before it passed, so this is read as a cascade.",
        "assumed": f"We assume that work passes when {rule}. If not, set the point's `combine`.",
    }[decision["source"]]


def _both(majority: DecisionRates, strict: DecisionRates) -> Table:
    rows: list[Row] = [
        [
            name,
            estimate_cell(one["false_accepts"], query=items_with("false-accepts", if_all=one is strict)),
            estimate_cell(one["false_rejects"], query=items_with("false-rejects", if_all=one is strict)),
            estimate_cell(one["pass_rate"]),
            estimate_cell(majority["true_pass_rate"]),
        ]
        for name, one in (("The majority decides", majority), ("All must pass", strict))
    ]
    return Table(
        ("If", "Bad work that passes", "Good work that fails", "Pass rate", "True pass rate"), rows, 1
    )


def _stages(stages: list[Stage]) -> Table:
    rows: list[Row] = [
        [
            f"{place}. {stage['judge']}",
            f"{stage['saw']:,}",
            f"{stage['failed']:,}",
            estimate_cell(stage["bad_removed"]),
            estimate_cell(stage["good_removed"]),
        ]
        for place, stage in enumerate(stages, 1)
    ]
    return Table(("Stage", "Saw", "Failed", "Removes, of all bad work", "Of all good work"), rows, 1)
