from auditor.core.analysis import Analysis
from auditor.core.config import ALL, CASCADE
from auditor.core.prose import percent
from auditor.core.results.decision import Informedness
from auditor.core.results.findings import Evidence
from auditor.core.results.panel import JudgeFigures, Panel
from auditor.core.rules.base import HIGH, MEDIUM, Hit, Outcomes, Rule, Thresholds
from auditor.core.rules.judges import doubts, models_of
from auditor.core.stats.sequential import widened

INFORMEDNESS = 0.2
# A judge that gives one answer more often than this is said to give it always.
_ALWAYS = 0.98
_REPLACE = "Change its prompt or model, and try that as an advisory judge."
_ONE_THING = "it may check one thing only; send its `criterion`, and labels that name it"
_OWN_LABELS = "If it checks one thing only, send its `criterion` and label that, before you change it."

# A summary, a remedy and the evidence.
Found = tuple[str, str, Evidence]


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    assert analysis.panel
    panel, least = analysis.panel, thresholds["informedness"]
    is_alone = len(panel["judges"]) == 1
    reasons: dict[str, str | None] = {}
    for name, judge in panel["judges"].items():
        by_verdict = panel["decision"]["informedness"].get(name)
        answers = [
            _by_scores(name or "The judge", judge, thresholds["rank_correlation"]),
            by_verdict and _by_verdicts(name or "The judge", by_verdict, judge, least, panel),
        ]
        if found := next((one for one in answers if isinstance(one, tuple)), None):
            summary, remedy, evidence = found
            if not is_alone and "criteria" not in panel:
                remedy += f" {_OWN_LABELS}"
            severity = HIGH if is_alone else MEDIUM
            yield Hit(name, [name], summary, remedy, evidence, models_of(analysis, name), severity)
        else:
            reasons[name] = next((one for one in answers if isinstance(one, str)), None)
    yield from doubts(reasons)


def _by_verdicts(
    name: str, own: Informedness, judge: JudgeFigures, least: float, panel: Panel
) -> Found | str | None:
    """What was found, or why that cannot be told, or None when the judge is informative."""
    figure, decision = own["estimate"], panel["decision"]
    if own.get("at_most", 1) >= least:
        if figure["value"] is None:
            return figure["reason"]
        if figure["low"] >= least:
            return None
        return _ONE_THING if "if_all" in decision else "its verdicts may say little; more labels would tell"
    is_inverted = own["at_most"] < 0 and figure["value"] is not None
    is_constant = max(own["passes"], 1 - own["passes"]) == 1
    if len(panel["judges"]) > 1 and "criteria" not in panel and not is_inverted and not is_constant:
        # A check for one rare defect passes most bad work, and is right to.
        catches_some = figure["value"] is None or figure["low"] > 0
        if "if_all" in decision or (decision["combine"] in (ALL, CASCADE) and catches_some):
            return _ONE_THING
    evidence: Evidence = {"informedness": figure, "traces": decision["false_accept_traces"]}
    if is_inverted:
        return (
            f"{name} says the opposite of the labels: it passes bad work more often than good.",
            "Check how its answer is read. It may answer “is there a defect?”, or score a risk: if so, set "
            "`pass`, or its `answer`, to say which answers pass.",
            evidence,
        )
    if own["passes"] > _ALWAYS or own["passes"] < 1 - _ALWAYS:
        does = "passes" if own["passes"] > _ALWAYS else "fails"
        summary = f"{name} {does} {percent(max(own['passes'], 1 - own['passes']))} of all work, good or bad."
        remedy = f"Check that it is shown the work, and that no default stands in for its answer. {_REPLACE}"
    else:
        summary, remedy = (
            f"{name} passes bad work about as often as good, so its verdicts say nothing.",
            _REPLACE,
        )
    if "rank_correlation" in judge and widened(judge["rank_correlation"])[0] > least:
        remedy = "Its scores do follow the labels, so move the `threshold` that reads them."
    return summary, remedy, evidence


def _by_scores(name: str, judge: JudgeFigures, least: float) -> Found | str | None:
    if (figure := judge.get("rank_correlation")) is None:
        return None
    if figure["value"] is None:
        return figure["reason"]
    # Where nearly all labels are alike, even a perfect judge has a low correlation.
    least *= judge.get("rank_ceiling", 1)
    if (high := widened(figure)[1]) >= least:
        return "its scores may say little; more labels would tell" if figure["low"] < least else None
    measured = (
        f"their rank correlation is {figure['value']:.2f} ({figure['low']:.2f} to {figure['high']:.2f})"
    )
    measured += f", {figure['note']}" if "note" in figure else ""
    if high < 0:
        return (
            f"The scores of {name} run against the labels: {measured}.",
            "Check which end of its scale means good, in its prompt and in the labels. If low is meant to be "
            "good, turn the scores round before you send them.",
            {"rank_correlation": figure},
        )
    return (
        f"The scores of {name} say nothing of the labels: {measured}.",
        _REPLACE,
        {"rank_correlation": figure},
    )


def _applies(analysis: Analysis) -> bool:
    panel = analysis.panel
    if panel is None:
        return False
    return bool(panel["decision"]["informedness"]) or any(
        "rank_correlation" in one for one in panel["judges"].values()
    )


RULE = Rule(
    id="judge-uninformative",
    title="A judge's answers say nothing",
    severity=HIGH,
    fires_when="The upper limit of 1 − false accepts − false rejects is under `informedness`; or that of the "
    "scores' rank correlation with the labels is under `rank_correlation`, as a share of a perfect judge's. It is "
    "medium when other judges decide with it. The limits hold under repeated looks.",
    why="A judge that passes everything looks accurate wherever most work is good. It costs as much as a check, "
    "and checks nothing.",
    example="A judge passes every item. Since 3% of the work is bad, it is 97% accurate.",
    remedy="Check how its answer is read and what it is shown. Then change its prompt or model.",
    thresholds={"informedness": INFORMEDNESS, "rank_correlation": 0.2},
    statistical=True,
    compares_judges=True,
    leads_to_trial=True,
    topic="panel",
    applies=_applies,
    check=check,
)
