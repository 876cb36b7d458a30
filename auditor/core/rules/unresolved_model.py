from collections import defaultdict
from dataclasses import replace

from auditor.core.events import JUDGE, REPAIRER, WATCHDOG
from auditor.core.identity import identify
from auditor.core.lineup.evidence import Sighting, lineup_hit
from auditor.core.lineup.seats import CONFIGURATION, EVENTS, Lineup, Seat
from auditor.core.prose import listed
from auditor.core.rules.base import LOW, Hit, Outcomes, Rule, Thresholds


def _unknown_name(name: str, sightings: list[Sighting]) -> Hit:
    route, users = sightings[0].route, [sighting.seat.name for sighting in sightings]
    verb = "run" if len(set(users)) > 1 else "runs"
    spelled, at = route.model.name, route.steps[-1].at
    if looks_like := identify(spelled).model:
        why = f"It is probably {looks_like}, but the name of a deployment proves nothing."
    elif route.model.family:
        why = f"It is of the {route.model.family} family, but is not pinned to one model."
    else:
        why = "The name does not tell which model it is."
    remedy = f"Say which model it is, with the alias `{spelled}: MODEL`."
    return lineup_hit(name, sightings, f"{listed(users)} {verb} on {spelled}. {why}", remedy, at)


def _no_name(seat: Seat) -> Hit:
    because = seat.component and seat.component.unresolved_because
    summary = f"The model of the {seat.role} {seat.name} is unknown{f': {because}' if because else ''}."
    remedy = (
        f"Name its model ({seat.component.at})."
        if seat.component
        else "Send `model` with its events, or declare it. For code or a person, the model is `none`."
    )
    hit = lineup_hit(
        f"{seat.role} {seat.name}", [], summary, remedy, seat.component.at if seat.component else None
    )
    hit.evidence.update(
        {
            "sources": [CONFIGURATION if seat.component else EVENTS],
            "events": [call.event for call in seat.calls],
            "traces": list(dict.fromkeys(call.trace for call in seat.calls)),
        }
    )
    return replace(hit, components=[seat.name], latest=None if seat.component else seat.calls[-1].at)


def check(lineup: Lineup, _: Thresholds) -> Outcomes:
    seats = lineup.of(JUDGE, WATCHDOG)
    # A repairer's model matters only beside a judge that is a model too.
    if not all(judge.is_code for judge in lineup.of(JUDGE)):
        seats += lineup.of(REPAIRER)
    unknown: dict[str, list[Sighting]] = defaultdict(list)
    for seat in seats:
        if seat.is_unresolved and not seat.all_routes:
            yield _no_name(seat)
        for source in lineup.sources([seat]):
            for route in seat.routes(source):
                if route.model.model is None:
                    unknown[route.model.key].append(Sighting(source, seat, route))
    yield from (_unknown_name(name, sightings) for name, sightings in sorted(unknown.items()))


RULE = Rule(
    id="unresolved-model",
    title="A checker's model is unknown",
    severity=LOW,
    fires_when="The model of a judge, of its repairer or of a watchdog is unknown or unpinned.",
    why="An unknown name may be the very model that it checks, and a moving alias may become it overnight.",
    example="examiner: {role: judge, model: azure/exam-prod-eu}",
    remedy="Name the model under `aliases`, or pin a version.",
    applies=lambda lineup: lineup.of(JUDGE, WATCHDOG),
    check=check,
)
