"""`panel.decision`, and each judge's error rates where the labels must be weighted."""

import math
from collections.abc import Iterator

import numpy as np

from auditor.core.config import ALL, MAJORITY
from auditor.core.decision import rates as measure
from auditor.core.decision.combining import FAILED, PASSED, count, decide
from auditor.core.decision.sample import Sample
from auditor.core.estimates import Estimate, margin_of, unknown
from auditor.core.panel.labels_needed import ask_for_labels
from auditor.core.panel.table import Table
from auditor.core.prose import listed, percent
from auditor.core.results.decision import Decision, DecisionRates, Informedness, LabelsNeeded, Stage
from auditor.core.results.panel import JudgeRates
from auditor.core.stats.outcomes import MISSING, Mask
from auditor.core.stats.strata import MIN_LABELS, Rates
from auditor.core.words import FAIL, PASS

NO_PASSES = "the judges do not answer with a pass or a fail"
# Half the width of a useful interval.
MARGINS = {"false accepts": 0.1, "the true pass rate": 0.05}
# One failure settles an `all` or a cascade, and a pass takes every judge, so errors hide passes above all.
MAX_UNDECIDED = 0.1
MAX_EVIDENCE = 20
_WEIGHTED = "weighted by what the judges said"


def decision_block(table: Table, left_open: Mask | None = None) -> Decision:
    """`left_open` marks the rows that have answers but no decision, where the table does not show them."""
    combining = table.combining
    block: Decision = {
        "combine": combining.combine,
        "source": combining.source,
        "pass_rate": unknown(NO_PASSES),
        "true_pass_rate": unknown(NO_PASSES),
        "false_accepts": unknown(NO_PASSES),
        "false_rejects": unknown(NO_PASSES),
        "precision": unknown(NO_PASSES),
        "items": 0,
        "labelled": 0,
        "labelling": table.sample.labelling,
        "labels_needed": {"more": 0, "reason": "Labels cannot give these figures without passes and fails."},
        "notes": [],
        "informedness": {},
        "false_accept_traces": [],
        "false_reject_traces": [],
    }
    if not table.passes_and_fails:
        return block
    sample, decisions = table.sample, table.sample.decisions
    rates = sample.rates(decisions)
    figures = measure.decision_rates(sample, decisions, rates)
    items = rates.side(True).items + rates.side(False).items
    if left_open is None:
        left_open = (decisions == MISSING) & (count(table.votes != MISSING) > 0)
    undecided = int((sample.scope & left_open).sum())
    needed = _labels_needed(sample, rates, figures)
    if undecided > MAX_UNDECIDED * (items + undecided):
        left = percent(undecided / (items + undecided))
        figures = _untold(f"a judge's missing answer leaves {left} of the {table.rows_are} undecided")
        needed = {"more": 0, "reason": "Mend the missing answers first: labels cannot make up for them."}
    elif len({int((table.votes[:, column] != MISSING).sum()) for column in combining.stages}) > 1:
        # Where every judge saw everything, nothing shows which stage comes first.
        block["stages"] = list(_stages(table))
    if combining.in_doubt:
        strict = decide(table.votes, ALL)
        block["if_all"] = measure.decision_rates(sample, strict, sample.rates(strict))
    return {
        **block,
        **figures,
        "items": items,
        "labelled": rates.good_labels + rates.bad_labels,
        "labels_needed": needed,
        "notes": list(_notes(table, undecided)),
        "informedness": informedness(table),
        "false_accept_traces": _traces(table, (decisions == PASSED) & (table.good == FAILED)),
        "false_reject_traces": _traces(table, (decisions == FAILED) & (table.good == PASSED)),
    }


def _untold(reason: str) -> DecisionRates:
    return {
        "pass_rate": unknown(reason),
        "true_pass_rate": unknown(reason),
        "false_accepts": unknown(reason),
        "false_rejects": unknown(reason),
        "precision": unknown(reason),
    }


def _of_judge(table: Table, column: int) -> Rates:
    return table.sample.rates(table.votes[:, column], stratified=table.sample.labelling != "even")


def informedness(table: Table) -> dict[str, Informedness]:
    if not table.passes_and_fails:
        return {}
    return {
        judge.name: measure.informedness(table.sample, _of_judge(table, column))
        for column, judge in enumerate(table.judges)
        if (table.votes[:, column] != MISSING).any()
    }


