from auditor.core.analysis import Analysis
from auditor.core.events import WATCHDOG
from auditor.core.prose import counted, listed, percent_range
from auditor.core.results.findings import Evidence
from auditor.core.results.watchdog import Rate
from auditor.core.rules.base import HIGH, CannotTell, Hit, Outcomes, Rule, Thresholds, unsettled
from auditor.core.stats.sequential import exceeds
from auditor.core.watchdog.evidence import examples, killed_later
from auditor.core.watchdog.rates import mistakes, sampled

# For each rate: its name, what the watchdog did, to which runs, and the remedy.
_WORDS: dict[Rate, tuple[str, str, str, str]] = {
    "false_renew": (
        "false renewals",
        "renewed",
        "stuck run",
        "Detect repeated calls in code before the model is asked, and cap the renewals of a run.",
    ),
    "false_kill": (
        "false kills",
        "stopped",
        "healthy run",
        "Show the watchdog the run's latest results, and run it in shadow mode until it spares slow work.",
    ),
}


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    block = analysis.watchdog
    if not block or not block["judged_traces"]:
        yield CannotTell("the watchdog has not judged a run yet")
        return
    unknown = []
    for rate, (name, did, runs, remedy) in _WORDS.items():
        share = block[rate]
        if share["value"] is None:
            unknown.append(f"the rate of {name} {share['reason']}")
        elif exceeds(share, thresholds["share"]):
            wrong = mistakes(sampled(analysis.history), rate)
            names = sorted({verdict.component for verdict in wrong})
            summary = f"{listed(names)} {did} {len(wrong):,} of {counted(share['n'], runs)}: {percent_range(share)}."
            if later := block["killed_later"][rate]:
                summary += f" {killed_later(rate, later)}"
            evidence: Evidence = {}
            evidence[rate] = share
            yield Hit(rate, names, summary, remedy, evidence | examples(wrong))
        elif share["low"] > thresholds["share"]:
            unknown.append(unsettled(f"the rate of {name} is {percent_range(share)}").reason)
    if unknown:
        yield CannotTell(", and ".join(unknown))


RULE = Rule(
    id="watchdog-unreliable",
    title="The watchdog misjudges runs",
    severity=HIGH,
    fires_when="The sequential lower limit of false renewals or of false kills exceeds `share`. "
    "Each needs 30 labelled runs. A healthy run counts if any look killed it.",
    why="A watchdog that renews stuck runs bounds nothing, and one that kills healthy runs throws work away.",
    example="Of 40 runs labelled stuck, the watchdog renewed 20 at its first look.",
    remedy="Let code detect repeats and cap renewals, and try a new watchdog in shadow mode first.",
    thresholds={"share": 0.10},
    statistical=True,
    version=3,
    topic="watchdog",
    applies=lambda analysis: WATCHDOG in analysis.roles,
    check=check,
)
