"""What voting achieves, and which judges to keep."""

from collections.abc import Iterator

from auditor.core.advice.voting import is_a_vote
from auditor.core.advice.words import in_tenths, points, what_to_do
from auditor.core.estimates import value_of
from auditor.core.prose import counted, listed, percent, percent_range
from auditor.core.results.advice import Advice
from auditor.core.results.panel import Panel
from auditor.reports.layout import Bar, Bars, Curve, Figure, Figures, Section, Series, Text
from auditor.reports.sections.cells import estimate_figure, interval, sentence

ADVICE = "What should I change?"
_HELD_OUT = "Chosen on four fifths of the labelled items and measured on the rest, five times over."


def _bar(label: str, share: float, tone: str = "plain") -> Bar:
    return Bar(label, share, f"{round(share, 3):.1%}", tone)


def _best_judge(panel: Panel) -> tuple[str, float]:
    """The one baseline of the tab: held out where there are enough labels, so that it adds up with the gain."""
    if (gain := panel["against_best_judge"]["gain"])["value"] is None:
        return "Best judge, in-sample", value_of(panel["voting"]["best_accuracy"])
    return "Best judge, held-out", value_of(panel["majority_accuracy"]) - gain["value"]


def _passing_everything(panel: Panel) -> float | None:
    """Its accuracy, where judges pass and fail."""
    return panel["decision"]["true_pass_rate"]["value"] if "decision" in panel else None


def vote(panel: Panel) -> Iterator[Section]:
    if not is_a_vote(panel):
        return
    voting, majority = panel.get("voting"), panel["majority_accuracy"]
    if not voting:
        if panel["effective_votes"]["value"] is not None:
            yield Section(
                "The vote", f"We cannot tell how well it does. {sentence(majority['reason'])}", folded=True
            )
        return
    independent, gain = panel["independent_accuracy"], panel["against_best_judge"]["gain"]
    label, best = _best_judge(panel)
    alone, voted, change = in_tenths(best, value_of(majority))
    lead = f"The vote is right on {voted} of items, and the best judge on {alone}"
    if gain["value"] is not None:
        lead += f" of held-out ones: {points(change)} points ({interval(gain, points)})"
    bars = [_bar("The vote", value_of(majority), "accent"), _bar(label, best)]
    notes = [f"On {counted(majority['n'], 'item')} the vote's interval is {interval(majority)}."]
    if independent["value"] is None:
        notes.append(f"Independent voting cannot be worked out: {independent['reason']}.")
    else:
        bars.insert(1, _bar("If independent", independent["value"]))
        gap = points(in_tenths(value_of(majority), independent["value"])[2])
        notes.append(
            f"Independence would change it by {gap} points ({interval(panel['condorcet_gap'], points)})."
        )
    if (lenient := _passing_everything(panel)) is None:
        notes.append(f"The best judge is {voting['best_judge']}.")
    else:
        bars.append(_bar("Passing everything", lenient))
        notes.append("Accuracy flatters a lenient judge, so the advice does not go by it.")
    if voting["ties"]["value"]:
        notes.append(
            f"{percent(voting['ties']['value'])} of votes are ties, which earn part of a point here."
        )
    yield Section(
        "The vote",
        f"{lead}.",
        [Bars(bars, 1), Text(" ".join(notes), "note")],
        "On the labelled items that every judge answered, the most frequent answer wins, and a tie of m answers "
        "that includes the truth earns 1/m. Independent judges keep their answer rates within each truth class. "
        "From 200 items on, the best judge is measured on items that had no say in choosing it. That can be "
        "less than its accuracy in the table of judges, where being picked as the best flatters it.",
        half=len(voting["by_size"]) > 1,
    )


