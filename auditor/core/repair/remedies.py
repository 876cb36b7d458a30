"""What to do about a point's loops. Every piece of advice gives the figures that it follows from."""

from auditor.core.cost.words import amount
from auditor.core.estimates import value_of
from auditor.core.prose import counted, percent, percent_range
from auditor.core.repair.luck import passes_are_doubtful
from auditor.core.repair.outcomes import EXHAUSTED, OSCILLATING, REGRESSING, STALLED, UNKNOWN
from auditor.core.repair.tries import PAYING_SHARE
from auditor.core.results.repair import Budgets, Limit, RepairLoops, Saving

_HAND_OVER = "another model family or a person"
_JUDGE_FIRST = (
    "Labels suggest that many passes are the judge's slips, so mend the judge before you rely on retries."
)
# A limit that loses more of the converged loops than this is the user's to weigh.
MOST_LOST = 0.25
_REWORDED = (
    "The judge words its defects anew each time, so we cannot tell how the loops fail. Send stable `defects`: "
    "have it name each by a code from a fixed list, or give each a `fingerprint`."
)
_BY_CLASS = {
    STALLED: f"made no headway on their defects: hand the loops that fail to {_HAND_OVER}.",
    OSCILLATING: "swung between sets of defects: show the repairer its earlier attempts, and look for checks "
    "that contradict each other.",
    REGRESSING: "got worse: keep the best attempt rather than the last, and limit what a repair may change.",
    EXHAUSTED: "were still improving when they ended.",
    UNKNOWN: "had fewer than two checks that list `defects`. Check every repair and have the judge list them, so "
    "that the repairer has something to aim at and the auditor can tell how the loops fail.",
}


def worth_of(saving: Saving) -> str | None:
    return amount(saving["spend"]) if saving["saved"] and "spend" in saving else None


def trade(saving: Saving, budgets: Budgets) -> str:
    """To follow the name of a way of stopping."""
    lost = f"{saving['lost']:,}" if saving["lost"] else "none"
    money = f" ({worth})" if (worth := worth_of(saving)) else ""
    return (
        f"would have saved {saving['saved']:,} of {counted(budgets['repairs'], 'repair')}{money}, and lost {lost} of "
        f"{counted(budgets['converged'], 'converged loop')}"
    )


def limit_of(budgets: Budgets, repairs: int | None) -> Limit | None:
    return next((one for one in budgets["limits"] if one["repairs"] == repairs), None)


def _paying_limit(repair: RepairLoops) -> str:
    after = repair["payoff"]["after"]
    if after == 0:
        return f"None of {repair['payoff']['spent']:,} checked repairs passed: mend the repairer or the check first."
    if not (limit := limit_of(repair["budgets"], after)) or not limit["saved"]:
        return ""
    repairs, effect = counted(limit["repairs"], "repair"), trade(limit, repair["budgets"])
    if limit["lost"] > MOST_LOST * repair["budgets"]["converged"]:
        return f"Later tries seldom pass, but weigh the loss: a limit of {repairs} {effect}."
    return f"Allow only {repairs}: that {effect}."


def which_limit(repair: RepairLoops) -> str:
    """Empty when the loops do not say."""
    budgets = repair["budgets"]
    if passes_are_doubtful(repair):
        return _JUDGE_FIRST
    if paying := _paying_limit(repair):
        return paying
    lossless = next((one for one in budgets["limits"] if one["repairs"] and not one["lost"]), None)
    if lossless is None or repair["not_converged"]["value"] is None or not budgets["converged"]:
        return ""
    return f"No converged loop has needed more than {counted(lossless['repairs'], 'repair')}."


def for_repeats(repair: RepairLoops) -> str:
    repeat = repair["budgets"]["first_repeat"]
    if not repeat["went_on"]:
        return (
            "No ended loop was checked again after a repeat, so we cannot tell whether another try would pass. "
            "Read these loops, and see whether the repairer can act on their defects."
        )
    seen = f"{repeat['lost']:,} of {counted(repeat['went_on'], 'loop')} that went on after a repeat passed"
    if repeat["advice"] == "stop":
        return (
            f"Stop at the first repeat, and hand the work to {_HAND_OVER}: {seen}. That "
            f"{trade(repeat, repair['budgets'])}."
        )
    if passes_are_doubtful(repair):
        return f"{seen}. {_JUDGE_FIRST}"
    if repeat["advice"] == "go-on":
        return f"Let these loops run to their limit: {seen}. Tell the repairer more about the defects that return."
    return f"{seen}, which does not show that ending them sooner would pay. Read the defects that return."


def _more_attempts(repair: RepairLoops) -> str:
    last = repair["last_try_passes"]
    if passes_are_doubtful(repair):
        return _JUDGE_FIRST
    if last["value"] is None or last["low"] < PAYING_SHARE:
        return ""
    advice = f"Allow more attempts: the last ones still passed {percent_range(last)} of the time."
    if repair["luck"]["false_accepts"]["value"] is None:
        advice += (
            " Label some of the work that passes, since more tries also give a judge more chances to slip."
        )
    return advice


def for_failing_loops(repair: RepairLoops) -> str:
    """How most of them fail, and then what to do about the budget."""
    failed = {name: repair["classes"][name] for name in _BY_CLASS}
    failed[UNKNOWN] -= repair["ended_unread"]
    commonest = max(failed, key=failed.__getitem__)
    how = _REWORDED if repair["reworded"] else f"{failed[commonest]:,} of them {_BY_CLASS[commonest]}"
    repeat = repair["budgets"]["first_repeat"]
    if repeat["advice"] == "stop":
        return f"{how} Stop at the first repeat: that {trade(repeat, repair['budgets'])}."
    # Loops that were ended for repeating themselves are not like those that were given the last attempts.
    were_dropped = 2 * (repeat["repeated"] - repeat["went_on"]) > sum(failed.values())
    # How a first try did says little of a second, unless the loops were still improving.
    is_untried = repair["budgets"]["limits"][-1]["repairs"] < 2 and commonest != EXHAUSTED
    budget = _paying_limit(repair) or ("" if were_dropped or is_untried else _more_attempts(repair))
    if not budget and commonest == EXHAUSTED:
        budget = (
            "The last attempts do not show that more would pass, so try a larger budget on a sample first."
        )
    return f"{how} {budget}".strip()


def for_false_convergence(repair: RepairLoops) -> str:
    passes, slips = repair["luck"]["try_passes"], repair["luck"]["false_accepts"]
    advice = (
        "Read the bad work that passed, and check for its defects in the rubric or in code. Until then allow no "
        "more attempts, and have work that passed after a repair checked again by something else."
    )
    if passes["value"] is None or slips["value"] is None:
        return advice
    least = "at least " if repair["luck"]["at_least"] else ""
    return (
        f"A try passes {percent(value_of(passes))} of the time, and the judge passes {least}"
        f"{percent(value_of(slips))} of bad work, so every try is another chance for it to slip. {advice}"
    )