def weighted_rates(table: Table, column: int) -> JudgeRates:
    """For labels that are no random sample, where plain shares would mislead."""
    untold = unknown(table.sample.tilt or "")
    if not table.passes_and_fails or (table.votes[:, column] == MISSING).all():
        return {"accuracy": untold}
    rates = _of_judge(table, column)
    reason = measure.shortfall(table.sample, rates)
    accuracy = unknown(reason) if reason else rates.accuracy.estimate(rates.good_labels + rates.bad_labels)
    return {
        "accuracy": untold if _third_classes(table) else _noted(accuracy),
        "false_accepts": _noted(measure.false_accepts(rates, reason)),
        "false_rejects": _noted(measure.false_rejects(rates, reason)),
    }


def _noted(figure: Estimate) -> Estimate:
    return figure if figure["value"] is None else figure | {"note": _WEIGHTED}


def _third_classes(table: Table) -> list[str]:
    return [name for name in table.classes if name not in (PASS, FAIL)]


def _stages(table: Table) -> Iterator[Stage]:
    sample = table.sample
    for stage, column in enumerate(table.combining.stages):
        stopped = sample.strata == stage
        rates = sample.rates(np.where(sample.decisions == MISSING, MISSING, ~stopped))
        reason = measure.shortfall(sample, rates)
        yield {
            "judge": table.judges[column].name,
            "saw": int(((sample.strata >= stage) & (table.votes[:, column] != MISSING)).sum()),
            "failed": int(stopped.sum()),
            "bad_removed": measure.complement(measure.false_accepts(rates, reason)),
            "good_removed": measure.false_rejects(rates, reason),
        }


def _labels_needed(sample: Sample, rates: Rates, figures: DecisionRates) -> LabelsNeeded:
    """Intervals shrink with the root of the sample."""
    if sample.labelling == "last-attempts":
        wanted = f"Label {MIN_LABELS} or more attempts that were failed and then repaired"
        return {"more": MIN_LABELS, "reason": f"{wanted}, for a first estimate of the error rates."}
    if reason := measure.shortfall(sample, rates):
        return {"more": rates.lacks(True) + rates.lacks(False), "reason": f"A first estimate {reason}."}
    have = rates.good_labels + rates.bad_labels
    left = rates.side(True).items + rates.side(False).items - have
    if not rates.bad_labels:
        more, gives = have, "may find bad work, without which false accepts cannot be measured"
    else:
        now = dict(
            zip(MARGINS, map(margin_of, (figures["false_accepts"], figures["true_pass_rate"])), strict=True)
        )
        subject = max(MARGINS, key=lambda name: now[name] / MARGINS[name])
        if now[subject] <= MARGINS[subject]:
            within = f"±{100 * now['false accepts']:.1f} points"
            return {"more": 0, "reason": f"The labels already give false accepts to within {within}."}
        growth = (now[subject] / MARGINS[subject]) ** 2
        # Labels that favour one side count only as far as the other side's go.
        sides = [side for side in map(rates.side, measure.SIDES) if side.items]
        worth = (have + left) * min(side.labels / side.items for side in sides)
        more = 10 * math.ceil((have if sample.labelling == "even" else worth) * (growth - 1) / 10)
        gives = f"would narrow {subject} from ±{100 * now[subject]:.0f} to about ±{100 * MARGINS[subject]:.0f} points"
        if round(100 * now[subject]) == round(100 * MARGINS[subject]):
            gives = f"would bring {subject} to within ±{100 * MARGINS[subject]:.0f} points"
    return ask_for_labels(more, gives, left)


def _notes(table: Table, undecided: int) -> Iterator[str]:
    sample = table.sample
    if sample.labelling == "uneven":
        yield "Having a label depends on what the judges said, so each kind of verdict is weighted by its share."
    if sample.first_attempts_only:
        yield "Repaired attempts have hardly any labels, so these figures are for first attempts."
    if third := _third_classes(table):
        yield f"Only a pass counts as a pass here, and not {listed((f'“{name}”' for name in third), last='or')}."
    if table.combining.combine == MAJORITY and len(table.judges) > 1:
        passes = count(table.votes == PASSED)
        if ties := int(((passes > 0) & (passes == count(table.votes == FAILED))).sum()):
            yield f"A tie is no majority, so it counts as a fail: {ties:,} here."
    if undecided:
        yield f"Items that a missing answer leaves undecided are left out: {undecided:,} here."


def _traces(table: Table, rows: Mask) -> list[str]:
    if table.trace_codes is None:
        return []
    return [table.traces[code] for code in np.unique(table.trace_codes[rows])[::-1][:MAX_EVIDENCE].tolist()]
