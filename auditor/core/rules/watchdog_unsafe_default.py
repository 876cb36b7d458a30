from auditor.core.analysis import Analysis
from auditor.core.events import WATCHDOG, Watchdog
from auditor.core.prose import listed
from auditor.core.rules.base import HIGH, CannotTell, Outcomes, Rule, Thresholds
from auditor.core.watchdog.evidence import sourced_hit

# For each trigger: the unsafe actions, the harm that they do, and the safe action.
UNSAFE = {
    "lease": (("cancel", "intervene"), "a live operation is interrupted", "renew"),
    "budget": (("renew",), "a spent budget is renewed", "intervene"),
}


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    watchdogs = analysis.stated(WATCHDOG)
    # A default is code, so the latest failure on each trigger shows what it is now.
    defaulted = analysis.history.of(Watchdog).where(lambda one: one.error and one.trigger and one.action)
    latest = {key: own[-1] for key, own in defaulted.by(lambda one: (one.component, one.trigger)).items()}
    for trigger, (actions, harm, safe) in UNSAFE.items():
        defaults = {one.name: one.on_failure[trigger] for one in watchdogs if trigger in one.on_failure}
        unsafe = {name: action for name, action in defaults.items() if action.text in actions}
        seen = [one for one in latest.values() if one.trigger == trigger and one.action in actions]
        if unsafe or seen:
            names = [*unsafe, *sorted(verdict.component for verdict in seen)]
            at = next((action.at for action in unsafe.values()), None)
            summary = f"When {listed(names)} itself fails, {harm}."
            remedy = f"Make `{safe}` its default on the {trigger} trigger"
            yield sourced_hit(trigger, names, summary, remedy, at, seen, declared=bool(unsafe))
    if not latest and not any(one.on_failure for one in watchdogs):
        yield CannotTell("nothing says what happens when the watchdog fails; declare `on_failure`")


RULE = Rule(
    id="watchdog-unsafe-default",
    title="The watchdog fails unsafely",
    severity=HIGH,
    fires_when="Its own failure cancels or intervenes in a live operation, or renews a spent budget.",
    why="A watchdog's outage says nothing about the run. It should neither kill healthy work nor lift a limit.",
    example="supervisor: {role: watchdog, timeout_s: 15, on_failure: {lease: cancel, budget: renew}}",
    remedy="On failure, renew a lease and intervene on a budget.",
    topic="watchdog",
    applies=lambda analysis: WATCHDOG in analysis.roles,
    check=check,
)
