from auditor.core.analysis import Analysis
from auditor.core.events import REPAIRER
from auditor.core.lineup.evidence import declared_hit
from auditor.core.prose import listed
from auditor.core.rules.base import MEDIUM, Outcomes, Rule, Thresholds


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    unbounded = [one for one in analysis.stated(REPAIRER) if one.max_attempts is None]
    if unbounded:
        names, at = [one.name for one in unbounded], unbounded[0].at
        summary = f"Nothing limits the attempts of {listed(names)}."
        yield declared_hit(
            "no budget", names, summary, f"Enforce a limit, and declare it as `max_attempts` ({at}).", at
        )


RULE = Rule(
    id="unbounded-repair",
    title="Repair has no limit",
    severity=MEDIUM,
    fires_when="A declared repairer has no `max_attempts`.",
    why="Given enough tries, bad work passes by luck. Until then, each try costs money.",
    example="surgeon: {role: repairer, model: gpt-4o}",
    remedy="Stop after a fixed number of attempts. The Repair tab shows where more stop paying.",
    applies=lambda analysis: analysis.stated(REPAIRER),
    check=check,
)
