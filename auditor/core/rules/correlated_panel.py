from auditor.core.analysis import Analysis
from auditor.core.prose import counted
from auditor.core.results.panel import Correlation
from auditor.core.rules.base import HIGH, CannotTell, Hit, Outcomes, Rule, Thresholds


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    panel = analysis.panel
    if panel is None:
        yield CannotTell("no verdicts yet")
        return
    votes, cofailure = panel["effective_votes"], panel["cofailure"]
    if votes["value"] is None:
        yield CannotTell(votes["reason"])
        return
    judges = panel["measured_judges"]
    if votes["high"] >= thresholds["votes_share"] * judges:
        return
    if cofailure["p"] is None:
        yield CannotTell(cofailure["reason"])
    elif cofailure["p"] <= thresholds["p"]:
        yield Hit(
            cause="",
            components=list(panel["judges"]),
            models=[judge["model"] for judge in panel["judges"].values() if judge["model"]],
            summary=f"{counted(judges, 'judge')} are worth {votes['value']:.1f} independent votes "
            f"({votes['low']:.1f} to {votes['high']:.1f}): they err on the same items.",
            remedy=f"{_closest_pair(panel['correlation'])} Replace one of them with a judge of another "
            "family or with other evidence, such as a test or a reference answer. More of the same will not help.",
            evidence={
                "effective_votes": votes,
                "cofailure": cofailure,
                "traces": panel["shared_miss_traces"],
            },
        )


def _closest_pair(correlation: Correlation) -> str:
    phi, one, other = max(
        (phi, row, column)
        for row, phis in enumerate(correlation["phi"])
        for column, phi in enumerate(phis[:row])
        if phi is not None
    )
    return f"{correlation['judges'][other]} and {correlation['judges'][one]} overlap most (φ = {phi:.2f})."


RULE = Rule(
    id="correlated-panel",
    title="The panel's judges err together",
    severity=HIGH,
    fires_when="The upper limit of effective votes is under `votes_share` of the judges, and the shuffle "
    "test gives at most `p`.",
    why="Voting corrects an error only when most judges avoid it. Judges that miss the same items cost "
    "as much as a panel and protect like one or two.",
    example="Six models on the LLMBar benchmark are worth 2.1 independent votes.",
    remedy="Replace the judges that overlap most with another family or another source of evidence.",
    thresholds={"votes_share": 0.75, "p": 0.05},
    statistical=True,
    topic="panel",
    compares_judges=True,
    leads_to_trial=True,
    applies=lambda analysis: analysis.has_panel,
    check=check,
)
