"""How long a finding on shared models was live, and which decisions were made meanwhile."""

from collections import defaultdict
from collections.abc import Iterator

from auditor.core.clock import to_rfc3339
from auditor.core.estimates import Block
from auditor.core.events import EXTRACTOR, JUDGE, WATCHDOG, Event, Promotion
from auditor.core.history import History
from auditor.core.lineup.calls import GROUPER, named_party, seated_role
from auditor.core.rules.base import EXAMPLES

_CHECKING = (JUDGE, WATCHDOG, GROUPER)
SeatKey = tuple[str, str]


class Exposure:
    """A decision is exposed when its checker and, at that time, a checked party ran as the finding says."""

    def __init__(self, paths: list[Block]) -> None:
        self.models: dict[SeatKey, set[str]] = defaultdict(set)
        for path in paths:
            self.models[path["role"], path["component"]].add(path["key"])
        self.deciders = {seat for seat in self.models if seat[0] in _CHECKING} or set(self.models)
        self.counterparts = set(self.models) - self.deciders
        self.sharing: dict[SeatKey, bool] = {}
        self.decisions: dict[str, Event] = {}

    def see(self, seat: SeatKey, model: str | None, event: Event) -> None:
        shares = model is None or model in self.models[seat]
        if seat in self.counterparts:
            # Until a counterpart's first call it was presumed to share. That call may say otherwise.
            if not shares and seat not in self.sharing and len(self.sharing) == len(self.counterparts) - 1:
                self.decisions = self.decisions if any(self.sharing.values()) else {}
            self.sharing[seat] = shares
        elif shares and (not self.counterparts or any(self.sharing.get(c, True) for c in self.counterparts)):
            self.decisions[event.id] = event

    @property
    def traces(self) -> list[str]:
        return list(dict.fromkeys(event.trace for event in reversed(self.decisions.values())))

    def block(self) -> Block:
        decisions, traces = list(self.decisions.values()), self.traces
        return {
            "from": to_rfc3339(min(event.at for event in decisions)),
            "to": to_rfc3339(max(event.at for event in decisions)),
            "decisions": len(decisions),
            "trace_count": len(traces),
            "traces": traces[:EXAMPLES],
            "events": [event.id for event in reversed(decisions[-EXAMPLES:])],
        }


def _calls(history: History) -> Iterator[tuple[SeatKey, str | None, Event]]:
    for event in history.events:
        if (role := seated_role(event)) is None:
            continue
        if isinstance(event, Promotion):
            for source in event.evidence or ():
                key = history.identify(source.model).key if source.model else None
                yield (EXTRACTOR, source.party), key, event
        if party := named_party(event):
            yield party, history.identify(party[1]).key, event
        model = history.model(event)
        yield (role, event.component), model.key if model else None, event


def find_exposures(history: History, paths_by_finding: dict[str, list[Block]]) -> dict[str, Exposure]:
    """The exposure of each finding under which a decision was made."""
    tallies = {finding: Exposure(paths) for finding, paths in paths_by_finding.items() if paths}
    watching = defaultdict(list)
    for tally in tallies.values():
        for seat in tally.models:
            watching[seat].append(tally)
    for seat, model, event in _calls(history) if tallies else ():
        for tally in watching.get(seat, ()):
            tally.see(seat, model, event)
    return {finding: tally for finding, tally in tallies.items() if tally.decisions}


def exposures(history: History, paths_by_finding: dict[str, list[Block]]) -> dict[str, Block]:
    return {finding: one.block() for finding, one in find_exposures(history, paths_by_finding).items()}
