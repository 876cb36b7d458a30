from auditor.core.events import JUDGE, REPAIRER
from auditor.core.lineup.evidence import lineup_hit
from auditor.core.lineup.remedies import move_advice
from auditor.core.lineup.seats import Lineup
from auditor.core.lineup.sharing import Closeness, judge_repairer_overlaps, who
from auditor.core.prose import listed
from auditor.core.rules.base import LOW, Outcomes, Rule, Thresholds


def check(lineup: Lineup, _: Thresholds) -> Outcomes:
    for family, sightings in judge_repairer_overlaps(lineup, Closeness.FAMILY).items():
        summary = (
            f"The {who(sightings, JUDGE)} and the {who(sightings, REPAIRER)} stay within the {family} "
            f"family: {listed(sighting.route.model.key for sighting in sightings)}."
        )
        yield lineup_hit(family, sightings, summary, *move_advice(sightings, JUDGE, whole_family=True))


RULE = Rule(
    id="shared-family",
    title="Judge and repairer are of one family",
    severity=LOW,
    fires_when="They run on different models of one family.",
    why="Models of one family share training data and habits, so their errors tend to overlap.",
    example="examiner: {role: judge, model: gpt-4o}\nsurgeon: {role: repairer, model: gpt-4o-mini}",
    remedy="Move the judge to another family, and measure with labels whether it errs differently.",
    leads_to_trial=True,
    applies=lambda lineup: {JUDGE, REPAIRER} <= lineup.roles,
    check=check,
)
