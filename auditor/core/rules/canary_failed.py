from collections import defaultdict

from auditor.core.analysis import Analysis
from auditor.core.events import Canary, Output
from auditor.core.experiments.canaries import standing_failures, usable
from auditor.core.prose import listed
from auditor.core.rules.base import CRITICAL, EXAMPLES, CannotTell, Hit, Outcomes, Rule, Thresholds


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    history, by_name = analysis.history, defaultdict(list)
    for canary in usable(history.of(Canary)):
        by_name[canary.experiment or ""].append(canary)
    for name, canaries in sorted(by_name.items()):
        if not (failed := [one for one in canaries if one.found != one.expected]):
            continue
        times = (one.at for one in history.of(Output) if (one.experiment or "") == name)
        if standing := standing_failures(canaries, min(times, default=None)):
            faults = [
                f"{'never reached' if canary.expected else 'leaked into'} the prompt of {canary.arm or 'an arm'}"
                for canary in standing
            ]
            yield Hit(
                cause=name,
                components=[name] if name else [],
                summary=f"In {name or 'an experiment'}, the marker {listed(faults)}.",
                remedy="Mend the prompt builder until the canary passes in both directions. Discard earlier runs.",
                evidence={
                    "events": [canary.id for canary in failed[::-1][:EXAMPLES]],
                    "traces": list(dict.fromkeys(canary.trace for canary in reversed(failed)))[:EXAMPLES],
                },
                latest=failed[-1].at,
            )
    if not by_name:
        yield CannotTell("no canary says both `expected` and `found`")


RULE = Rule(
    id="canary-failed",
    title="A canary failed",
    severity=CRITICAL,
    fires_when="A marker was absent where expected, or present where it must not be. It resolves when the "
    "same canary passes before the experiment has any output.",
    why="The arm does not get the change, or the control gets it too. Either way the comparison is void.",
    example="A marker stored as a memory is missing from the final prompt of the arm that has memory on.",
    remedy="Mend the prompt builder, and run the canary again before paying for the experiment.",
    topic="experiments",
    applies=lambda analysis: analysis.history.of(Canary),
    check=check,
)
