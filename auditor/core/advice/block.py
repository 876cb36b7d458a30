"""Tries fewer judges, and drops one only when that demonstrably helps and no reading of the data says it hurts."""

from collections.abc import Iterator
from itertools import combinations
from math import comb

import numpy as np

from auditor.core.advice.items import NoAdviceError, classified_items, credit_under, gated_items, seated
from auditor.core.config import ALL, CASCADE, MAJORITY
from auditor.core.decision import rates as measure
from auditor.core.decision.combining import FAILED, PASSED, decide
from auditor.core.estimates import Z, value_of
from auditor.core.panel.table import Table
from auditor.core.panel.vote import DEFAULT_SIZE, MAX_PANELS, MIN_ITEMS_TO_CHOOSE
from auditor.core.results.advice import Advice, Advised, Conclusion, Option
from auditor.core.results.decision import Decision
from auditor.core.stats.outcomes import Codes, Floats
from auditor.core.stats.selection import SELECTION_NOISE, Choice, Folds
from auditor.core.stats.sequential import critical_z
from auditor.core.stats.voting import vote_credit

# Up to so many judges, every subset is tried.
_FEW = 7
# The most that the error may rise under `all`, by its limit, for a drop to do no harm.
_HARMLESS = 0.01
# Judges that fail bad work this many times as readily as good work, after the others passed it, check something.
_CATCHES = 4


def no_advice(table: Table, reason: str) -> Advice:
    return {"conclusion": "unknown", "combine": table.combining.combine, "reason": reason}


def advice_block(table: Table, decision: Decision, size: int | None = None) -> Advised:
    """`size` is a size of panel to try beside the usual ones."""
    if len(columns := seated(table)) < 2:
        return {}
    try:
        items = (
            gated_items(table, table.false_accept_cost) if table.passes_and_fails else classified_items(table)
        )
    except NoAdviceError as error:
        return {"advice": no_advice(table, str(error))}
    if table.passes_and_fails and decision["true_pass_rate"]["value"] is None:
        return {"advice": no_advice(table, decision["true_pass_rate"]["reason"])}
    advice = _Adviser(table, columns, items).advise(size or DEFAULT_SIZE)
    return {"advice": advice, "keep": advice["fewer"]["judges"]} if "drop" in advice else {"advice": advice}


