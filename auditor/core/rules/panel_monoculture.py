from collections import defaultdict
from collections.abc import Iterator

from auditor.core.advice.words import IN_DOUBT
from auditor.core.config import CASCADE, MAJORITY
from auditor.core.events import JUDGE
from auditor.core.lineup.evidence import Sighting, lineup_hit
from auditor.core.lineup.seats import CONFIGURATION, EVENTS, Lineup, Seat
from auditor.core.lineup.sharing import doubtful_models, lookalikes, names
from auditor.core.lineup.tolerance import tolerance
from auditor.core.prose import counted, listed
from auditor.core.rules.base import MEDIUM, CannotTell, Hit, Outcomes, Rule, Thresholds

SMALLEST_PANEL = 3


def check(lineup: Lineup, thresholds: Thresholds) -> Outcomes:
    causes = set()
    for judges in _voting(lineup):
        for outcome in _check_panel(lineup, judges, thresholds):
            if isinstance(outcome, Hit) and (reason := _why_no_vote_is_known(lineup)):
                outcome = CannotTell(reason)
            if (cause := outcome.cause if isinstance(outcome, Hit) else outcome.reason) not in causes:
                causes.add(cause)
                yield outcome


def _voting(lineup: Lineup) -> list[list[Seat]]:
    """Where the verdicts name criteria, `combine` joins those, and the judges of each one still vote."""
    combine = lineup.declared.combine or (CASCADE if lineup.shown == "cascade" else MAJORITY)
    return [
        judges
        for judges in lineup.panels
        if len(judges) >= SMALLEST_PANEL
        and (combine == MAJORITY or any(call.criterion for seat in judges for call in seat.calls))
    ]


def _why_no_vote_is_known(lineup: Lineup) -> str | None:
    if lineup.declared.combine or not any(seat.calls for seat in lineup.of(JUDGE)):
        return None
    return {"doubt": IN_DOUBT, "pending": "the verdicts have not been analysed yet"}.get(lineup.shown)


def _check_panel(lineup: Lineup, judges: list[Seat], thresholds: Thresholds) -> Outcomes:
    blocs: dict[str, list[Sighting]] = defaultdict(list)
    sizes: dict[str, tuple[int, int]] = {}
    for source in lineup.sources(judges):
        panel = [seat for seat in judges if seat.component or source != CONFIGURATION]
        by_model = defaultdict(list)
        for seat in panel:
            if route := seat.main_route(source):
                by_model[route.model.key].append(Sighting(source, seat, route))
        for model, bloc in by_model.items():
            if len(panel) >= SMALLEST_PANEL and len(bloc) >= thresholds["share"] * len(panel):
                blocs[model] += bloc
                sizes[model] = len(bloc), len(panel)
    tolerated = tolerance(judges)
    seats, models, families = (tolerated[level]["majority"] for level in ("seats", "models", "families"))
    for model, sightings in sorted(blocs.items()):
        hit = lineup_hit(
            model,
            sightings,
            f"{model} holds {sizes[model][0]} of the panel's {sizes[model][1]} seats. A majority vote "
            f"survives {counted(seats, 'faulty seat')}, {counted(models, 'faulty model')} and "
            f"{counted(families, 'faulty family', 'faulty families')}.",
            f"Move some of {listed(names(sightings, JUDGE))} to other families, until {model} holds under "
            "half of the seats. Try each new model as an advisory judge first.",
        )
        hit.evidence["tolerance"] = tolerated
        yield hit
    if not blocs and (unknown := [seat.name for seat in judges if seat.is_unresolved]):
        known = max(
            tolerance([seat for seat in judges if not seat.is_unresolved])["models"]["groups"], default=0
        )
        if known + len(unknown) >= thresholds["share"] * len(judges):
            yield CannotTell(f"the model of {listed(unknown)} is unknown; name it with an alias", unknown)
    if not blocs:
        yield from _doubtful_blocs(judges, thresholds["share"] * len(judges))


def _doubtful_blocs(judges: list[Seat], bloc: float) -> Iterator[CannotTell]:
    """Names that would hold `bloc` seats if they are one model."""
    by_model: dict[str, list[Seat]] = defaultdict(list)
    for seat in judges:
        if route := seat.main_route(EVENTS):
            by_model[route.model.key].append(seat)
    doubtful: list[tuple[Seat, Seat]] = []
    for own in by_model.values():
        alike = [seats for seats in by_model.values() if seats is not own and lookalikes(own[0], seats[0])]
        if len(own) + sum(map(len, alike)) >= bloc:
            doubtful += [(own[0], seats[0]) for seats in alike]
    return doubtful_models(doubtful)


RULE = Rule(
    id="panel-monoculture",
    title="One model dominates the panel",
    severity=MEDIUM,
    fires_when="Where three judges or more vote on one question, one model holds `share` of the seats or more. "
    "It is not assessed while it is in doubt how the judges combine.",
    why="Seats on one model fail together, whatever their prompts. When that model is wrong, it outvotes "
    "or ties the rest.",
    example="On LLMBar, fifteen prompts for one model are worth 1.7 independent votes.",
    remedy="Spread the seats over families, so that no model holds half.",
    thresholds={"share": 0.5},
    version=2,
    compares_judges=True,
    leads_to_trial=True,
    applies=_voting,
    check=check,
)
