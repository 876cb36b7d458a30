from auditor.core.events import JUDGE, REPAIRER
from auditor.core.lineup.evidence import Sighting, lineup_hit
from auditor.core.lineup.remedies import move_advice
from auditor.core.lineup.seats import CONFIGURATION, Lineup
from auditor.core.lineup.sharing import Closeness, judge_repairer_overlaps, who
from auditor.core.prose import listed
from auditor.core.rules.base import CRITICAL, Outcomes, Rule, Thresholds


def _chains(sightings: list[Sighting], role: str) -> set[tuple[str, ...]]:
    declared = (s.seat.component for s in sightings if s.seat.role == role and s.source == CONFIGURATION)
    return {tuple(key.text for key in one.keys or filter(None, [one.model])) for one in declared if one}


def check(lineup: Lineup, _: Thresholds) -> Outcomes:
    for key, sightings in judge_repairer_overlaps(lineup, Closeness.KEY).items():
        summary = f"The {who(sightings, JUDGE)} and the {who(sightings, REPAIRER)} share the key {key}"
        models = [s.route.model.key for s in sightings if s.route.model.name != key]
        summary += f", which resolves to {listed(models)}." if models else "."
        if _chains(sightings, JUDGE) & _chains(sightings, REPAIRER):
            summary += " Their lookup chains are identical, so no assignment of models can separate them."
        remedy, at = move_advice(sightings, JUDGE)
        if at is None:
            remedy = f"Give the {who(sightings, JUDGE)} another key than {key}. {remedy}"
        yield lineup_hit(key, sightings, summary, remedy, at)


RULE = Rule(
    id="shared-model-key",
    title="Judge and repairer share a model key",
    severity=CRITICAL,
    fires_when="A judge and a repairer resolve through one key.",
    why="Whatever model the key names plays both parts. A defect that it cannot see as the repairer, it "
    "cannot see as the judge either, and swapping the model swaps both.",
    example="examiner: {role: judge, keys: [engine.forge, role.reasoning]}\n"
    "surgeon: {role: repairer, keys: [engine.forge, role.reasoning]}",
    remedy="Put a key of the judge's own first in its chain, and bind it to a model of another family.",
    leads_to_trial=True,
    applies=lambda lineup: {JUDGE, REPAIRER} <= lineup.roles,
    check=check,
)
