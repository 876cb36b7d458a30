from auditor.core.analysis import Analysis
from auditor.core.events import WATCHDOG
from auditor.core.lineup.evidence import declared_hit
from auditor.core.prose import listed
from auditor.core.rules.base import HIGH, CannotTell, Outcomes, Rule, Thresholds


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    watchdogs = analysis.stated(WATCHDOG)
    if leased := [one for one in watchdogs if one.under_lease]:
        names, at = [one.name for one in leased], leased[0].at
        summary = f"{listed(names)} runs under a renewable lease itself, so it would need a watchdog too."
        yield declared_hit(
            "lease", names, summary, f"Run it outside the lease, under a fixed timeout ({at}).", at
        )
    if untimed := [one for one in watchdogs if (one.timeout_s or 0) <= 0]:
        names, at = [one.name for one in untimed], untimed[0].at
        summary = f"{listed(names)} has no timeout, so when it hangs nothing ends the run."
        yield declared_hit(
            "timeout", names, summary, f"Enforce one, and declare it as `timeout_s` ({at}).", at
        )
    if not watchdogs:
        yield CannotTell("nothing says how the watchdog is bounded; declare `timeout_s` and `under_lease`")


RULE = Rule(
    id="watchdog-recursion",
    title="Nothing watches the watchdog",
    severity=HIGH,
    fires_when="The watchdog runs under a renewable lease itself, or is declared without a timeout.",
    why="A chain of supervisors must end in a clock, or a hang in the last one keeps everything alive.",
    example="supervisor: {role: watchdog, model: gpt-4o-mini, under_lease: true}",
    remedy="Give the watchdog a short, fixed timeout that nothing can renew.",
    applies=lambda analysis: WATCHDOG in analysis.roles,
    check=check,
)
