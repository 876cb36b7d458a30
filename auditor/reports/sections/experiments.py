from collections.abc import Iterator

from auditor.core.prose import counted, percent
from auditor.core.results.experiments import ArmComparison, Experiment, Invalidation
from auditor.reports.layout import Bar, Bars, Figure, Figures, Part, Section, Text
from auditor.reports.sections.cells import estimate_figure, sentence


def _points(share: float) -> str:
    return f"{share * 100:+.1f}".replace("-", "−")


def _arms_differ(comparison: ArmComparison, experiment: Experiment) -> str:
    share = comparison["identical_share"]["value"]
    if share == 1:
        return "No. Both arms sent the same final prompt on every case."
    if experiment["canaries_passed"] < experiment["canaries"]:
        return "Not as intended: a canary failed."
    if share is None:
        return (
            "Yes, by their canaries."
            if experiment["verified"]
            else "We cannot tell: no prompt hashes are paired."
        )
    if share > 0:
        return f"Only partly. They sent the same prompt on {percent(share)} of the cases."
    return "Yes." if experiment["verified"] else "Their hashes differ, but a timestamp would do that too."


def outcome(comparison: ArmComparison) -> str:
    effect = comparison["effect"]
    if comparison["identical_share"]["value"] == 1:
        return "There is no winner, because the arms do not differ."
    if effect["value"] is None:
        return f"We cannot tell yet. {sentence(effect['reason'])}"
    if comparison["winner"]:
        return f"The arm “{comparison['winner']}” is better, by {abs(effect['value']) * 100:.1f} points."
    return f"The difference of {abs(effect['value']) * 100:.1f} points cannot be told from noise."


def _effect(comparison: ArmComparison) -> list[Part]:
    effect, floor = comparison["effect"], comparison["noise_floor"]
    noise = estimate_figure(
        "Noise floor, in points",
        floor,
        lambda share: f"{share * 100:.1f}",
        "Runs on one prompt differ by more only one time in twenty.",
    )
    if effect["value"] is None or comparison["p"] is None:
        return [Figures([noise])] if floor["value"] is not None else []
    arm, baseline = comparison["arm"], comparison["baseline"]
    wins = f"Only {arm} won {comparison['only_arm']:,} cases, and only {baseline} {comparison['only_baseline']:,}"
    p = f"p = {comparison['p']:.3f}" if comparison["p"] >= 0.001 else "p < 0.001"
    parts: list[Part] = [
        Figures(
            [
                estimate_figure(f"{arm} minus {baseline}, in points", effect, _points),
                noise,
            ]
        )
    ]
    if floor["value"] is not None:
        sizes = (("Effect", abs(effect["value"]), "accent"), ("Noise floor", floor["value"], "plain"))
        parts.append(Bars([Bar(label, size, f"{size * 100:.1f}", tone) for label, size, tone in sizes]))
    return [*parts, Text(f"{wins} ({p}).", "note")]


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
        repeated = counted(experiment["repeated_cases"], "repeated case")
        stable = f"{experiment['stable_cases']:,} of {repeated} kept their hash."
        figures = [
            estimate_figure("Cases with identical prompts", comparison["identical_share"]),
            Figure("Canaries passed", canaries, help="A marker pushed through the prompt builder."),
        ]
        yield Section(
            f"Did {comparison['baseline']} and {comparison['arm']} differ?",
            _arms_differ(comparison, experiment),
            [Figures(figures), *([Text(stable, "note")] if experiment["repeated_cases"] else [])],
            "Arms are paired by case, and compared by the hash of the final request. Equal hashes disprove a "
            "difference. Different ones prove it only with canaries, or with a repeated case that keeps its hash.",
            half=True,
        )
        yield Section(
            "Effect against noise",
            outcome(comparison),
            _effect(comparison),
            "An exact paired test on the cases whose prompts differ; only p decides. The noise floor is "
            "1.96 √(d / n), where d is the share of pairs on one prompt that disagree. Fix n beforehand: "
            "looking early and often raises false alarms.",
            half=True,
        )


def invalid_text(mark: Invalidation) -> str:
    successor = f" It is replaced by {mark['replaced_by']}." if mark["replaced_by"] else ""
    return f"Marked invalid by {mark['author']}: {sentence(mark['reason'])}{successor}"
