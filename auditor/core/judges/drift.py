"""Each judge's error rates and pass rate over time, across its changes of model and prompt."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from auditor import limits
from auditor.core.clock import parse_time, to_rfc3339
from auditor.core.columns import Array
from auditor.core.columns.rows import Rows, distinct
from auditor.core.columns.segments import ABSENT
from auditor.core.estimates import value_of
from auditor.core.events import Output, Repair, Verdict
from auditor.core.history import History
from auditor.core.judges.switches import MOST_SWITCHES, switches_of
from auditor.core.labels import PICKED, RANDOM
from auditor.core.panel.pivot import by_judge
from auditor.core.panel.trend import MAX_STRETCHES, MIN_SPAN
from auditor.core.results.drift import Drifting, JudgeDrift, Rate, RatesBetween, Shift, Switch
from auditor.core.rules.base import EXAMPLES
from auditor.core.stats.accuracy import among
from auditor.core.stats.shifts import (
    BAD,
    COUNTS,
    GOOD,
    MIN_SIDE,
    STRATA,
    UNLABELLED,
    Move,
    Stream,
    evidence,
    find_move,
)
from auditor.core.words import FAIL, PASS

MIN_VERDICTS = 100
# For a point of the chart: verdicts, and labels of the rarer truth.
PER_STRETCH, LABELS_PER_STRETCH = 50, 20
# Error rates are watched while this last share of the verdicts has labels.
LATELY = 0.25
# Labels of one kind confirm a rise with this log likelihood ratio, which is about p = 0.01.
CONFIRMS = 3.3


def drift_block(history: History) -> Drifting:
    every = history.of(Verdict)
    if len(every) < MIN_VERDICTS:
        return {}
    timed = every[every.column("time") != ABSENT]
    votes = timed.where(lambda verdict: history.vote(verdict) in (PASS, FAIL))
    if len(votes) < MIN_VERDICTS:
        return {}
    asked = by_judge(timed)
    judges = {name: own for name, own in by_judge(votes).items() if len(own) >= MIN_VERDICTS}
    names = sorted(sorted(judges, key=lambda name: -len(judges[name]))[: limits.MAX_JUDGES])
    upstream = [
        switch
        for kind in (Output, Repair)
        for calls in history.of(kind).by(lambda call: call.component).values()
        for switch in switches_of(history, calls)
    ]
    failures = _Failures(history, votes, list(judges.values()))
    drift: dict[str, JudgeDrift] = {}
    for name in names:
        own = switches_of(history, asked[name])
        switches = sorted([*own, *upstream], key=lambda switch: parse_time(switch["time"]))[-MOST_SWITCHES:]
        verdicts = _first_answers(judges[name], own)
        if len(verdicts) >= MIN_VERDICTS and np.ptp(_moments(verdicts.column("time"), switches)):
            judge = _Judge(history, verdicts, failures.of_others(judges[name], verdicts), switches)
            drift[name] = judge.drift(len(names))
    return {"drift": drift} if drift else {}


class _Failures:
    """How many judges failed each item, since people often choose by that what to label."""

    def __init__(self, history: History, votes: Rows[Verdict], judges: Sequence[Rows[Verdict]]) -> None:
        self._history = history
        self._counts = None
        if len(judges) > 1 and history.truths:
            self._items = np.zeros(int(votes.places.max()) + 1, np.int32)
            firsts, self._items[votes.places] = distinct(votes.column("item"), votes.column("attempt"))
            self._counts = np.zeros(len(firsts), np.int32)
            for own in judges:
                self._counts[self._failed_by(own)] += 1

    def _failed_by(self, own: Rows[Verdict]) -> Array:
        return self._items[own.places[own.mask(lambda verdict: self._history.vote(verdict) == FAIL)]]

    def of_others(self, own: Rows[Verdict], verdicts: Rows[Verdict]) -> Array:
        if self._counts is None:
            return np.zeros(len(verdicts), np.int8)
        others = self._counts.copy()
        others[self._failed_by(own)] -= 1
        capped: Array = np.minimum(others[self._items[verdicts.places]], STRATA - 1)
        return capped


def _first_answers(verdicts: Rows[Verdict], switches: Sequence[Switch]) -> Rows[Verdict]:
    """In order of time. A retry is left out, but not an item that a later run, model or prompt judges again."""
    verdicts = verdicts[np.argsort(verdicts.column("time"), kind="stable")]
    firsts, items = distinct(verdicts.column("item"), verdicts.column("attempt"))
    if len(firsts) == len(verdicts):
        return verdicts
    periods = np.searchsorted(sorted(_times(switches)), verdicts.column("time"), side="right")
    runs = verdicts.column("trace").astype(np.int64) * (len(switches) + 1) + periods
    return verdicts[np.sort(distinct(items, runs)[0])]


def _times(switches: Sequence[Switch]) -> list[int]:
    return [parse_time(switch["time"]) for switch in switches]


def _moments(times: Array, switches: Sequence[Switch]) -> Array:
    """A short batch is one moment, since it is in the order of its file, which is often by topic."""
    begins = np.diff(times, prepend=times[0] - MIN_SPAN) >= MIN_SPAN
    places = times.searchsorted(_times(switches))
    begins[places[places < len(times)]] = True
    batches = np.cumsum(begins) - 1
    starts, ends = times[begins], times[np.append(begins[1:], True)]
    return np.where((ends - starts < MIN_SPAN)[batches], starts[batches], times)


class _Judge:
    def __init__(
        self, history: History, verdicts: Rows[Verdict], others_failed: Array, switches: list[Switch]
    ) -> None:
        self.verdicts, self.switches, self.size = verdicts, switches, len(verdicts)
        kinds, labels = history.truths.kinds, history.truths.of(verdicts)
        truths = [
            UNLABELLED if one.sampling == PICKED else GOOD if one.value == PASS else BAD for one in kinds
        ]
        self.at_random = np.array([*(one.sampling == RANDOM for one in kinds), False])[labels]
        self.times, every = verdicts.column("time"), np.arange(self.size)
        self.stream = Stream(
            times=_moments(self.times, switches),
            passed=verdicts.mask(lambda verdict: history.vote(verdict) == PASS),
            truth=np.array([*truths, UNLABELLED], np.int8)[labels],
            others_failed=others_failed,
            traces=among(verdicts.column("trace"), every),
            items=among(distinct(verdicts.column("item"), verdicts.column("attempt"))[1], every),
        )
        # The first verdict after each switch.
        self.places: list[int] = self.times.searchsorted(_times(switches)).tolist()

    def drift(self, judges: int) -> JudgeDrift:
        shifts: dict[Rate, Shift] = {}
        unwatched: dict[Rate, str] = {}
        for rate in COUNTS:
            move = find_move(self.stream, rate, judges, self.places)
            if move and self._like_for_like(rate, move):
                shifts[rate] = self._shift(rate, move)
            elif move:
                unwatched[rate] = (
                    "the rate rose as labels came to be sampled in another way; label earlier and "
                    "later items at random"
                )
            elif rate != "pass_rate" and (reason := self._why_unwatched(rate)):
                unwatched[rate] = reason
        switches = [
            one for one, place in zip(self.switches, self.places, strict=True) if 0 < place < self.size
        ]
        return {
            "stretches": self._stretches(),
            "switches": switches,
            "shifts": shifts,
            "unwatched": unwatched,
        }

    def _like_for_like(self, rate: Rate, move: Move) -> bool:
        """Labels that are not marked as random may be complaints, so more of them would look like a rise."""
        shares = [
            self.at_random[self.stream.counted(rate, span)].mean() for span in (move.before, move.after)
        ]
        if rate == "pass_rate" or abs(shares[0] - shares[1]) <= 0.1:
            return True
        for kind in (self.at_random, ~self.at_random):
            stream = replace(self.stream, truth=np.where(kind, self.stream.truth, UNLABELLED))
            rose = stream.level(rate, move.after).value[0] > stream.level(rate, move.before).value[0]
            if rose and evidence(stream, rate, move.before, move.after) >= CONFIRMS:
                return True
        return False

    def _why_unwatched(self, rate: Rate) -> str | None:
        cut = int(self.stream.edges(np.array([(1 - LATELY) * self.size]))[0])
        cut = cut or int(self.stream.times.searchsorted(self.stream.times[0], side="right"))
        for span, side in ((cut, self.size), "since"), ((0, cut), "before"):
            if reason := self.stream.estimate(rate, span).get("reason"):
                return f"{side} {self._time(cut)[:10]}, it {reason}"
        return None

    def _time(self, place: int) -> str:
        return to_rfc3339(int(self.times[min(place, self.size - 1)]))

    def _shift(self, rate: Rate, move: Move) -> Shift:
        (first, last), cut = move.plausible, move.before[1]
        near = [
            (place, switch)
            for place, switch in zip(self.places, self.switches, strict=True)
            if max(first - MIN_SIDE, 1) <= place <= min(last + MIN_SIDE, self.size - 1)
        ]
        near.sort(key=lambda one: abs(one[0] - cut))
        spans = move.before, move.after
        if near and move.after[0] == cut:
            # Cut at the switch, so that the rate after it is the one that the other figures give.
            at_switch = (move.before[0], near[0][0]), (near[0][0], self.size)
            if all(self.stream.level(rate, span).worth[0] for span in at_switch):
                spans = at_switch
        before, after = (self.stream.estimate(rate, span) for span in spans)
        rows = self.stream.counted(rate, spans[1])
        passes = rate == "false_accepts" or (rate == "pass_rate" and value_of(after) > value_of(before))
        examples = self.verdicts[rows[self.stream.passed[rows] == passes][::-1][: 10 * EXAMPLES]]
        cut = near[0][0] if near else cut
        return {
            "time": self._time(cut),
            "earliest": self._time(min(first, cut)),
            "latest": self._time(max(last, cut)),
            "before": before,
            "after": after,
            "near": [switch for _, switch in near],
            "traces": examples.names("trace")[:EXAMPLES],
        }

    def _stretches(self) -> list[RatesBetween]:
        """Of about equal size, and none reaching across a switch."""
        rarer = int(np.bincount(self.stream.truth, minlength=2)[:2].min())
        count = min(MAX_STRETCHES, self.size // PER_STRETCH)
        if rarer >= 2 * MIN_SIDE:
            count = min(count, max(2, rarer // LABELS_PER_STRETCH))
        places = [
            np.linspace(start, end, max(1, round(count * (end - start) / self.size)), endpoint=False)
            for start, end in pairwise(sorted({0, *self.places, self.size}))
        ]
        edges = [*self.stream.edges(np.concatenate(places)).tolist(), self.size]
        rates = {rate: self.stream.estimates(rate, edges) for rate in COUNTS}
        return [
            {
                "since": self._time(start),
                "until": self._time(end - 1),
                "pass_rate": rates["pass_rate"][number],
                "false_accepts": rates["false_accepts"][number],
                "false_rejects": rates["false_rejects"][number],
            }
            for number, (start, end) in enumerate(pairwise(edges))
        ]
