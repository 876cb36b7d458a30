from auditor.core.analysis import Analysis
from auditor.core.events import REPAIRER
from auditor.core.lineup.evidence import declared_hit
from auditor.core.lineup.seats import EVENTS
from auditor.core.prose import counted, listed
from auditor.core.repair.loops import Loop, how_many
from auditor.core.repair.remedies import which_limit
from auditor.core.rules.base import EXAMPLES, MEDIUM, Hit, Outcomes, Rule, Thresholds


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    unbounded = [one for one in analysis.stated(REPAIRER) if one.max_attempts is None]
    if unbounded:
        names, at = [one.name for one in unbounded], unbounded[0].at
        summary = f"Nothing limits the attempts of {listed(names)}."
        remedy = f"Enforce a limit, and declare it as `max_attempts` ({at})."
        if analysis.repair and (limit := which_limit(analysis.repair)):
            remedy += f" {limit}"
        yield declared_hit("no budget", names, summary, remedy, at)
    if overrun := [loop for loop in analysis.loops if loop.past_budget]:
        repairs = analysis.history.traces.counterparts((loop.alike, loop.past_budget) for loop in overrun)
        late = how_many(loop for loop in overrun if _converged_late(loop))
        yield Hit(
            cause="past budget",
            components=sorted({repair.component for repair in repairs.forms}),
            summary=f"{counted(how_many(overrun), 'repair loop')} went past `max_attempts`, by "
            f"{counted(len(repairs), 'repair')} in all.",
            remedy="Enforce the limit in the code that runs the loop, or declare the one that really holds."
            + (f" Enforcing it would have lost {counted(late, 'converged loop')}." if late else ""),
            evidence={"sources": [EVENTS], **repairs.examples(EXAMPLES)},
            latest=int(repairs.column("at").max()),
        )


def _converged_late(loop: Loop) -> bool:
    repairs = loop.converged_after
    return repairs is not None and loop.checks[0].attempt + repairs > (loop.budget or 0)


RULE = Rule(
    id="unbounded-repair",
    title="Repair has no limit",
    severity=MEDIUM,
    fires_when="A declared repairer has no `max_attempts`, or a loop went past it.",
    why="Given enough tries, bad work passes by luck. Until then, each try costs money.",
    example="surgeon: {role: repairer, model: gpt-4o}",
    remedy="Stop after a fixed number of attempts. The Repair tab shows where more stop paying.",
    topic="repair",
    applies=lambda analysis: analysis.stated(REPAIRER),
    check=check,
)
