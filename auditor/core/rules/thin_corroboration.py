from auditor.core.analysis import Analysis
from auditor.core.corroboration import THIN, UNKNOWN
from auditor.core.prose import counted
from auditor.core.rules.base import HIGH, CannotTell, Outcomes, Rule, Thresholds
from auditor.core.rules.incidents import incident_hit


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    facts, point = analysis.facts, analysis.declared
    if thin := [fact.promotion for fact in facts if fact.standing == THIN]:
        yield incident_hit(
            "",
            thin,
            f"{len(thin):,} of {counted(len(facts), 'promotion')} fell short of the required "
            f"{counted(point.min_agents, 'distinct agent')} and {counted(point.min_sessions, 'distinct session')}.",
            "Withdraw these facts until others confirm them. Before promoting, count distinct agents and "
            "sessions, not sightings.",
            evidence={"min_agents": point.min_agents, "min_sessions": point.min_sessions},
        )
    elif unknown := sum(fact.standing == UNKNOWN for fact in facts):
        yield CannotTell(
            f"the `evidence` of {counted(unknown, 'promotion')} does not name agents and sessions"
        )


RULE = Rule(
    id="thin-corroboration",
    title="A fact was promoted on too few witnesses",
    severity=HIGH,
    fires_when="A fact was promoted on fewer distinct agents than `min_agents`, or fewer distinct sessions "
    "than `min_sessions`.",
    why="One agent that repeats itself, or one conversation that several overheard, is a single source.",
    example="One agent notes the same claim three times, and a count of three promotes it.",
    remedy="Count distinct agents and sessions, not sightings.",
    incident=True,
    topic="corroboration",
    applies=lambda analysis: analysis.facts,
    check=check,
)
