"""Who checked whom throughout a range. The latest calls show only how it ended."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from auditor.core.advice.voting import Shown
from auditor.core.assessment import Assessment, assess_lineup
from auditor.core.clock import EARLIEST, LATEST
from auditor.core.columns import Array, np
from auditor.core.columns.rows import Rows
from auditor.core.config import Config
from auditor.core.events import Event, Promotion
from auditor.core.history import History
from auditor.core.lineup.calls import latest_calls, named_party, seated_role
from auditor.core.lineup.exposure import Exposure, find_exposures
from auditor.core.lineup.seats import Lineup
from auditor.core.results.findings import Finding, ModelPath, NotAssessed
from auditor.core.rules.registry import SHARING_RULES
from auditor.core.window import moments

# Under one configuration. Each costs a pass over the events before it.
MOST_LINEUPS = 100
_TOO_MANY = f"the models were combined in more than {MOST_LINEUPS} ways; report on shorter ranges"


class Stretch(NamedTuple):
    """The time in which one configuration was in force. `since` is when it was stored."""

    config: Config
    since: int | None = None
    start: int = EARLIEST
    end: int = LATEST


@dataclass
class Past:
    """The findings under which a decision was made in the range, and what could not be told at some time."""

    findings: dict[str, Finding] = field(default_factory=dict)
    exposures: dict[str, Exposure] = field(default_factory=dict)
    doubts: list[NotAssessed] = field(default_factory=list)

    def beside(self, last: Assessment) -> Assessment:
        """The lineup at the end of the range, so that it is not taken for the whole of it."""
        raised = {one["id"] for one in last.findings}
        doubts = [one for one in self.doubts if one not in last.not_assessed]
        earlier = [one["summary"] for key, one in self.findings.items() if key not in raised]
        if not (earlier or doubts) or "models" not in last.blocks:
            return last
        blocks = last.blocks.copy()
        unknown = list(dict.fromkeys(one["reason"] for one in doubts))
        blocks["models"] = {**blocks["models"], "earlier": {"found": earlier, "unknown": unknown}}
        doubted = {one["rule"] for one in doubts}
        assessed = [rule for rule in last.assessed if rule not in doubted]
        return replace(last, blocks=blocks, assessed=assessed, not_assessed=last.not_assessed + doubts)


def _seat(event: Event) -> object:
    """A component that is only its model's name is the same one after a change."""
    return event.role, None if event.component == event.model else event.component


def _route(event: Event) -> object:
    sources = frozenset(one.model for one in event.evidence or ()) if isinstance(event, Promotion) else None
    return event.model, event.requested_model, event.model_key, named_party(event), sources


def _lineup_codes(calls: Rows[Event]) -> Array:
    """A number for each call, equal wherever every seat's latest call took the same route."""
    seats = calls.coded(_seat)[1]
    routes, codes = calls.coded(lambda one: (_seat(one), _route(one)))
    # A sum of one large number for each seat's route, kept up by adding each change.
    weights = np.random.default_rng(0).integers(1 << 62, size=len(routes))[codes]
    order = np.argsort(seats, kind="stable")
    changes = np.zeros(len(calls), np.int64)
    changes[order[1:]] = np.diff(weights[order]) * (np.diff(seats[order]) == 0)
    return np.cumsum(changes)


def _last_calls(codes: Array, places: Array) -> list[int]:
    """The last of `places` under each lineup, the most used first."""
    backwards = places[::-1]
    _, firsts, counts = np.unique(codes[backwards], return_index=True, return_counts=True)
    return [int(place) for place in backwards[firsts[np.argsort(-counts, kind="stable")]]]


def _within(events: Rows[Event], start: int, end: int) -> Array:
    times = moments(events)
    return np.flatnonzero((start <= times) & (times <= end))


def look_back(history: History, stretches: Sequence[Stretch], start: int, end: int, shown: Shown) -> Past:
    """Assesses each lineup that was at work in the range, as a report that ended with it would."""
    past, calls = Past(), history.with_advisory.where(seated_role)
    if not calls:
        return past
    codes, point = _lineup_codes(calls), history.point
    exposed: dict[str, list[Array]] = defaultdict(list)
    for stretch in stretches:
        lasts = _last_calls(codes, _within(calls, max(start, stretch.start), min(end, stretch.end)))
        doubts: list[NotAssessed] = []
        if len(lasts) > MOST_LINEUPS:
            doubts.append({"rule": "shared-model", "point": point, "reason": _TOO_MANY})
        raised: dict[str, Finding] = {}
        paths: dict[str, list[ModelPath]] = defaultdict(list)
        for last in sorted(lasts[:MOST_LINEUPS]):
            lineup = Lineup(point, stretch.config, latest_calls(calls[: last + 1]), stretch.since, shown)
            assessment = assess_lineup(lineup)
            doubts += (one for one in assessment.not_assessed if one["rule"] in SHARING_RULES)
            for one in assessment.findings:
                raised[one["id"]] = one
                paths[one["id"]] += one["evidence"].get("paths", ())
        for doubt in doubts:
            if doubt not in past.doubts:
                past.doubts.append(doubt)
        if not any(paths.values()):
            continue
        then = History(
            point, history.with_advisory, stretch.config, history.now, vocabulary=history.vocabulary
        )
        for key, (decisions,) in find_exposures(then, paths).items():
            own = decisions[_within(decisions, stretch.start, stretch.end)]
            exposed[key].append(own.places)
            if len(_within(own, start, end)):
                past.findings[key] = raised[key]
    past.exposures = {
        key: Exposure(Rows(calls.columns, np.concatenate(exposed[key]))) for key in past.findings
    }
    return past
