"""What voting achieves, and which panel to keep."""

from collections.abc import Iterator

from auditor.core.estimates import Estimate, value_of
from auditor.core.prose import counted, listed, percent, percent_range
from auditor.core.results.panel import Panel
from auditor.reports.layout import Bar, Bars, Curve, Figure, Figures, Part, Section, Series, Text
from auditor.reports.sections.cells import estimate_figure, interval, sentence


def _points(share: float) -> str:
    return f"{100 * share:+.1f}".replace("-", "−")


def _bar(label: str, figure: Estimate, tone: str) -> Bar:
    return Bar(label, value_of(figure), percent(value_of(figure)), tone)


def vote(panel: Panel) -> Iterator[Section]:
    voting, majority = panel.get("voting"), panel["majority_accuracy"]
    if not voting:
        if panel["effective_votes"]["value"] is not None:
            yield Section(
                "The vote", f"We cannot tell how well it does. {sentence(majority['reason'])}", folded=True
            )
        return
    independent, gap = panel["independent_accuracy"], panel["condorcet_gap"]
    lead = f"The vote is right on {percent(value_of(majority))} of items."
    bars = [
        _bar("The vote", majority, "accent"),
        _bar("Best judge, in-sample", voting["best_accuracy"], "plain"),
    ]
    notes = [
        f"On {counted(majority['n'], 'item')} the vote's interval is {interval(majority)}.",
        f"The best judge is {voting['best_judge']}.",
    ]
    if independent["value"] is None:
        notes.append(f"Independent voting cannot be worked out: {independent['reason']}.")
    else:
        lead += f" Independent judges would reach {percent(independent['value'])}."
        bars.insert(1, _bar("If independent", independent, "plain"))
        notes.append(
            f"Independence would change it by {_points(value_of(gap))} points ({interval(gap, _points)})."
        )
    if voting["ties"]["value"]:
        notes.append(f"{percent(voting['ties']['value'])} of votes are ties.")
    yield Section(
        "The vote",
        lead,
        [Bars(bars, 1), Text(" ".join(notes), "note")],
        "On the labelled items that every judge answered, the most frequent answer wins, and a tie of m answers "
        "that includes the truth earns 1/m. Independent judges keep their answer rates within each truth class. "
        "The best judge was picked on these same items, which flatters it.",
        half=len(voting["by_size"]) > 1,
    )


def by_size(panel: Panel) -> Iterator[Section]:
    steps = panel["voting"]["by_size"] if "voting" in panel else []
    if len(steps) < 2:
        return
    sizes, accuracies = [step["size"] for step in steps], [step["accuracy"] for step in steps]
    best = [value_of(panel["voting"]["best_accuracy"])] * 2
    series = [
        Series("Average panel", sizes, accuracies),
        Series("Best judge, in-sample", [sizes[0], sizes[-1]], best, baseline=True),
    ]
    yield Section(
        "Do more judges help?",
        f"Average accuracy is {percent(accuracies[0])} with one judge and {percent(accuracies[-1])} with "
        f"{sizes[-1]}.",
        [Curve("Accuracy by panel size", "Judges voting", "Accuracy", series)],
        "The mean over all panels of each odd size that your judges can form, or over a sample of them where "
        "there are many panels and several wrong answers. It is never extended past the judges that you have.",
        half=True,
    )


def advice(panel: Panel) -> Iterator[Section]:
    chosen, whole = panel["recommendation"], panel["against_best_judge"]
    if "voting" not in panel:
        return
    gain, size = chosen["gain"], chosen["size"]
    if gain["value"] is None and whole["gain"]["value"] is None:
        yield Section("Advice", f"No recommendation yet. {sentence(whole['gain']['reason'])}", folded=True)
        return
    figures: list[Figure] = []
    parts: list[Part] = []
    if gain["value"] is None:
        lead = f"We cannot choose a panel of {size}. {sentence(gain['reason'])}"
    elif chosen["recommended"]:
        lead = f"The best panel of {size} is {listed(chosen['judges'], most=9)}. It beats any one judge."
    elif size == 1:
        lead = f"The best single judge is {chosen['best_judge']}."
    else:
        lead = f"No panel of {size} demonstrably beats one judge. The best alone is {chosen['best_judge']}."
    if gain["value"] is not None and 1 < size < panel["voting"]["judges"]:
        figures.append(estimate_figure(f"Best {size} against the best judge, in points", gain, _points))
        if not chosen["recommended"]:
            parts.append(Text(f"The best panel of {size} is {listed(chosen['judges'], most=9)}.", "note"))
    label = f"All {panel['voting']['judges']} against the best judge, in points"
    figures.append(estimate_figure(label, whole["gain"], _points))
    yield Section(
        "Advice",
        lead,
        [Figures(figures), *parts],
        "In five folds, the best panel and the best judge are chosen on four fifths of the items and compared "
        "on the rest. The interval is widened by half for the noise of choosing. A panel is recommended only "
        "when its lower limit is above zero.",
    )


def breaches(panel: Panel) -> Iterator[Section]:
    if not (voting := panel.get("voting")):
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
