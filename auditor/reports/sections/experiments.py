from collections.abc import Iterator

from auditor.core.estimates import value_of
from auditor.core.experiments.winners import telling_measure
from auditor.core.experiments.words import lacking, score_text, size_of
from auditor.core.prose import counted, percent
from auditor.core.results.experiments import ArmComparison, Experiment, Invalidation, MeasuredDifference
from auditor.reports.layout import Bar, Bars, Figure, Figures, Part, Row, Section, Table, Text
from auditor.reports.sections.cells import Formatter, estimate_cell, estimate_figure, sentence

_NO_WINNER = {
    "identical": "There is no winner, because the arms do not differ.",
    "canary-failed": "There is no winner, because a canary failed.",
    "mixed": "There is no winner, because each arm is ahead on a different measure.",
}


def _signed(measure: MeasuredDifference) -> Formatter:
    if measure["score"] is None:
        return lambda share: f"{share * 100:+.1f}".replace("-", "−")
    return lambda score: f"{'+' if score > 0 else ''}{score_text(score)}"


def _conclusion(comparison: ArmComparison) -> str:
    """Results of the first release state none, and are shown until they are analysed again."""
    if "conclusion" in comparison:
        return comparison["conclusion"]
    if comparison["p"] is None:
        return "identical" if comparison["identical_share"]["value"] == 1 else "too-few"
    return "winner" if comparison["winner"] else "noise"


def _arms_differ(comparison: ArmComparison, experiment: Experiment) -> str:
    share, unhashed = comparison["identical_share"]["value"], comparison.get("unhashed", 0)
    is_shown = comparison.get("shown_to_differ", experiment["verified"])
    if share == 1:
        return "No. Both arms sent the same final prompt on every case."
    if _conclusion(comparison) == "canary-failed":
        return "Not as intended: a canary failed."
    if share is None:
        return "Yes, by their canaries." if is_shown else "We cannot tell: no prompt hashes are paired."
    if not is_shown and unhashed > comparison["pairs"] / 2:
        return "We cannot tell: most cases have no prompt hash."
    if share > 0:
        return f"Only partly. They sent the same prompt on {percent(share)} of the cases."
    return "Yes." if is_shown else "Their hashes differ, but a timestamp would do that too."


def _outcome(comparison: ArmComparison) -> str:
    conclusion, measure = _conclusion(comparison), telling_measure(comparison)
    if conclusion in _NO_WINNER:
        return _NO_WINNER[conclusion]
    if conclusion == "too-few":
        return f"We cannot tell yet. {sentence(measure['effect']['reason'])}"
    if conclusion == "missing-runs":
        missing = comparison["missing"]
        gap = f": {lacking(comparison)}" if missing["arm"] or missing["baseline"] else ""
        return f"There is no winner, because missing results could change it{gap}."
    if conclusion == "noise":
        return f"The difference of {size_of(measure)} cannot be told from noise."
    ahead = comparison["arm"] if value_of(measure["effect"]) > 0 else comparison["baseline"]
    if conclusion == "unsettled":
        return (
            f"The arm “{ahead}” is ahead by {size_of(measure)}, but it takes more cases to rule out chance."
        )
    if comparison.get("shown_to_differ", True):
        return f"The arm “{ahead}” is better, by {size_of(measure)}."
    return f"The arm “{ahead}” did better, by {size_of(measure)}, but nothing shows that the arms differ as intended."


def outcomes(experiment: Experiment) -> list[str]:
    """A sentence for each comparison, which it names where there are several."""
    comparisons = experiment["comparisons"]
    return [
        f"{one['arm']} against {one['baseline']}: {_outcome(one)}" if len(comparisons) > 1 else _outcome(one)
        for one in comparisons
    ]


def _p(p: float) -> str:
    return f"p = {p:.3f}" if p >= 0.001 else "p < 0.001"


def _test_note(comparison: ArmComparison, measure: MeasuredDifference) -> str:
    p, adjusted = measure["p"] or 0, measure["adjusted_p"] or 0
    test = _p(p) if _p(p) == _p(adjusted) else f"{_p(p)}, or {adjusted:.3f} with Holm's correction"
    if measure["score"] is None:
        wins = f"Only {comparison['arm']} won {counted(comparison['only_arm'], 'case')}"
        return f"{wins}, and only {comparison['baseline']} {comparison['only_baseline']:,} ({test})."
    return f"A higher score is taken as better ({test})."


def _bounds(comparison: ArmComparison, measure: MeasuredDifference) -> list[Part]:
    if "if_missing_failed" not in measure:
        return []
    worst, best = ("failed", "succeeded") if measure["score"] is None else ("scored lowest", "scored highest")
    low, high = measure["if_missing_failed"]["effect"], measure["if_missing_succeeded"]["effect"]
    show, label = _signed(measure), _label(comparison, measure)
    if _conclusion(comparison) != "missing-runs":
        one, two = show(value_of(low)), show(value_of(high))
        return [Text(f"Had the missing runs {worst}, it would be {one}; had they {best}, {two}.", "note")]
    paired = f"On the {measure['effect']['n']:,} cases that both finished, it is {show(value_of(measure['effect']))}."
    figures = [
        estimate_figure(f"Had the missing runs {word}", bound, show, f"{label}.")
        for word, bound in ((worst, low), (best, high))
    ]
    return [Figures(figures), Text(paired, "note")]


