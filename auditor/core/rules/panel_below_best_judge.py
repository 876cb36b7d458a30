from auditor.core.analysis import Analysis
from auditor.core.estimates import value_of
from auditor.core.prose import listed, percent
from auditor.core.results.panel import Recommendation
from auditor.core.rules.base import MEDIUM, CannotTell, Hit, Outcomes, Rule, Thresholds


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    panel = analysis.panel
    if panel is None:
        yield CannotTell("no verdicts yet")
        return
    gain = panel["against_best_judge"]["gain"]
    if gain["value"] is None:
        yield CannotTell(gain["reason"])
    elif gain["high"] < 0:
        best, voting = panel["against_best_judge"]["judge"], panel["voting"]
        yield Hit(
            cause="",
            components=list(panel["judges"]),
            models=[judge["model"] for judge in panel["judges"].values() if judge["model"]],
            summary=f"The vote of {voting['judges']} judges is right on "
            f"{percent(value_of(panel['majority_accuracy']))} of items, and {best} alone on "
            f"{percent(value_of(voting['best_accuracy']))}. On held-out items the vote loses "
            f"{-100 * gain['value']:.1f} points ({-100 * gain['high']:.1f} to {-100 * gain['low']:.1f}).",
            remedy=_remedy(best, panel["recommendation"]),
            evidence={
                "held_out_gain": gain,
                "majority_accuracy": panel["majority_accuracy"],
                "best_judge": best,
                "traces": panel["shared_miss_traces"],
            },
        )


def _remedy(best: str, advice: Recommendation) -> str:
    if advice["recommended"]:
        return f"Let {listed(advice['judges'])} vote without the others: together they beat {best} alone."
    return f"Let {best} decide alone, or replace the weaker judges that outvote it."


RULE = Rule(
    id="panel-below-best-judge",
    title="The vote is worse than the best judge alone",
    severity=MEDIUM,
    fires_when="The upper limit of the whole panel's gain over its best single judge, measured on items that "
    "had no part in choosing that judge, is below zero.",
    why="Every vote counts the same, so weak judges that err together outvote a strong one. The panel then "
    "costs more and decides worse.",
    example="On the LLMBar benchmark, the vote of six models is right on 55% of items and gpt-4 alone on 83%.",
    remedy="Let the best judge decide alone, or keep only a smaller panel that beats it on held-out items.",
    statistical=True,
    topic="panel",
    compares_judges=True,
    applies=lambda analysis: analysis.has_panel,
    check=check,
)
