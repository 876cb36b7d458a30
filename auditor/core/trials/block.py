"""`panel.trials`: each advisory judge against the live decision."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from msgspec import structs

from auditor.core.columns import Array
from auditor.core.columns.rows import Rows
from auditor.core.decision.combining import PASSED
from auditor.core.estimates import Estimate, estimate, unknown
from auditor.core.events import JUDGE, REPAIRER, Verdict
from auditor.core.history import History
from auditor.core.lineup.block import checked_by, relation
from auditor.core.lineup.calls import CURRENT_CALLS, Call, latest_calls, recent_calls
from auditor.core.lineup.seats import EVENTS, Lineup
from auditor.core.prose import counted, listed
from auditor.core.results.trials import ComparedRate, SharedWith, Trial
from auditor.core.stats.outcomes import MISSING, Codes, Mask
from auditor.core.stats.paired import MIN_PAIRS
from auditor.core.stats.phi import MIN_EACH, MIN_SHARED, phi
from auditor.core.stats.sequential import critical_z
from auditor.core.trials.outcome import LABELLED, Outcome, lacks_labels, outcome_of
from auditor.core.trials.pairing import pair
from auditor.core.trials.rates import NOT_ASKED, Rate, Tally
from auditor.core.vocabulary import is_rare

DECISION = "decision"
_DRAWS = 1000
# Items that should have got so many labels by chance, and got none, were passed over.
_EXPECTED_LABELS = 5
_SAME_MODEL = {"key", "model"}


def comparisons(history: History, live: Rows[Verdict]) -> dict[str, "Comparison"]:
    """One for each advisory judge, even before its first verdict. `live` are the current live verdicts."""
    verdicts, calls = history.advisory.by(lambda one: one.component), latest_calls(history.work)
    return {
        name: Comparison(history, live, name, verdicts.get(name, Rows()), calls)
        for name in history.candidates
    }


class Comparison:
    def __init__(
        self, history: History, live: Rows[Verdict], name: str, verdicts: Rows[Verdict], calls: list[Call]
    ) -> None:
        self.history, self.name, self._verdicts, self._calls = history, name, verdicts, calls
        self.pairing = pairing = pair(history, live, verdicts)
        truth, candidate, self._counts = pairing.truth, pairing.candidate, np.ones(len(pairing.live), bool)
        if pairing.is_gate:
            # A gate that is told neither yes nor no has no answer.
            truth, candidate = (np.where(one > PASSED, MISSING, one) for one in (truth, candidate))
            self._counts = pairing.live <= PASSED
        self._candidate = candidate
        self._sampled = np.where(pairing.is_picked, MISSING, truth)
        self._truth = np.where(pairing.disagree, truth, self._sampled)
        # Repaired work is unlike first attempts, so their labels cannot speak for it.
        if pairing.items and (self._truth != MISSING).any():
            is_repaired = pairing.items.column("attempt") > 0
            if not (is_repaired & (self._truth != MISSING)).any():
                self._counts &= ~is_repaired

    @cached_property
    def tally(self) -> Tally:
        columns = (one[self._counts] for one in (self.pairing.live, self._candidate, self._truth))
        return Tally.of(*columns, is_gate=self.pairing.is_gate)

    @cached_property
    def disagree(self) -> Mask:
        """The rows on which the two sides gave different answers."""
        disagree: Mask = self._counts & self.pairing.disagree & (self._candidate >= 0)
        return disagree

    @cached_property
    def disagreements(self) -> dict[str, Array]:
        """Their rows: all, those on which the live side or the candidate is right, and those with no label."""
        truth = self.pairing.truth
        groups = {
            "all": self.disagree,
            "live": truth == self.pairing.live,
            "candidate": truth == self.pairing.candidate,
            "unlabelled": truth == MISSING,
        }
        return {name: np.flatnonzero(self.disagree & own)[::-1] for name, own in groups.items()}

    @property
    def to_label(self) -> Rows[Verdict]:
        return self.pairing.items[self.disagreements["unlabelled"]]

    @property
    def lost(self) -> Rows[Verdict]:
        return self.pairing.items[self.disagreements["live"]]

    @cached_property
    def _obstacle(self) -> str | None:
        """Why no number of labels would let the two be compared."""
        pairing, history = self.pairing, self.history
        answers = pairing.candidate[pairing.candidate >= 0]
        if not len(pairing.live):
            return f"No live judge gave an answer{f' on {pairing.question}' * bool(pairing.question)} to compare with."
        if not self._verdicts:
            return "It has given no verdicts yet."
        if (pairing.candidate == NOT_ASKED).all():
            return "None of its verdicts has the `item` and `attempt` of work that the current live judges decided."
        if not len(answers):
            return "None of its answers could be read. Declare its `answer`, or the point's `pass` or `threshold`."
        known = np.unique(np.concatenate([pairing.live, pairing.truth, [0, 1] * pairing.is_gate]))
        if is_rare(int(np.isin(answers, known).sum()), len(answers)):
            words = listed(f"“{pairing.classes[code][:30]}”" for code in np.unique(answers)[:4].tolist())
            return f"It says {words}, which are not the live judges' words. Set the point's `pass` or `threshold`."
        if history.unsure:
            return f"The live judges were read on a guess. {history.unsure}"
        if pairing.combining.in_doubt:
            return "It is not known how the live judges combine. Set the point's `combine`."
        if self._labels_skip_first_attempts():
            return (
                "Work that failed and was then repaired has no labels, so they describe accepted work and not "
                "the judges. Label items from the Label page, which draws from all attempts."
            )
        if self._was_given_a_selection():
            return (
                "The live side does much better or worse on the labelled items that it was given than on those "
                "that it skipped, so they are no fair sample. Run it on all labelled items."
            )
        return None

    def _labels_skip_first_attempts(self) -> bool:
        """As when labels name no attempt, and so fall on the last one of each loop."""
        items, is_labelled = self.pairing.items, self._truth != MISSING
        attempts, last = items.column("attempt"), np.zeros(len(items.columns.names), np.int64)
        np.maximum.at(last, items.column("item"), attempts)
        is_revised = attempts < last[items.column("item")]
        expected = is_revised.sum() * is_labelled.mean()
        return bool(expected >= _EXPECTED_LABELS and not (is_revised & is_labelled).any())

    def _was_given_a_selection(self) -> bool:
        """As when it is run on the live judge's misses, or a failed call leaves no event. Cochran's test."""
        live, is_asked = self.pairing.live, self._candidate != NOT_ASKED
        times = self.pairing.items.column("at")
        meanwhile = (times >= times[is_asked].min()) & (times <= times[is_asked].max())
        labelled, excess, variance = self._counts & meanwhile & (self._sampled != MISSING), 0.0, 0.0
        for side in np.unique(live[labelled]):
            rows = labelled & (live == side)
            wrong, asked = self._sampled[rows] != side, is_asked[rows]
            excess += (wrong & asked).sum() - wrong.sum() * asked.mean()
            variance += rows.sum() * wrong.var() * asked.var()
        return bool(variance and abs(excess) > critical_z(labelled.sum()) * math.sqrt(variance))

    def _outcome(self) -> Outcome:
        if self._obstacle:
            return Outcome("undecided", self._obstacle)
        outcome = outcome_of(self.tally, self.history.declared.false_accept_cost)
        assumed = " The live judges are assumed to vote by majority." * (
            self.pairing.combining.source == "assumed"
        )
        return outcome._replace(reason=outcome.reason + assumed)

    def _compared(self, name: str, rate: Rate) -> ComparedRate:
        if self._obstacle or rate.labels < MIN_PAIRS or lacks_labels(self.tally):
            lack = f"needs {counted(MIN_PAIRS, f'labelled {LABELLED[name]}')}; has {rate.labels}"
            gap = unknown(lack if rate.labels < MIN_PAIRS else "the labelled items are no fair sample")
            return {"live": gap, "candidate": gap, "difference": gap}
        live, candidate, difference = (
            estimate(one.value, one.low, one.high, rate.labels)
            for one in (rate.live, rate.candidate, rate.difference)
        )
        return {"live": live, "candidate": candidate, "difference": difference}

    def _correlation(self, answers: Codes) -> Estimate:
        """φ, with the labels on each answer of the live side weighted by how often that answer is given."""
        shared = self._counts & (answers != MISSING) & (self._candidate >= 0) & (self._sampled != MISSING)
        own, other = ((one != self._sampled)[shared] for one in (self._candidate, answers))
        if (n := len(own)) < MIN_SHARED:
            return unknown(f"needs {MIN_SHARED} labelled items that both answered; has {n}")
        if min(min(wrong.sum(), n - wrong.sum()) for wrong in (own, other)) < MIN_EACH:
            return unknown(f"needs {MIN_EACH} errors and {MIN_EACH} right answers of each")
        sides = self.pairing.live[shared] * self.pairing.is_gate
        counts = np.bincount(4 * sides + 2 * own + other, minlength=4 * len(self.tally.decided)).reshape(
            -1, 4
        )
        drawn = np.random.default_rng(0).gamma(counts + 0.25, size=(_DRAWS, *counts.shape))
        weights = self.tally.decided / np.maximum(counts.sum(axis=1), 1)
        cells = (np.concatenate([[counts], drawn]) * weights[:, None]).sum(axis=1).T
        figures = phi(cells.sum(axis=0), cells[2] + cells[3], cells[1] + cells[3], cells[3])
        low, high = np.percentile(figures, [2.5, 97.5])
        return estimate(figures[0], min(low, figures[0]), max(high, figures[0]), n)

    @cached_property
    def _lineup(self) -> Lineup:
        """As it would be if the candidate went live."""
        config, point = self.history.config, self.history.point
        declared = config.point(point)
        components = {name: replace(one, advisory=False) for name, one in declared.components.items()}
        own = recent_calls(structs.replace(one, advisory=None) for one in self._verdicts[-CURRENT_CALLS:])
        calls = [*(call for call in self._calls if call.role != JUDGE), *own]
        return Lineup(point, replace(config, points={point: replace(declared, components=components)}), calls)

    @cached_property
    def block(self) -> Trial:
        seat = next(seat for seat in self._lineup.of(JUDGE) if seat.name == self.name)
        route, tally, outcome, judges = (
            seat.main_route(EVENTS),
            self.tally,
            self._outcome(),
            self.pairing.judges,
        )
        would_check: list[SharedWith] = [
            {"component": checked.name, "role": checked.role, "shares": relation(seat, checked)}
            for checked in checked_by(seat, self._lineup)
        ]
        repairers = {one["shares"] for one in would_check if one["role"] == REPAIRER}
        is_open = not repairers or "unknown" in repairers
        trial: Trial = {
            "against": min(judges) if len(judges) == 1 else DECISION,
            "live_judges": list(judges),
            "result": outcome.result,
            "reason": outcome.reason,
            "model": route.model.key if route else None,
            "family": route.model.family if route else None,
            "items": int(tally.asked.sum()),
            "labelled": int(tally.labels.sum()),
            "unanswered": tally.unanswered,
            "disagreements": int(self.disagree.sum()),
            "unlabelled_disagreements": len(self.to_label),
            "correlations": {judge: self._correlation(answers) for judge, answers in judges.items()},
            "would_check": would_check,
            "shares_repairer_model": bool(repairers & _SAME_MODEL) or (None if is_open else False),
        }
        if outcome.labels_needed:
            trial["labels_needed"] = outcome.labels_needed
        for name, rate in tally.rates.items():
            trial[name] = self._compared(name, rate)
        return trial
