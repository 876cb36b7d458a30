"""The estimator's figures as estimates, or the reason why the labels cannot give them."""

from auditor.core.decision.sample import LAST_ATTEMPTS, Sample
from auditor.core.estimates import Estimate, estimate, unknown, value_of
from auditor.core.prose import counted
from auditor.core.results.decision import DecisionRates, Informedness
from auditor.core.stats.outcomes import Codes
from auditor.core.stats.strata import MIN_LABELS, Rates

SIDES = {True: "passed", False: "failed"}
# Of good labels and of bad, before a judge is said to know nothing of either.
_MIN_EACH = 5


def shortfall(sample: Sample, rates: Rates) -> str | None:
    if sample.labelling == "last-attempts":
        return LAST_ATTEMPTS
    wants = [_want(rates, side) for side in SIDES if rates.lacks(side)]
    if wants:
        return f"needs labels on {' and '.join(wants)}"
    return (
        None if rates.good_labels + rates.bad_labels else "needs an item that was passed or failed; has none"
    )


def _want(rates: Rates, accepted: bool) -> str:
    have, noun = rates.side(accepted).labels, f"{SIDES[accepted]} item"
    want = counted(rates.lacks(accepted), f"more {noun}" if have else noun)
    return want if have < MIN_LABELS else f"{want} of a kind that has too few, such as unanimous ones"


def false_accepts(rates: Rates, reason: str | None) -> Estimate:
    if reason or not rates.bad_labels:
        return unknown(reason or f"none of the {counted(rates.good_labels, 'labelled item')} is bad")
    return rates.false_accepts.estimate(rates.bad_labels)


def false_rejects(rates: Rates, reason: str | None) -> Estimate:
    if reason or not rates.good_labels:
        return unknown(reason or f"none of the {counted(rates.bad_labels, 'labelled item')} is good")
    return rates.false_rejects.estimate(rates.good_labels)


def complement(figure: Estimate) -> Estimate:
    if figure["value"] is None:
        return figure
    return estimate(1 - value_of(figure), 1 - figure["high"], 1 - figure["low"], figure["n"])


def decision_rates(sample: Sample, decisions: Codes, rates: Rates) -> DecisionRates:
    reason, labels = shortfall(sample, rates), rates.good_labels + rates.bad_labels
    figures: DecisionRates = {
        "pass_rate": sample.pass_rate(decisions),
        "true_pass_rate": unknown(reason) if reason else rates.true_pass_rate.estimate(labels),
        "false_accepts": false_accepts(rates, reason),
        "false_rejects": false_rejects(rates, reason),
        "precision": _precision(rates),
    }
    if not reason:
        figures["at_least"] = {
            "false_accepts": rates.false_accepts.lasting_limits()[0],
            "false_rejects": rates.false_rejects.lasting_limits()[0],
        }
    return figures


def _precision(rates: Rates) -> Estimate:
    if rates.lacks(True):
        return unknown(f"needs labels on {_want(rates, True)}")
    labels = rates.side(True).labels
    return rates.precision.estimate(labels) if labels else unknown("nothing was passed")


def informedness(sample: Sample, rates: Rates) -> Informedness:
    """A judge that hardly ever fails anything can be bounded before its few failures have labels."""
    passed, failed = (rates.side(side).items for side in SIDES)
    reason, fewest = shortfall(sample, rates), min(rates.good_labels, rates.bad_labels)
    if fewest < _MIN_EACH:
        few = f"needs {_MIN_EACH} bad and {_MIN_EACH} good labelled items; has {rates.bad_labels} and "
        reason = reason or f"{few}{rates.good_labels}"
    block: Informedness = {"estimate": unknown(reason or ""), "passes": passed / max(passed + failed, 1)}
    if not reason:
        half = rates.balanced_accuracy.estimate(rates.good_labels + rates.bad_labels)
        block["estimate"] = estimate(
            2 * value_of(half) - 1, 2 * half["low"] - 1, 2 * half["high"] - 1, half["n"]
        )
    if fewest >= _MIN_EACH and reason != LAST_ATTEMPTS:
        block["at_most"] = 2 * rates.balanced_accuracy.lasting_limits()[1] - 1
    return block
