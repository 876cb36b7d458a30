"""False renewals and false kills, from runs that were labelled stuck or healthy."""

from collections import defaultdict

from auditor.core.columns.rows import Rows
from auditor.core.estimates import proportion
from auditor.core.events import Watchdog
from auditor.core.history import HEALTHY, STUCK, History
from auditor.core.prose import counted
from auditor.core.results.watchdog import Mistakes, Rate, RunLabelsNeeded, WatchdogRates

MIN_RUNS = 30
# Below this share of labelled runs, it matters how they were chosen.
FULL_COVERAGE = 0.9
KILLS = ("cancel", "intervene")
# For each rate, the runs that it is a share of.
STATES: dict[Rate, str] = {"false_renew": STUCK, "false_kill": HEALTHY}

# A run's real judgements, in order. It counts once, since its checkpoints are not independent.
Looks = list[Watchdog]


def is_judgement(call: Watchdog) -> bool:
    """A fail-safe default is no decision."""
    return bool(call.action) and not call.error


def first_kill(looks: Looks) -> Watchdog | None:
    return next((look for look in looks if look.action in KILLS), None)


def _mistake(looks: Looks, rate: Rate) -> Watchdog | None:
    """A healthy run must survive every look. A stuck one should not survive the first."""
    if rate == "false_kill":
        return first_kill(looks)
    return looks[0] if looks[0].action == "renew" else None


def judgements(history: History) -> Rows[Watchdog]:
    return history.of(Watchdog).where(is_judgement)


def sampled(history: History) -> dict[str, list[Looks]]:
    """The runs in the sample, by their label."""
    by_trace: dict[str, Looks] = defaultdict(list)
    for look in judgements(history).with_name("trace", history.run_truths):
        by_trace[look.trace].append(look)
    runs: dict[str, list[Looks]] = {STUCK: [], HEALTHY: []}
    for trace, looks in by_trace.items():
        if (truth := history.run_truths.get(trace)) and truth.sampling != "picked":
            runs[truth.value].append(looks)
    return runs


def mistakes(runs: dict[str, list[Looks]], rate: Rate) -> list[Watchdog]:
    return [wrong for looks in runs[STATES[rate]] if (wrong := _mistake(looks, rate))]


def _renewed_then_killed(runs: list[Looks]) -> int:
    return sum(looks[0].action == "renew" and first_kill(looks) is not None for looks in runs)


def _labels_needed(runs: dict[str, list[Looks]], judged: int) -> RunLabelsNeeded:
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
    labelled = [history.run_truths[looks[0].trace] for own in runs.values() for looks in own]
    counts: dict[Rate, Mistakes] = {
        rate: {"count": len(mistakes(runs, rate)), "of": len(runs[state])} for rate, state in STATES.items()
    }
    shares = {
        rate: proportion(one["count"], one["of"], minimum=MIN_RUNS, of=f"runs labelled {STATES[rate]}")
        for rate, one in counts.items()
    }
    return {
        "judged_traces": judged,
        "labelled": len(labelled),
        "labels_needed": _labels_needed(runs, judged),
        "assumes_random": len(labelled) < FULL_COVERAGE * judged
        and any(truth.sampling is None for truth in labelled),
        "mistakes": counts,
        "killed_later": {rate: _renewed_then_killed(runs[state]) for rate, state in STATES.items()},
        "false_renew": shares["false_renew"],
        "false_kill": shares["false_kill"],
    }
