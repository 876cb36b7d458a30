from auditor.core.events import JUDGE, REPAIRER
from auditor.core.lineup.evidence import lineup_hit
from auditor.core.lineup.remedies import move_advice
from auditor.core.lineup.seats import Lineup
from auditor.core.lineup.sharing import Closeness, judge_repairer_overlaps, unknown_models, who
from auditor.core.prose import listed
from auditor.core.rules.base import HIGH, Outcomes, Rule, Thresholds


def check(lineup: Lineup, _: Thresholds) -> Outcomes:
    for model, sightings in judge_repairer_overlaps(lineup, Closeness.MODEL).items():
        summary = f"The {who(sightings, JUDGE)} and the {who(sightings, REPAIRER)} run on one model, {model}"
        spellings = list(dict.fromkeys(sighting.route.model.name for sighting in sightings))
        summary += f", spelled {listed(spellings, most=3)}." if len(spellings) > 1 else "."
        yield lineup_hit(model, sightings, summary, *move_advice(sightings, JUDGE))
    yield from unknown_models(lineup.of(JUDGE), lineup.of(REPAIRER))


RULE = Rule(
    id="shared-model",
    title="Judge and repairer run on one model",
    severity=HIGH,
    fires_when="They reach one model by different keys or spellings, or their pools overlap.",
    why="A model that is called twice errs in the same place twice. Another host, snapshot or "
    "quantisation does not make it a second opinion.",
    example="examiner: {role: judge, model: azure/gpt-4o-2024-08-06}\n"
    "surgeon: {role: repairer, model: openrouter/openai/gpt-4o}",
    remedy="Move the judge to a model of another family, or give the last word to a test or a person.",
    leads_to_trial=True,
    applies=lambda lineup: {JUDGE, REPAIRER} <= lineup.roles,
    check=check,
)
