"""The `experiments` block of a point."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from auditor.core.estimates import Estimate, Z, estimate, proportion, unknown, wilson
from auditor.core.events import Canary, Output
from auditor.core.experiments.canaries import canaries_of, standing_failures
from auditor.core.experiments.measures import SUCCESS, Measure, score_measures
from auditor.core.experiments.missing import missing_runs
from auditor.core.experiments.runs import Arm, Run, find_runs
from auditor.core.experiments.winners import conclude
from auditor.core.history import SILENCE, History
from auditor.core.results.experiments import (
    ArmComparison,
    ArmResult,
    Experiment,
    Marks,
    MeasuredDifference,
    PointExperiment,
    Verification,
)
from auditor.core.rules.base import EXAMPLES
from auditor.core.stats.paired import MIN_PAIRS

MOST_ARMS = 20
_BASELINES = ("control", "baseline", "base", "a", "off", "without", "before", "old")


def _hashes(runs: list[Run]) -> list[str]:
    return [run.output.prompt_hash for run in runs if run.output.prompt_hash]


def _outcomes(runs: list[Run]) -> list[bool]:
    return [run.won for run in runs if run.won is not None]


def noise_floor(disagreeing: int, same_prompt_pairs: int, n: int) -> Estimate:
    """The difference that chance alone gives `n` pairs one time in twenty."""
    if same_prompt_pairs < MIN_PAIRS or not n:
        return unknown(
            f"not measured: needs {MIN_PAIRS} pairs of runs on one prompt; has {same_prompt_pairs}"
        )
    shares = (disagreeing / same_prompt_pairs, *wilson(disagreeing, same_prompt_pairs))
    value, low, high = (Z * math.sqrt(share / n) for share in shares)
    return estimate(value, min(low, value), high, same_prompt_pairs)


def _differences(
    baseline: Arm, other: Arm, scores: list[Measure], same: set[str]
) -> list[MeasuredDifference]:
    """Those that can be tested, with success first. Without any, the one that is nearest to it."""
    measures = [SUCCESS, *scores]
    tested = [one.difference(baseline, other, same) for one in measures]
    pairs = [len(one.values(baseline).keys() & one.values(other).keys()) for one in measures]
    return [one for one in tested if one["p"] is not None] or [tested[pairs.index(max(pairs))]]


def _compare(
    arms: dict[str, Arm], names: tuple[str, str], scores: list[Measure], *, is_running: bool
) -> ArmComparison:
    baseline, other = arms[names[0]], arms[names[1]]
    cases = sorted(baseline.keys() & other.keys())
    hashed = [case for case in cases if _hashes(baseline[case]) and _hashes(other[case])]
    same = {case for case in hashed if set(_hashes(baseline[case])) & set(_hashes(other[case]))}
    both = {case: (_outcomes(baseline[case]), _outcomes(other[case])) for case in cases}
    pairs = {case: (one[0], two[0]) for case, (one, two) in both.items() if one and two}
    differing = [pair for case, pair in pairs.items() if case not in same]
    # Pairs on one prompt show the noise: identical cases across the arms, and repeats within an arm.
    alike = [pair for case, pair in pairs.items() if case in same]
    for outcomes in (_outcomes(runs) for arm in (baseline, other) for runs in arm.values()):
        alike += zip(outcomes[::2], outcomes[1::2], strict=False)
    measures = _differences(baseline, other, scores, same)
    if same and len(same) == len(cases):
        measures = [
            {"score": None, "effect": unknown("the arms do not differ"), "p": None, "adjusted_p": None}
        ]
    return {
        "baseline": names[0],
        "arm": names[1],
        "pairs": len(cases),
        "identical_share": proportion(
            len(same), len(cases) if hashed else 0, of="paired case with `prompt_hash` in both arms"
        ),
        "unhashed": len(cases) - len(hashed),
        "effect": measures[0]["effect"],
        "p": measures[0]["p"],
        "measures": measures,
        "missing": missing_runs(baseline, other, is_running=is_running),
        "only_arm": differing.count((False, True)),
        "only_baseline": differing.count((True, False)),
        "winner": None,
        "noise_floor": noise_floor(
            sum(one != two for one, two in alike), len(alike), len(differing) or len(pairs)
        ),
        "traces": [
            arm[case][0].output.trace
            for case in (sorted(same) or cases)[: EXAMPLES // 2]
            for arm in (baseline, other)
        ],
    }


def _passed_both_ways(canaries: list[Canary]) -> bool:
    return {one.expected for one in canaries if one.found == one.expected} == {True, False}


def _hashes_differ(comparison: ArmComparison) -> bool:
    """On most of the cases that are tested, since a hash that is seldom sent shows little."""
    pairs = comparison["pairs"]
    same = round((comparison["identical_share"]["value"] or 0) * pairs)
    return pairs - same - comparison["unhashed"] > comparison["unhashed"]


def _verification(arms: dict[str, Arm], canaries: list[Canary]) -> Verification:
    repeats = [hashes for arm in arms.values() for runs in arm.values() if len(hashes := _hashes(runs)) > 1]
    stable = sum(len(set(hashes)) == 1 for hashes in repeats)
    passed = [canary for canary in canaries if canary.found == canary.expected]
    return {
        "canaries": len(canaries),
        "canaries_passed": len(passed),
        "repeated_cases": len(repeats),
        "stable_cases": stable,
        "verified": stable > 0 or _passed_both_ways(canaries),
    }


def _arm(arm: Arm, scores: list[Measure]) -> ArmResult:
    result: ArmResult = {"cases": len(arm), "success": SUCCESS.level(arm)}
    if scores:
        result["scores"] = {one.score or "": one.level(arm) for one in scores}
    return result


def _experiment(history: History, arms: dict[str, Arm], canaries: list[Canary]) -> PointExperiment:
    names = sorted(arms, key=lambda name: (name.casefold() not in _BASELINES, name))[:MOST_ARMS]
    times = [run.output.at for arm in arms.values() for runs in arm.values() for run in runs]
    is_running = not history.all_ended and max(times, default=0) > history.now - SILENCE
    scores, verification = score_measures(arms.values()), _verification(arms, canaries)
    canary_failed = bool(standing_failures(canaries, min(times, default=None)))
    comparisons = [_compare(arms, (names[0], name), scores, is_running=is_running) for name in names[1:]]
    conclude(comparisons, canary_failed=canary_failed)
    for one in comparisons:
        # The canary of a third arm shows nothing about these two.
        others = arms.keys() - {one["baseline"], one["arm"]}
        own = [canary for canary in canaries if canary.arm not in others]
        is_shown = _passed_both_ways(own) or (verification["stable_cases"] > 0 and _hashes_differ(one))
        one["shown_to_differ"] = is_shown and one["conclusion"] not in ("identical", "canary-failed")
    alone = unknown(f"needs outputs of two arms; has {len(arms)}")
    return {
        "identical_share": comparisons[0]["identical_share"] if comparisons else alone,
        "effect": comparisons[0]["effect"] if comparisons else alone,
        "noise_floor": comparisons[0]["noise_floor"] if comparisons else alone,
        "arms": {name: _arm(arms[name], scores) for name in names},
        "comparisons": comparisons,
        **verification,
    }


def experiments_block(history: History, canaries: Sequence[Canary]) -> dict[str, PointExperiment] | None:
    """`canaries` are the whole project's, since one is often sent before the run and names no point."""
    experiments: dict[str, dict[str, Arm]] = {
        one.experiment: {} for one in history.of(Canary) if one.experiment
    }
    for run in find_runs(history):
        arms = experiments.setdefault(run.output.experiment or history.point, {})
        arms.setdefault(run.output.arm or "", defaultdict(list))[run.case].append(run)
    return {
        name: _experiment(history, arms, canaries_of(name, history.point, canaries))
        for name, arms in sorted(experiments.items())
    } or None


def stops_waiting(history: History, experiments: dict[str, PointExperiment]) -> Iterator[int]:
    """When the cases that an arm has not reached will count as missing."""
    for name, experiment in experiments.items():
        if any(one["missing"]["awaited"] for one in experiment["comparisons"]):
            outputs = (one for one in history.of(Output) if one.arm and (one.experiment or one.point) == name)
            yield max(one.at for one in outputs) + SILENCE


def project_experiments(by_point: dict[str, dict[str, PointExperiment]]) -> dict[str, Experiment]:
    """Every point's experiments by name. A name that has outputs at several points is kept apart."""
    found = [(name, point, block) for point, own in by_point.items() for name, block in own.items()]
    experiments: dict[str, Experiment] = {}
    for name, point, block in sorted(found, key=lambda one: (one[0], not one[2]["arms"], one[1])):
        if name not in experiments or block["arms"]:
            experiments[f"{name} ({point})" if name in experiments else name] = {
                "name": name,
                "point": point,
                **block,
                **Marks(),
            }
    return experiments