def _label(comparison: ArmComparison, measure: MeasuredDifference) -> str:
    unit = f"scored by {measure['score']}" if measure["score"] else "in points"
    return f"{comparison['arm']} minus {comparison['baseline']}, {unit}"


def _effect(comparison: ArmComparison) -> list[Part]:
    floor, telling = comparison["noise_floor"], telling_measure(comparison)
    if _conclusion(comparison) == "canary-failed":
        return [Text("The arms did not get the prompts that were meant, so they are not compared.", "gap")]
    noise = estimate_figure(
        "Noise floor, in points",
        floor,
        lambda share: f"{share * 100:.1f}",
        "Runs on one prompt differ by more only one time in twenty.",
    )
    if telling["p"] is None:
        return [Figures([noise])] if floor["value"] is not None else []
    bounds = _bounds(comparison, telling)
    if bounds and _conclusion(comparison) == "missing-runs":
        # The paired effect would mislead as a headline.
        return bounds
    figures = [
        estimate_figure(_label(comparison, one), one["effect"], _signed(one))
        for one in comparison.get("measures", [telling])
    ]
    notes = [Text(_test_note(comparison, telling), "note"), *bounds]
    # The floor is one of successes, and says nothing about a score.
    if telling["score"]:
        return [Figures(figures), *notes]
    if floor["value"] is None:
        return [Figures(figures), *notes, Text(f"The noise floor is {floor['reason']}.", "note")]
    sizes = (("Effect", abs(value_of(telling["effect"])), "accent"), ("Noise floor", floor["value"], "plain"))
    bars = Bars([Bar(label, size, f"{size * 100:.1f}", tone) for label, size, tone in sizes])
    return [Figures([*figures, noise]), bars, *notes]


def _arms(experiment: Experiment) -> Section:
    arms = experiment["arms"]
    scores = list(next(iter(arms.values())).get("scores", ()))
    has_success = not scores or any(arm["success"]["value"] is not None for arm in arms.values())
    rows: list[Row] = [
        [
            name,
            f"{arm['cases']:,}",
            *([estimate_cell(arm["success"])] if has_success else []),
            *(estimate_cell(arm["scores"][score], score_text) for score in scores),
        ]
        for name, arm in arms.items()
    ]
    columns = [
        "Arm",
        "Cases run",
        *["Succeeded"] * has_success,
        *(f"Mean score from {one}" for one in scores),
    ]
    return Section(
        "Each arm by itself",
        f"{counted(len(arms), 'arm')}, each on all of its own cases, paired or not.",
        [Table(columns, rows, 1)],
        "A case counts once, by its first result. A run succeeded by its label, or else when every judge passed "
        "it, or else by its end where nothing is scored. Rates have 95% Wilson limits, and means bootstrap limits.",
    )


def sections(experiment: Experiment) -> Iterator[Section]:
    canaries = (
        f"{experiment['canaries_passed']} of {experiment['canaries']}"
        if experiment["canaries"]
        else "None sent"
    )
    if not experiment["comparisons"]:
        gap = f"{sentence(experiment['effect']['reason'])} Canaries passed: {canaries.lower()}."
        yield Section("", "Nothing can be compared yet.", [Text(gap, "gap")])
    for comparison in experiment["comparisons"]:
        figures = [
            estimate_figure("Cases with identical prompts", comparison["identical_share"]),
            Figure("Canaries passed", canaries, help="A marker pushed through the prompt builder."),
        ]
        parts: list[Part] = [Figures(figures)]
        if unhashed := comparison.get("unhashed"):
            paired = counted(comparison["pairs"], "paired case")
            parts.append(
                Text(
                    f"A hash is missing on {unhashed:,} of {paired}, which do not count as identical.", "note"
                )
            )
        if experiment["repeated_cases"]:
            repeated = counted(experiment["repeated_cases"], "repeated case")
            parts.append(Text(f"{experiment['stable_cases']:,} of {repeated} kept their hash.", "note"))
        yield Section(
            f"Did {comparison['baseline']} and {comparison['arm']} differ?",
            _arms_differ(comparison, experiment),
            parts,
            "Arms are paired by case, and compared by the hash of the final request. Equal hashes disprove a "
            "difference. Different ones prove it only with canaries, or with a repeated case that keeps its hash.",
            half=True,
        )
        yield Section(
            "Which is better?",
            _outcome(comparison),
            _effect(comparison),
            "A paired test on the cases whose prompts differ, with Holm's correction for several arms and scores. "
            "A winner needs p below 0.003, and less as cases add up, so you may look as often as you like. It "
            "must also win with missing results taken as the worst, and as the best. The noise floor is "
            "1.96 √(d / n), where d is the share of pairs on one prompt that disagree.",
            half=True,
        )
    if experiment["arms"]:
        yield _arms(experiment)


def invalid_text(mark: Invalidation) -> str:
    successor = f" It is replaced by {mark['replaced_by']}." if mark["replaced_by"] else ""
    return f"Marked invalid by {mark['author']}: {sentence(mark['reason'])}{successor}"
