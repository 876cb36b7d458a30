from auditor.core.events import JUDGE, REPAIRER
from auditor.core.lineup.evidence import lineup_hit
from auditor.core.lineup.seats import Lineup
from auditor.core.lineup.sharing import Closeness, judge_repairer_overlaps, who
from auditor.core.rules.base import MEDIUM, Outcomes, Rule, Thresholds


def check(lineup: Lineup, _: Thresholds) -> Outcomes:
    for model, sightings in judge_repairer_overlaps(lineup, Closeness.FALLBACK).items():
        seat, spare = next(
            (s.seat, step) for s in sightings for step in s.route.steps if step.kind == "fallback"
        )
        summary = (
            f"When {seat.name} falls back, the {who(sightings, JUDGE)} and the {who(sightings, REPAIRER)} "
            f"meet on {model}."
        )
        place = f" ({spare.at})" if spare.at else ""
        remedy = (
            f"Replace the fallback {spare.name}{place}, and any other by which {seat.name} reaches {model}, "
            "with a model that the other side never uses."
        )
        yield lineup_hit(model, sightings, summary, remedy, spare.at)


RULE = Rule(
    id="shared-on-fallback",
    title="Judge and repairer meet on a fallback",
    severity=MEDIUM,
    fires_when="They reach one model only through a fallback.",
    why="During an outage the check quietly stops being a second opinion, just when nobody is watching it.",
    example="models:\n  examiner: {model: gemini-2.5-pro, fallbacks: [gpt-4o]}\n  surgeon: gpt-4o",
    remedy="Fall back on a third family, or let the check fail instead.",
    applies=lambda lineup: {JUDGE, REPAIRER} <= lineup.roles,
    check=check,
)
