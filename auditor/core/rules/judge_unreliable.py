from typing import Literal

from auditor.core.analysis import Analysis
from auditor.core.config import ANY, MAJORITY
from auditor.core.estimates import value_of
from auditor.core.prose import percent, percent_range
from auditor.core.results.decision import Decision, DecisionRates
from auditor.core.results.findings import Evidence
from auditor.core.results.panel import Panel
from auditor.core.rules.base import HIGH, MEDIUM, CannotTell, Hit, Outcomes, Rule, Thresholds

Kind = Literal["false_accepts", "false_rejects"]
_OTHER: dict[Kind, Kind] = {"false_accepts": "false_rejects", "false_rejects": "false_accepts"}
_TRIAL = "Try the change as an advisory judge before you switch."


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    assert analysis.panel
    panel, reasons = analysis.panel, []
    decision = panel["decision"]
    readings = [decision, decision["if_all"]] if "if_all" in decision else [decision]
    for kind in _OTHER:
        figure, limit, name = decision[kind], thresholds[kind], kind.replace("_", " ")
        shown = [_exceeds(reading, kind, limit) for reading in readings]
        if figure["value"] is None:
            reasons.append(figure["reason"])
        elif all(shown):
            yield _hit(panel, kind, thresholds)
        elif any(shown):
            reasons.append(f"{name} depend on how the judges combine; set `combine` for this point")
        elif figure["value"] > limit:
            reasons.append(f"{name} are {percent_range(figure)}, which may be chance; more labels would tell")
        elif figure["high"] > limit:
            reasons.append(f"{name} may be as high as {percent(figure['high'])}; more labels would tell")
    if reasons:
        yield CannotTell(reasons[0])


def _exceeds(rates: DecisionRates, kind: Kind, limit: float) -> bool:
    return "at_least" in rates and rates["at_least"][kind] > limit


def _hit(panel: Panel, kind: Kind, thresholds: Thresholds) -> Hit:
    decision, is_lenient = panel["decision"], kind == "false_accepts"
    errs = "passes {} of bad work" if is_lenient else "fails {} of good work"
    other = decision[_OTHER[kind]]["value"]
    is_one_sided = other is not None and other <= thresholds[_OTHER[kind]]
    remedy = _remedy(panel, kind) if is_one_sided else _both_ways(decision)
    if decision["pass_rate"]["value"] in (0, 1):
        remedy = (
            "It gives one answer to everything, so first check what it is shown and how its answer is read."
        )
    evidence: Evidence = {
        "false_accepts": decision["false_accepts"],
        "false_rejects": decision["false_rejects"],
        "traces": decision["false_accept_traces" if is_lenient else "false_reject_traces"],
    }
    return Hit(
        cause=kind.replace("_", "-"),
        components=list(panel["judges"]),
        models=[judge["model"] for judge in panel["judges"].values() if judge["model"]],
        severity=HIGH if is_lenient else MEDIUM,
        summary=f"{_subject(panel)} {errs.format(percent_range(decision[kind]))}. It passes "
        f"{percent(value_of(decision['pass_rate']))} of all work, and "
        f"{percent_range(decision['true_pass_rate'])} is really good.",
        remedy=f"{remedy} {_TRIAL}",
        evidence=evidence,
    )


def _subject(panel: Panel) -> str:
    decision = panel["decision"]
    if len(panel["judges"]) == 1:
        return next(iter(panel["judges"])) or "The judge"
    if decision["source"] == "assumed":
        return "The judges' majority, which is assumed to decide,"
    return "The judges' majority" if decision["combine"] == MAJORITY else "The judges' combined decision"


def _both_ways(decision: Decision) -> str:
    if None in (decision["false_accepts"]["value"], decision["false_rejects"]["value"]):
        return "Read the items that it got wrong, and say in the rubric what it missed."
    return (
        "It errs often in both directions, so a stricter or kinder judge would only trade one error for the "
        "other. Use another model, or give it better evidence, such as a reference answer or a test."
    )


def _remedy(panel: Panel, kind: Kind) -> str:
    decision, is_lenient = panel["decision"], kind == "false_accepts"
    combine = decision["combine"] if len(panel["judges"]) > 1 else MAJORITY
    other = percent(value_of(decision[_OTHER[kind]]))
    if combine != MAJORITY and is_lenient == (combine == ANY):
        start = "One pass is enough here" if is_lenient else "One fail is enough here"
        return f"{start}, so the judges' errors add up. {_worst(panel, kind)}"
    if not is_lenient:
        return (
            f"It passes {other} of bad work, so it errs on the strict side. Read the good items that it failed, "
            "and ease the rubric or the threshold where it asks for more than you do."
        )
    if combine != MAJORITY:
        return (
            "Every judge that saw these bad items passed them. Read them, and add a check for what they have "
            "in common, in code if you can."
        )
    return (
        f"It fails {other} of good work, so it errs on the lenient side. Read the bad items that it passed, "
        "and name their defects in the rubric, tighten the threshold, or check for them in code."
    )


def _worst(panel: Panel, kind: Kind) -> str:
    rates = {name: one[kind]["value"] or 0 for name, one in panel["judges"].items() if kind in one}
    if not any(rates.values()):
        return "Read the items that were misjudged, and mend the judge that erred most."
    worst = max(rates, key=rates.__getitem__)
    return f"Start with {worst}, whose own {kind.replace('_', ' ')} are {percent(rates[worst])}."


RULE = Rule(
    id="judge-unreliable",
    title="The decision is often wrong",
    severity=HIGH,
    fires_when="The lower limit of the share of bad work that the decision passes is above `false_accepts`. It "
    "is medium when the share of good work that it fails is above `false_rejects`. The limits hold under "
    "repeated looks.",
    why="Accuracy hides this when bad work is rare. What passes wrongly reaches your users and swells the pass "
    "rate, and what fails wrongly is repaired or thrown away for nothing.",
    example="A judge is 86% accurate, yet passes 40% of bad work: it reports 80% passes where 70% are good.",
    remedy="Read the items that it got wrong, mend the rubric or add a check in code, and try the change as an "
    "advisory judge.",
    thresholds={"false_accepts": 0.2, "false_rejects": 0.2},
    statistical=True,
    compares_judges=True,
    leads_to_trial=True,
    topic="panel",
    applies=lambda analysis: analysis.panel and analysis.panel["decision"]["items"],
    check=check,
)
