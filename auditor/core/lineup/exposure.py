"""How long a finding on shared models was live, and which decisions were made meanwhile."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from auditor.core.clock import to_rfc3339
from auditor.core.columns import Array, np
from auditor.core.columns.rows import Rows
from auditor.core.events import EXTRACTOR, JUDGE, WATCHDOG, Event, Promotion
from auditor.core.history import History
from auditor.core.lineup.calls import GROUPER, named_party, seated_role
from auditor.core.results import findings
from auditor.core.rules.base import EXAMPLES

_CHECKING = (JUDGE, WATCHDOG, GROUPER)
SeatKey = tuple[str, str]
# The seats that one event shows, each with its model.
Calls = tuple[tuple[SeatKey, str | None], ...]


class Exposure(NamedTuple):
    """The decisions that were made while their checker and a checked party ran as a finding says."""

    decisions: Rows[Event]

    @property
    def traces(self) -> list[str]:
        return self.decisions[::-1].names("trace")

    def block(self) -> findings.Exposure:
        times, traces = self.decisions.column("at"), self.traces
        return {
            "from": to_rfc3339(int(times.min())),
            "to": to_rfc3339(int(times.max())),
            "decisions": len(self.decisions),
            "trace_count": len(traces),
            "traces": traces[:EXAMPLES],
            "events": [event.id for event in self.decisions[::-1][:EXAMPLES]],
        }


def _calls(history: History, event: Event) -> Iterator[tuple[SeatKey, str | None]]:
    if (role := seated_role(event)) is None:
        return
    if isinstance(event, Promotion):
        for source in event.evidence or ():
            yield (EXTRACTOR, source.party), history.identify(source.model).key if source.model else None
    if party := named_party(event):
        yield party, history.identify(party[1]).key
    model = history.model(event)
    yield (role, event.component), model.key if model else None


def _sightings(
    calls: list[Calls], codes: Array, models: dict[SeatKey, set[str | None]]
) -> Iterator[tuple[Array, Array]]:
    """For each of these seats, the places of the events that show it, and whether each is on one of its models."""
    shown: dict[SeatKey, dict[int, bool]] = {seat: {} for seat in models}
    for code, own in enumerate(calls):
        for seat, model in own:
            if seat in models:
                shown[seat][code] = model in models[seat]
    order = np.argsort(codes, kind="stable")
    places = np.split(order, np.searchsorted(codes[order], np.arange(1, len(calls))))
    is_on_model = np.zeros(len(calls), bool)
    for by_code in shown.values():
        seen = np.sort(np.concatenate([order[:0], *(places[code] for code in by_code)]), kind="stable")
        is_on_model[list(by_code)] = list(by_code.values())
        yield seen, is_on_model[codes[seen]]


def _decisions(
    events: Rows[Event], calls: list[Calls], codes: Array, paths: list[findings.ModelPath]
) -> Rows[Event]:
    """`codes` gives each event's place in `calls`."""
    models: dict[SeatKey, set[str | None]] = defaultdict(lambda: {None})
    for path in paths:
        models[path["role"], path["component"]].add(path["key"])
    deciders = {seat for seat in models if seat[0] in _CHECKING} or set(models)
    decides = [any(seat in deciders and model in models[seat] for seat, model in own) for own in calls]
    decided = np.flatnonzero(np.array(decides)[codes])
    firsts, sharing = [], []
    # Each stretch in which a counterpart shares adds one at its first decision, and takes it off after its last.
    changes = np.zeros(len(decided) + 1, np.int64)
    for seen, on_model in _sightings(calls, codes, {seat: models[seat] for seat in models.keys() - deciders}):
        # Until a counterpart's first call it is presumed to share.
        shares = np.append(True, on_model)
        edges = np.concatenate([[0], np.searchsorted(decided, seen), [len(decided)]])
        np.add.at(changes, edges[:-1][shares], 1)
        np.add.at(changes, edges[1:][shares], -1)
        firsts.append(seen[0] if len(seen) else len(codes))
        sharing.append((seen, shares))
    is_exposed = (np.cumsum(changes)[:-1] > 0) | (len(deciders) == len(models))
    # The first calls may show that none of them did.
    known = max(firsts, default=len(codes))
    if known < len(codes) and not any(
        shares[np.searchsorted(seen, known, "right")] for seen, shares in sharing
    ):
        is_exposed &= decided >= known
    exposed: Array = decided[is_exposed]
    return events[exposed]


def find_exposures(
    history: History, paths_by_finding: dict[str, list[findings.ModelPath]]
) -> dict[str, Exposure]:
    """The exposure of each finding under which a decision was made."""
    if not history.work or not any(paths_by_finding.values()):
        return {}
    calls, codes = history.work.coded(lambda event: tuple(_calls(history, event)))
    found = {
        key: _decisions(history.work, calls, codes, paths) for key, paths in paths_by_finding.items() if paths
    }
    return {finding: Exposure(decisions) for finding, decisions in found.items() if decisions}