def by_size(panel: Panel) -> Iterator[Section]:
    steps = panel["voting"]["by_size"] if "voting" in panel and is_a_vote(panel) else []
    if len(steps) < 2:
        return
    sizes, accuracies = [step["size"] for step in steps], [step["accuracy"] for step in steps]
    label, best = _best_judge(panel)
    series = [
        Series("Average panel", sizes, accuracies),
        Series(label, [sizes[0], sizes[-1]], [best] * 2, baseline=True),
    ]
    yield Section(
        "Do more judges help?",
        f"Average accuracy is {accuracies[0]:.1%} with one judge and {accuracies[-1]:.1%} with {sizes[-1]}.",
        [Curve("Accuracy by panel size", "Judges voting", "Accuracy", series)],
        "The mean over all panels of each odd size that your judges can form, or over a sample of them where "
        "there are many panels and several wrong answers. It is never extended past the judges that you have.",
        half=True,
    )


def advice(panel: Panel) -> Iterator[Section]:
    if "advice" not in panel:
        return
    advised = panel["advice"]
    # Figures for fewer judges would tempt, while they rest on a guess at how the judges combine.
    if advised["conclusion"] in ("unknown", "depends"):
        yield Section(ADVICE, what_to_do(advised))
        return
    yield Section(
        ADVICE,
        what_to_do(advised),
        [Figures(list(_comparison(advised))), *_of_size(advised)],
        f"{_basis(advised)} In five folds, the best smaller set of judges is chosen on four fifths of the "
        "labelled items and measured on the rest. A judge is dropped only when that demonstrably helps, or when "
        "it has changed no decision. If `combine` is not declared, that must do no harm under `all` either. "
        "Set `false_accept_cost` to say how many false rejects one false accept is worth.",
    )


def _basis(advised: Advice) -> str:
    if advised["basis"] == "cost":
        return f"One false accept counts as {advised['false_accept_cost']:g} false rejects."
    if advised["basis"] == "balanced":
        return "Weighted error is the mean of false accepts and false rejects."
    return "Every wrong answer counts the same."


def _comparison(advised: Advice) -> Iterator[Figure]:
    fewer, error = advised["fewer"], "Error" if advised["basis"] == "accuracy" else "Weighted error"
    judges, gain = fewer["judges"], fewer["gain"]
    today, then, change = in_tenths(advised["error"], fewer["error"])
    lenient = advised.get("passing_everything")
    beside = "" if lenient is None else f"{lenient:.1%} if everything passed"
    yield Figure(f"{error} today", today, beside or f"n = {gain['n']:,}", _basis(advised))
    who = f"{judges[0]} alone" if len(judges) == 1 else f"the best {len(judges)}"
    limits = f"{points(-gain['high'])} to {points(-gain['low'])}"
    yield Figure(f"With {who}, held-out", then, f"{points(change)} points ({limits})", _HELD_OUT)
    if "false_accepts" in advised:
        yield estimate_figure("False accepts after the change", advised["false_accepts"])
        yield estimate_figure("False rejects after the change", advised["false_rejects"])


def _of_size(advised: Advice) -> Iterator[Text]:
    if (best := advised.get("of_size")) and len(best["judges"]) > 1:
        error = "" if best == advised["fewer"] else f" Its held-out error is {round(best['error'], 3):.1%}."
        yield Text(
            f"The best panel of {len(best['judges'])} is {listed(best['judges'], most=9)}.{error}", "note"
        )


def breaches(panel: Panel) -> Iterator[Section]:
    if not (voting := panel.get("voting")) or not is_a_vote(panel):
        return
    faults, rate = voting["faults_tolerated"], percent_range(voting["breach_rate"])
    yield Section(
        "The Byzantine bound",
        f"{voting['judges']} judges tolerate {counted(faults, 'fault')}. More are wrong on {rate} of items."
        if faults
        else f"A panel of {voting['judges']} tolerates no fault. At least one judge is wrong on {rate} of items.",
        [
            Text(
                "Byzantine agreement among k judges holds while at most ⌊(k − 1) / 3⌋ are wrong. The rate does "
                "not measure correlation: independent judges that often err breach the bound too."
            )
        ],
        folded=True,
    )
