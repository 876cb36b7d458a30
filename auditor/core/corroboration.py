"""The agents, sessions and extractor models behind each promoted fact, counted from its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from auditor.core.clock import to_rfc3339
from auditor.core.events import Promotion
from auditor.core.history import History
from auditor.core.identity import Identity
from auditor.core.resolution import is_code
from auditor.core.results.corroboration import Corroboration, FactSupport

# Worst first.
THIN, UNKNOWN, ONE_MODEL, SOUND = STANDINGS = ("thin", "unknown", "one_model", "sound")
MOST_FACTS = 50
MOST_NAMES = 5


@dataclass(frozen=True)
class PromotedFact:
    promotion: Promotion
    agents: frozenset[str]
    sessions: frozenset[str]
    models: tuple[Identity, ...]
    standing: str


def promoted_facts(history: History) -> list[PromotedFact]:
    """One for each promotion: evidence that comes later does not excuse an early one."""
    return [_fact(history, promotion) for promotion in history.of(Promotion)]


def _fact(history: History, promotion: Promotion) -> PromotedFact:
    sources = set(promotion.evidence or ())
    agents = [(source.agent or "").strip().casefold() for source in sources]
    sessions = [(source.session or "").strip() for source in sources]
    served = [history.model(Promotion(component=source.party, model=source.model)) for source in sources]
    models = {model.key: model for model in served if model}
    enough = _reaches(agents, history.declared.min_agents), _reaches(sessions, history.declared.min_sessions)
    if promotion.evidence is not None and False in enough:
        standing = THIN
    elif not all(enough):
        standing = UNKNOWN
    elif len(set(agents)) > 1 and len(models) == 1 and all(one and not is_code(one) for one in served):
        standing = ONE_MODEL
    else:
        standing = SOUND
    named_agents, named_sessions = frozenset(filter(None, agents)), frozenset(filter(None, sessions))
    return PromotedFact(
        promotion, named_agents, named_sessions, tuple(map(models.__getitem__, sorted(models))), standing
    )


def _reaches(names: Sequence[str], required: int) -> bool | None:
    """None when it depends on sightings that give no name."""
    distinct = len(set(filter(None, names)))
    if distinct >= required:
        return True
    return None if distinct + names.count("") >= required else False


def corroboration_block(history: History, facts: Sequence[PromotedFact]) -> Corroboration | None:
    if not facts:
        return None
    ordered = sorted(
        facts, key=lambda one: (STANDINGS.index(one.standing), -one.promotion.at, one.promotion.item)
    )
    return {
        "promotions": len(facts),
        "min_agents": history.declared.min_agents,
        "min_sessions": history.declared.min_sessions,
        "standings": {name: sum(fact.standing == name for fact in facts) for name in STANDINGS},
        "facts": [_row(fact) for fact in ordered[:MOST_FACTS]],
        "left_out": max(0, len(facts) - MOST_FACTS),
    }


def _row(fact: PromotedFact) -> FactSupport:
    promotion = fact.promotion
    return {
        "item": promotion.item,
        "trace": promotion.trace,
        "time": to_rfc3339(promotion.at),
        "standing": fact.standing,
        "sightings": len(promotion.evidence or ()),
        "agents": len(fact.agents),
        "sessions": len(fact.sessions),
        "models": len(fact.models),
        "agent_names": sorted(fact.agents)[:MOST_NAMES],
        "model_names": [model.key for model in fact.models[:MOST_NAMES]],
    }
