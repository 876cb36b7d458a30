from collections.abc import Iterator
from typing import NamedTuple

from auditor.core.advice.voting import combine_of, shown_by
from auditor.core.advice.words import IN_DOUBT, what_to_do
from auditor.core.analysis import Analysis
from auditor.core.config import ALL, CASCADE
from auditor.core.estimates import Estimate, value_of
from auditor.core.prose import counted, percent
from auditor.core.results.findings import Evidence
from auditor.core.results.panel import Cofailure, Correlation, Panel
from auditor.core.rules.base import HIGH, MEDIUM, CannotTell, Hit, Outcomes, Rule, Thresholds, unsettled
from auditor.core.stats.sequential import ONE_SIDED, level, widened
from auditor.core.words import FAIL

# The smallest samples that give effective votes.
MIN_ITEMS, MIN_BAD_ITEMS = 100, 30
# No shuffle test gives less.
_SMALLEST_P = 1 / 2000


class _Items(NamedTuple):
    """All the labelled items, or the bad ones."""

    are_bad: bool
    judges: int
    votes: Estimate
    cofailure: Cofailure
    correlation: Correlation


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    panel = analysis.panel
    if panel is None or shown_by(panel) == "doubt":
        yield CannotTell("no verdicts yet" if panel is None else IN_DOUBT)
        return
    few = [one for one in _measured(panel) if one.votes["high"] < thresholds["votes_share"] * one.judges]
    if found := [one for one in few if _is_beyond_chance(one.cofailure, thresholds["p"])]:
        yield _hit(panel, found, thresholds["removed_share"])
    elif panel["effective_votes"]["value"] is None:
        yield CannotTell(panel["effective_votes"]["reason"])
    elif untested := [one for one in few if one.cofailure["p"] is None]:
        yield CannotTell(untested[0].cofailure["reason"])
    elif any((one.cofailure["p"] or 0) <= thresholds["p"] for one in few):
        yield unsettled("the judges seem to err on the same items")
    elif (bad := _bad_labels(panel)) is not None and bad < MIN_BAD_ITEMS:
        yield CannotTell(f"needs {MIN_BAD_ITEMS} labelled bad items, to see if the same ones pass; has {bad}")


def _measured(panel: Panel) -> Iterator[_Items]:
    if (votes := panel["effective_votes"])["value"] is not None:
        yield _Items(False, panel["measured_judges"], votes, panel["cofailure"], panel["correlation"])
    for one in panel.get("by_class", ()):
        if one["truth"] == FAIL and "cofailure" in one:
            yield _Items(
                True, one["measured_judges"], one["effective_votes"], one["cofailure"], one["correlation"]
            )


def _bad_labels(panel: Panel) -> int | None:
    """None where the labels do not say pass and fail."""
    judges = panel["judges"].values()
    if not any("false_accepts" in one or "false_rejects" in one for one in judges):
        return None
    return max((one["false_accepts"].get("n", 0) for one in judges if "false_accepts" in one), default=0)


def _is_beyond_chance(test: Cofailure, p: float) -> bool:
    return test["p"] is not None and test["p"] <= max(level(test["n"], alpha=p), min(p, _SMALLEST_P))


def _hit(panel: Panel, found: list[_Items], little: float) -> Hit:
    first, last = found[0], found[-1]
    summary = f"{counted(first.judges, 'judge')} are worth {_votes(first)}: they err on the same items."
    evidence: Evidence = {
        "effective_votes": panel["effective_votes"],
        "cofailure": first.cofailure,
        "traces": panel["shared_miss_traces"],
    }
    if first.are_bad:
        summary = (
            f"On bad work, {counted(first.judges, 'judge')} are worth {_votes(first)}: the same items pass."
        )
    elif last.are_bad:
        summary += f" On bad work they are worth {value_of(last.votes):.1f}."
    if last.are_bad:
        evidence["effective_votes_on_bad_items"] = last.votes
    severity, shares = MEDIUM, panel.get("errors_removed", {})
    for one in found:
        # Judges that must all pass are there to stop bad work, and add false rejects by design.
        on_bad = one.are_bad or combine_of(panel) in (ALL, CASCADE)
        removed = shares.get("bad_items") if on_bad else shares.get("overall")
        if removed and widened(removed, MIN_BAD_ITEMS if on_bad else MIN_ITEMS, ONE_SIDED)[1] < little:
            most = f"at most {percent(removed['high'])}" if removed["high"] > 0 else "none"
            errors = "false accepts" if on_bad else "errors"
            summary += f" Together they remove {most} of the best judge's {errors}."
            severity, evidence["errors_removed"] = HIGH, removed
            break
    change = f"{what_to_do(panel['advice'])} " if "keep" in panel else ""
    return Hit(
        cause="",
        components=list(panel["judges"]),
        models=[judge["model"] for judge in panel["judges"].values() if judge["model"]],
        severity=severity,
        summary=summary,
        remedy=f"{change}{_closest_pair(first.correlation)} More of the same will not help: try another family, "
        "or other evidence such as a test, as an advisory judge. Check the labels of the items that all missed, "
        "since a wrong label looks the same.",
        evidence=evidence,
    )


def _votes(items: _Items) -> str:
    votes = items.votes
    return f"{value_of(votes):.1f} independent votes ({votes['low']:.1f} to {votes['high']:.1f})"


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
    severity=MEDIUM,
    fires_when="Among all labelled items or among the bad ones, the upper limit of effective votes is under "
    "`votes_share` of the judges, and the shuffle test reaches the sequential level of `p`. It is high when the "
    "sequential upper limit of the share of the best judge's errors that the panel removes there is under "
    "`removed_share`. It is not assessed while it is in doubt how the judges combine.",
    why="Voting corrects an error only when most judges avoid it. Judges that miss the same items cost "
    "as much as a panel and protect like one or two.",
    example="Six models on the LLMBar benchmark are worth 2.1 independent votes.",
    remedy="Try another family or another source of evidence as an advisory judge.",
    thresholds={"votes_share": 0.75, "p": 0.05, "removed_share": 0.25},
    version=2,
    statistical=True,
    topic="panel",
    compares_judges=True,
    leads_to_trial=True,
    applies=lambda analysis: analysis.has_panel,
    check=check,
)
