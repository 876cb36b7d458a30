from auditor.core.analysis import Analysis
from auditor.core.events import WATCHDOG
from auditor.core.lineup.evidence import declared_hit
from auditor.core.prose import listed
from auditor.core.rules.base import HIGH, CannotTell, Outcomes, Rule, Thresholds

# For each trigger: the unsafe actions, the harm that they do, and the safe action.
UNSAFE = {
    "lease": (("cancel", "intervene"), "a live operation is interrupted", "renew"),
    "budget": (("renew",), "a spent budget is renewed", "intervene"),
}


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    watchdogs = analysis.stated(WATCHDOG)
    for trigger, (actions, harm, safe) in UNSAFE.items():
        defaults = {one.name: one.on_failure[trigger] for one in watchdogs if trigger in one.on_failure}
        if unsafe := {name: action for name, action in defaults.items() if action.text in actions}:
            at = next(iter(unsafe.values())).at
            summary = f"When {listed(unsafe)} itself fails, {harm}."
            remedy = f"Make `{safe}` its default on the {trigger} trigger ({at})."
            yield declared_hit(trigger, list(unsafe), summary, remedy, at)
    if not any(one.on_failure for one in watchdogs):
        yield CannotTell("nothing says what happens when the watchdog fails; declare `on_failure`")


RULE = Rule(
    id="watchdog-unsafe-default",
    title="The watchdog fails unsafely",
    severity=HIGH,
    fires_when="Its own failure cancels or intervenes in a live operation, or renews a spent budget.",
    why="A watchdog's outage says nothing about the run. It should neither kill healthy work nor lift a limit.",
    example="supervisor: {role: watchdog, timeout_s: 15, on_failure: {lease: cancel, budget: renew}}",
    remedy="On failure, renew a lease and intervene on a budget.",
    applies=lambda analysis: WATCHDOG in analysis.roles,
    check=check,
)
