"""False renewals and false kills, from runs that were labelled stuck or healthy."""

from collections.abc import Iterable

from auditor.core.columns.rows import Rows
from auditor.core.estimates import proportion
from auditor.core.events import Event, Watchdog
from auditor.core.history import HEALTHY, STUCK, History
from auditor.core.prose import counted
from auditor.core.results.watchdog import Mistakes, Rate, RunLabelsNeeded, WatchdogRates

MIN_RUNS = 30
# Below this share of labelled runs, it matters how they were chosen.
FULL_COVERAGE = 0.9
# For each rate: the runs that it is a share of, and the actions that are mistakes there.
MISTAKES: dict[Rate, tuple[str, tuple[str, ...]]] = {
    "false_renew": (STUCK, ("renew",)),
    "false_kill": (HEALTHY, ("cancel", "intervene")),
}


def first_judgements(events: Iterable[Event]) -> dict[str, Watchdog]:
    """One decision a run, since its checkpoints are not independent. A fail-safe default is no decision."""
    first: dict[str, Watchdog] = {}
    for event in events:
        if isinstance(event, Watchdog) and event.action and not event.error:
            first.setdefault(event.trace, event)
    return first


def judgements(history: History) -> Rows[Watchdog]:
    return history.of(Watchdog).where(lambda call: call.action and not call.error)


def sampled(history: History) -> dict[str, list[Watchdog]]:
    """The first judgement of each run in the sample, by the run's label."""
    runs: dict[str, list[Watchdog]] = {STUCK: [], HEALTHY: []}
    for trace, verdict in first_judgements(
        history.of(Watchdog).with_name("trace", history.run_truths)
    ).items():
        if (truth := history.run_truths.get(trace)) and truth.sampling != "picked":
            runs[truth.value].append(verdict)
    return runs


def mistakes(history: History, rate: Rate) -> list[Watchdog]:
    state, actions = MISTAKES[rate]
    return [verdict for verdict in sampled(history)[state] if verdict.action in actions]


def _labels_needed(runs: dict[str, list[Watchdog]], judged: int) -> RunLabelsNeeded:
    if not judged:
        return {"more": 0, "reason": "No watchdog has judged a run, so labels would measure nothing."}
    have, rarer = sum(map(len, runs.values())), min(map(len, runs.values()))
    if rarer >= MIN_RUNS:
        return {"more": 0, "reason": "The labels already give both rates."}
    # At the rarer state's share so far, smoothed so that a share of zero gives a finite answer.
    more = round((MIN_RUNS - rarer) * (have + 2) / (rarer + 1))
    reason = (
        f"About {counted(more, 'more random label')} would give {MIN_RUNS} stuck and {MIN_RUNS} healthy runs."
    )
    if more > judged - have:
        reason += f" That takes more traffic, with {counted(judged - have, 'run')} left to label."
    return {"more": more, "reason": reason}


def rates(history: History) -> WatchdogRates:
    runs, judged = sampled(history), len(judgements(history).names("trace"))
    labelled = [history.run_truths[verdict.trace] for own in runs.values() for verdict in own]
    counts: dict[Rate, Mistakes] = {
        rate: {"count": sum(verdict.action in actions for verdict in runs[state]), "of": len(runs[state])}
        for rate, (state, actions) in MISTAKES.items()
    }
    shares = {
        rate: proportion(one["count"], one["of"], minimum=MIN_RUNS, of=f"runs labelled {MISTAKES[rate][0]}")
        for rate, one in counts.items()
    }
    return {
        "judged_traces": judged,
        "labelled": len(labelled),
        "labels_needed": _labels_needed(runs, judged),
        "assumes_random": len(labelled) < FULL_COVERAGE * judged
        and any(truth.sampling is None for truth in labelled),
        "mistakes": counts,
        "false_renew": shares["false_renew"],
        "false_kill": shares["false_kill"],
    }
