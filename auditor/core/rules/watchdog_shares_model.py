from auditor.core.events import WATCHDOG
from auditor.core.lineup.block import supervised
from auditor.core.lineup.evidence import lineup_hit
from auditor.core.lineup.remedies import move_advice
from auditor.core.lineup.seats import Lineup
from auditor.core.lineup.sharing import shared_models, unknown_models, who
from auditor.core.rules.base import HIGH, CannotTell, Outcomes, Rule, Thresholds


def check(lineup: Lineup, _: Thresholds) -> Outcomes:
    watchdogs, workers = lineup.of(WATCHDOG), supervised(lineup)
    if not workers and not all(watchdog.is_code for watchdog in watchdogs):
        yield CannotTell(
            "nothing says what the watchdog supervises; declare a generator or send `supervised_model`"
        )
    for model, sightings in shared_models(watchdogs, workers).items():
        summary = f"{model} supervises itself: it does the work, and serves the {who(sightings, WATCHDOG)}."
        yield lineup_hit(model, sightings, summary, *move_advice(sightings, WATCHDOG))
    yield from unknown_models(watchdogs, workers)


RULE = Rule(
    id="watchdog-shares-model",
    title="A watchdog supervises its own model",
    severity=HIGH,
    fires_when="A watchdog shares a model with its `supervised_model`, or else with a generator or repairer "
    "at its point.",
    why="The model that thinks a stuck run is making progress is asked whether it is making progress. "
    "An outage of that model also takes down both at once.",
    example="worker: {role: generator, model: gpt-4o}\nsupervisor: {role: watchdog, model: gpt-4o, timeout_s: 15}",
    remedy="Run the watchdog on another family, and keep a clock as the last word.",
    applies=lambda lineup: WATCHDOG in lineup.roles,
    check=check,
)
