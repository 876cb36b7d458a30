from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from auditor.core.events import EXTRACTOR
from auditor.core.lineup.evidence import Sighting, lineup_hit
from auditor.core.lineup.seats import CONFIGURATION, EVENTS, Lineup, Seat
from auditor.core.lineup.sharing import doubtful_models, lookalikes, names
from auditor.core.prose import listed
from auditor.core.rules.base import MEDIUM, CannotTell, Outcomes, Rule, Thresholds


def _corroborations(lineup: Lineup) -> Iterator[tuple[str, list[Seat], str | None]]:
    """Each set of agents that corroborates: the declared ones, and those of each recent promotion."""
    extractors = {seat.name: seat for seat in lineup.of(EXTRACTOR)}
    declared = [seat for seat in extractors.values() if seat.component]
    if len(declared) > 1 or (declared and "count" in lineup.declared.guards):
        yield CONFIGURATION, declared, None
    for call in lineup.calls:
        agents = sorted({source.party for source in call.sources})
        if len(agents) > 1:
            yield EVENTS, [extractors[agent] for agent in agents], call.event


def check(lineup: Lineup, _: Thresholds) -> Outcomes:
    found: dict[str, list[Sighting]] = defaultdict(list)
    unknown: list[str] = []
    doubtful: list[tuple[Seat, Seat]] = []
    for source, seats, promotion in _corroborations(lineup):
        routes = {seat: seat.routes_in(promotion) for seat in seats}
        models = {route.model.key for own in routes.values() for route in own}
        if len(models) == 1 and all(routes.values()):
            found[models.pop()] += [Sighting(source, seat, route) for seat in seats for route in routes[seat]]
        elif len({route.model.model for own in routes.values() for route in own} - {None}) < 2:
            unknown += [seat.name for seat in seats if seat.is_unresolved]
        else:
            on_model = {route.model.key: seat for seat, own in routes.items() for route in own}
            if all(lookalikes(*pair) for pair in combinations(on_model.values(), 2)):
                doubtful += combinations(on_model.values(), 2)
    for model, sightings in sorted(found.items()):
        agents = names(sightings, EXTRACTOR)
        yield lineup_hit(
            model,
            sightings,
            f"Facts from {listed(agents)} are all extracted by {model}, so their agreement is one model "
            "agreeing with itself.",
            f"Run the extractor of {agents[-1]} on another family, or have a person confirm promotions.",
        )
    if unknown:
        yield CannotTell(f"the extractor model of {listed(unknown)} is unknown", unknown)
    yield from doubtful_models(doubtful)


RULE = Rule(
    id="single-extractor",
    title="One model corroborates itself",
    severity=MEDIUM,
    fires_when="The agents that corroborate a fact all use one extractor model.",
    why="Several agents that report one misreading look like independent witnesses, and promote a false fact.",
    example="sales-notes: {role: extractor, model: gpt-4o-mini}\nsupport-notes: {role: extractor, model: gpt-4o-mini}",
    remedy="Use extractors of different families, or count distinct models as well as agents.",
    applies=lambda lineup: EXTRACTOR in lineup.roles,
    check=check,
)
