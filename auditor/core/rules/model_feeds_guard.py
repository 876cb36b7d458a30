from auditor.core.events import JUDGE
from auditor.core.lineup.calls import GROUPER
from auditor.core.lineup.evidence import declared_hit
from auditor.core.lineup.seats import Lineup
from auditor.core.prose import listed
from auditor.core.rules.base import LOW, Outcomes, Rule, Thresholds


def check(lineup: Lineup, _: Thresholds) -> Outcomes:
    choosers = [seat.name for seat in lineup.of(JUDGE) or lineup.of(GROUPER) if not seat.is_code]
    if choosers and set(lineup.declared.guards) == {"count"}:
        yield declared_hit(
            "",
            choosers,
            f"The only guard is a count, and a model ({listed(choosers)}) chooses what is counted.",
            f"Add a guard that does not rest on that choice, such as `human` or `test` ({lineup.declared.at}).",
            lineup.declared.at,
        )


RULE = Rule(
    id="model-feeds-guard",
    title="A model chooses what the guard counts",
    severity=LOW,
    fires_when="A point's only guard is `count`, and a model judges or groups what is counted.",
    why="A wrong grouping fabricates agreement, which the count then approves.",
    example="guards: [count]\ncomponents:\n  grouper: {role: judge, model: gemini-2.5-flash}",
    remedy="Add a person or a test, or group by exact match.",
    applies=lambda lineup: lineup.declared.guards and lineup.of(JUDGE, GROUPER),
    check=check,
)
