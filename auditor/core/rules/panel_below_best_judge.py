from auditor.core.advice.voting import shown_by
from auditor.core.advice.words import IN_DOUBT, QUESTION, in_tenths, what_to_do
from auditor.core.analysis import Analysis
from auditor.core.config import MAJORITY
from auditor.core.estimates import estimate, value_of
from auditor.core.results.panel import Panel
from auditor.core.rules.base import MEDIUM, CannotTell, Hit, Outcomes, Rule, Thresholds, unsettled


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    panel = analysis.panel
    if panel is None:
        yield CannotTell("no verdicts yet")
    elif shown_by(panel) == "doubt":
        yield CannotTell(IN_DOUBT)
    elif "advice" not in panel:
        yield CannotTell(panel["against_best_judge"]["gain"]["reason"])
    elif (advice := panel["advice"])["conclusion"] == "unknown":
        yield CannotTell(advice["reason"])
    elif advice["alone"]["gain"]["low"] > 0:
        if advice["conclusion"] == "depends":
            yield CannotTell(f"one judge does better than a vote, but {QUESTION}")
        elif advice["alone"]["settled"] and "keep" in panel:
            yield _hit(panel)
        elif advice["conclusion"] == "trivial":
            yield CannotTell("one judge does better than the vote, but no better than a fixed answer")
        else:
            yield unsettled("one judge seems to do better than the vote")


def _hit(panel: Panel) -> Hit:
    advice = panel["advice"]
    alone = advice["alone"]
    (best,), gain = alone["judges"], alone["gain"]
    error, voted, loss = in_tenths(alone["error"], advice["error"])
    what = "error" if advice["basis"] == "accuracy" else "weighted error"
    return Hit(
        cause="",
        components=list(panel["judges"]),
        models=[judge["model"] for judge in panel["judges"].values() if judge["model"]],
        summary=f"On held-out items, the vote's {what} is {voted}, and that of {best} alone {error}. The vote "
        f"loses {100 * loss:.1f} points ({100 * gain['low']:.1f} to {100 * gain['high']:.1f}).",
        remedy=what_to_do(advice),
        evidence={
            "held_out_gain": estimate(-value_of(gain), -gain["high"], -gain["low"], gain["n"]),
            "majority_accuracy": panel["majority_accuracy"],
            "best_judge": best,
            "traces": panel["shared_miss_traces"],
        },
    )


def _has_vote(analysis: Analysis) -> bool:
    if not analysis.has_panel:
        return False
    advice = analysis.panel.get("advice") if analysis.panel else None
    return (advice["combine"] if advice else analysis.declared.combine or MAJORITY) == MAJORITY


RULE = Rule(
    id="panel-below-best-judge",
    title="The vote is worse than the best judge alone",
    severity=MEDIUM,
    fires_when="Where the judges vote, the best single judge makes fewer errors on items that had no part in "
    "choosing it, by the sequential lower limit, and the [advice](methods-advice.md) is to drop a judge. False "
    "accepts count as `false_accept_cost` says. It is not assessed while it is in doubt how the judges combine.",
    why="Every vote counts the same, so weak judges that err together outvote a strong one. The panel then "
    "costs more and decides worse.",
    example="On the LLMBar benchmark, the vote of six models is right on 55% of items and gpt-4 alone on 83%.",
    remedy="Let the best judge decide alone, or keep only a smaller panel that beats it on held-out items.",
    statistical=True,
    version=2,
    topic="panel",
    compares_judges=True,
    applies=_has_vote,
    check=check,
)
