from auditor.core.events import JUDGE, WATCHDOG
from auditor.core.lineup.evidence import declared_hit
from auditor.core.lineup.seats import Lineup
from auditor.core.prose import listed
from auditor.core.rules.base import LOW, Outcomes, Rule, Thresholds


def check(lineup: Lineup, _: Thresholds) -> Outcomes:
    deciders = [seat.name for seat in lineup.of(JUDGE, WATCHDOG) if not seat.is_code]
    if deciders and not lineup.declared.guards:
        yield declared_hit(
            "",
            deciders,
            f"A model has the last word: nothing is declared to overrule {listed(deciders)}.",
            f"Let a test, type, count, clock or person decide last, and list it under `guards` ({lineup.declared.at}).",
            lineup.declared.at,
        )


RULE = Rule(
    id="unguarded-decision",
    title="A model has the last word",
    severity=LOW,
    fires_when="A declared point has a model as judge or watchdog, and no `guards`.",
    why="A count, a type, a clock, a test or a person cannot give a fluent wrong answer. Without one, "
    "every error of the model stands.",
    example="points:\n  forge:\n    components:\n      examiner: {role: judge, model: gpt-4o}",
    remedy="Add such a check, and declare it under `guards`. Guards are shown as declared, not verified.",
    applies=lambda lineup: lineup.is_stated and lineup.of(JUDGE, WATCHDOG),
    check=check,
)