class _Adviser:
    """Judges are numbered by their place in `columns`."""

    def __init__(self, table: Table, columns: list[int], items: Folds) -> None:
        self.table, self.columns, self.items = table, columns, items
        self.names = [table.judges[column].name for column in columns]
        self.is_gate, self.combining = table.passes_and_fails, table.combining
        self.combine = self.combining.combine
        self.credit = credit_under(self.combine) if self.is_gate else vote_credit
        self.today = self.credit(items.answers, items.truth)
        # Without those that never failed anything.
        self.active = [at for at, column in enumerate(columns) if (table.votes[:, column] == FAILED).any()]

    def advise(self, size: int) -> Advice:
        panels = list(self._candidates(size))
        alone = self.items.choose([panel for panel in panels if len(panel) == 1], self.credit)
        best = self.items.choose(panels, self.credit)
        choices = [best] if best == alone else [best, alone]
        if self._may_drop_idle():
            choices.append(Choice(self.active, [self.active] * len(best.by_fold)))
        tried = [(choice, *self._weigh(choice)) for choice in choices]
        choice, option, conclusion = next((one for one in tried if one[2] in ("better", "idle")), tried[0])
        advice: Advice = {
            "conclusion": conclusion,
            "combine": self.combine,
            "basis": "accuracy",
            "error": 1 - self.items.mean(self.today),
            "fewer": option,
            "alone": tried[choices.index(alone)][1],
        }
        if sized := [panel for panel in panels if len(panel) == size]:
            advice["of_size"] = self._weigh(self.items.choose(sized, self.credit))[0]
        if self.is_gate:
            advice["basis"] = "balanced"
            advice["passing_everything"] = 1 - self.items.mean(self._always(PASSED))
            if (cost := self.table.false_accept_cost) is not None:
                advice["basis"], advice["false_accept_cost"] = "cost", cost
        if conclusion in ("better", "idle"):
            advice["drop"] = [name for name in self.names if name not in option["judges"]]
            if self.is_gate:
                rates = self.table.sample.rates(self._decisions(choice.panel))
                reason = measure.shortfall(self.table.sample, rates)
                advice["false_accepts"] = measure.false_accepts(rates, reason)
                advice["false_rejects"] = measure.false_rejects(rates, reason)
        return advice

    def _candidates(self, size: int) -> Iterator[list[int]]:
        """The smallest first, so that they win a tie."""
        judges = len(self.columns)
        if self.combine == CASCADE:
            # Nobody knows what a later stage would say of the work that it never saw.
            stages = [
                self.columns.index(column) for column in self.combining.stages if column in self.columns
            ]
            yield from (stages[:depth] for depth in range(1, judges))
            return
        for seats in range(1, judges):
            is_tried = judges <= _FEW or seats in (1, size, judges - 1)
            if is_tried and (seats % 2 or self.combine != MAJORITY) and comb(judges, seats) <= MAX_PANELS:
                yield from map(list, combinations(range(judges), seats))

    def _may_drop_idle(self) -> bool:
        """Where each judge has a veto by design, one that never used it may await a rare fault."""
        return self.combine == MAJORITY and 0 < len(self.active) < len(self.columns)

    def _weigh(self, choice: Choice) -> tuple[Option, Conclusion]:
        items, earned = self.items, self.items.held_out(choice, self.credit)
        gain = items.gain(earned - self.today, unseen=1)
        stretch = critical_z(gain["n"], MIN_ITEMS_TO_CHOOSE) / (SELECTION_NOISE * Z)
        option: Option = {
            "judges": [self.names[at] for at in choice.panel],
            "error": 1 - items.mean(earned),
            "gain": gain,
            "settled": value_of(gain) > stretch * (value_of(gain) - gain["low"]),
        }
        only_idle = self._may_drop_idle() and all(
            panel == self.active for panel in (choice.panel, *choice.by_fold)
        )
        if only_idle and np.array_equal(self._decisions(choice.panel), self.table.sample.decisions):
            return option, "idle"
        if self.combining.in_doubt and not only_idle:
            return option, "depends"
        if gain["low"] <= 0:
            return option, "no-gain"
        objection = self._objection(choice, earned, only_idle) if self.is_gate else None
        return option, objection or ("better" if option["settled"] else "unsettled")

    def _objection(self, choice: Choice, earned: Floats, only_idle: bool) -> Conclusion | None:
        items, is_assumed = self.items, self.combining.source == "assumed"
        if any(items.gain(earned - self._always(answer))["low"] <= 0 for answer in (PASSED, FAILED)):
            return "trivial"
        if is_assumed and not only_idle:
            strict = credit_under(ALL)
            gain = items.gain(items.held_out(choice, strict) - strict(items.answers, items.truth))
            is_harmless = value_of(gain) >= 0 and gain["low"] >= -_HARMLESS
            if not is_harmless or self._others_catch(choice.panel):
                return "depends"
        return "catches" if self.combine in (ALL, CASCADE) and self._others_catch(choice.panel) else None

    def _others_catch(self, panel: list[int]) -> bool:
        """A check for a rare fault can cost more than it saves on average, and still be what stops that fault."""
        votes, good, weights = self.items.answers, self.items.truth, self.items.weights
        passed, stopped = decide(votes[:, panel], ALL) == PASSED, decide(votes, ALL) == FAILED
        caught, refused = (
            np.average(stopped[rows], weights=weights[rows]) if rows.any() else 0
            for rows in (passed & (good == FAILED), passed & (good == PASSED))
        )
        return bool(caught > _CATCHES * refused)

    def _always(self, answer: int) -> Floats:
        return np.where(self.items.truth == answer, 1.0, 0.0)

    def _decisions(self, panel: list[int]) -> Codes:
        return decide(self.table.votes[:, [self.columns[at] for at in panel]], self.combine)
