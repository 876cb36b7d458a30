from collections import defaultdict

from auditor.core.analysis import Analysis
from auditor.core.clock import SECOND
from auditor.core.events import Canary, Output
from auditor.core.history import History
from auditor.core.prose import listed
from auditor.core.rules.base import CRITICAL, EXAMPLES, CannotTell, Hit, Outcomes, Rule, Thresholds


def _was_mended(failed: Canary, history: History) -> bool:
    """The same check passed at a later try, and no output was made in between, so nothing is tainted."""
    same = (one for one in history.of(Canary) if (one.experiment, one.arm) == (failed.experiment, failed.arm))
    passes = (one.at for one in same if one.found == one.expected == failed.expected)
    mended_at = min((at for at in passes if at >= failed.at + SECOND), default=None)
    outputs = (
        output.at for output in history.of(Output).where(lambda one: one.experiment == failed.experiment)
    )
    return mended_at is not None and not any(at < mended_at for at in outputs)


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    usable = [
        one for one in analysis.history.of(Canary) if one.expected is not None and one.found is not None
    ]
    failures = defaultdict(list)
    for canary in usable:
        if canary.found != canary.expected:
            failures[canary.experiment or ""].append(canary)
    for name, failed in sorted(failures.items()):
        latest = {(canary.arm, canary.expected): canary for canary in failed}.values()
        if standing := [canary for canary in latest if not _was_mended(canary, analysis.history)]:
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
    if not usable:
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
