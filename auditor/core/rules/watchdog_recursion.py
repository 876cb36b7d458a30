from auditor.core.analysis import Analysis
from auditor.core.events import WATCHDOG, Watchdog
from auditor.core.lineup.evidence import declared_hit
from auditor.core.prose import listed
from auditor.core.rules.base import HIGH, CannotTell, Outcomes, Rule, Thresholds
from auditor.core.watchdog.evidence import sourced_hit

RECENT_CALLS = 20


def _recent(analysis: Analysis) -> list[Watchdog]:
    """Each watchdog's last calls, so that the finding ends once a fix is deployed."""
    calls = analysis.history.of(Watchdog).by(lambda verdict: verdict.component)
    return [verdict for name in sorted(calls) for verdict in calls[name][-RECENT_CALLS:]]


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    watchdogs, recent = analysis.stated(WATCHDOG), _recent(analysis)
    leased = [one for one in watchdogs if one.under_lease]
    seen = [verdict for verdict in recent if verdict.under_lease]
    if leased or seen:
        names = [one.name for one in leased] + [verdict.component for verdict in seen]
        summary = f"{listed(names)} runs under a renewable lease itself, so it would need a watchdog too."
        remedy, at = "Run it outside the lease, under a fixed timeout", leased[0].at if leased else None
        yield sourced_hit("lease", names, summary, remedy, at, seen, declared=bool(leased))
    if untimed := [one for one in watchdogs if (one.timeout_s or 0) <= 0]:
        names, at = [one.name for one in untimed], untimed[0].at
        summary = f"{listed(names)} has no timeout, so when it hangs nothing ends the run."
        yield declared_hit(
            "timeout", names, summary, f"Enforce one, and declare it as `timeout_s` ({at}).", at
        )
    if not watchdogs and all(verdict.under_lease is None for verdict in recent):
        yield CannotTell("nothing says how the watchdog is bounded; declare `timeout_s` and `under_lease`")


RULE = Rule(
    id="watchdog-recursion",
    title="Nothing watches the watchdog",
    severity=HIGH,
    fires_when="The watchdog runs under a renewable lease itself, or is declared without a timeout.",
    why="A chain of supervisors must end in a clock, or a hang in the last one keeps everything alive.",
    example="supervisor: {role: watchdog, model: gpt-4o-mini, under_lease: true}",
    remedy="Give the watchdog a short, fixed timeout that nothing can renew.",
    topic="watchdog",
    applies=lambda analysis: WATCHDOG in analysis.roles,
    check=check,
)
