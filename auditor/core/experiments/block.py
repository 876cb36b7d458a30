"""The `experiments` block of a point."""

import math
from collections import defaultdict
from collections.abc import Sequence

from auditor.core.estimates import Estimate, Z, estimate, proportion, unknown, wilson
from auditor.core.events import Canary
from auditor.core.experiments.runs import Run, find_runs
from auditor.core.history import History
from auditor.core.results.experiments import ArmComparison, Experiment, Marks, PointExperiment, Verification
from auditor.core.rules.base import EXAMPLES
from auditor.core.stats.paired import MIN_PAIRS, paired_test

SIGNIFICANCE = 0.05
MOST_ARMS = 20
_BASELINES = ("control", "baseline", "base", "a", "off", "without", "before", "old")

# An arm's runs, by case.
Arm = dict[str, list[Run]]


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


def _compare(baseline: Arm, other: Arm, names: tuple[str, str]) -> ArmComparison:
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
    only_other, only_baseline = differing.count((False, True)), differing.count((True, False))
    effect, p = paired_test(only_other, only_baseline, len(differing), of="judged pairs whose prompts differ")
    if hashed and len(same) == len(hashed):
        effect, p = unknown("the arms do not differ"), None
    return {
        "baseline": names[0],
        "arm": names[1],
        "pairs": len(cases),
        "identical_share": proportion(
            len(same), len(hashed), of="paired case with `prompt_hash` in both arms"
        ),
        "effect": effect,
        "p": p,
        "only_arm": only_other,
        "only_baseline": only_baseline,
        "winner": names[only_other > only_baseline] if p is not None and p <= SIGNIFICANCE else None,
        "noise_floor": noise_floor(
            sum(one != two for one, two in alike), len(alike), len(differing) or len(pairs)
        ),
        "traces": [
            arm[case][0].output.trace
            for case in (sorted(same) or cases)[: EXAMPLES // 2]
            for arm in (baseline, other)
        ],
    }


def _verification(arms: dict[str, Arm], canaries: list[Canary]) -> Verification:
    repeats = [hashes for arm in arms.values() for runs in arm.values() if len(hashes := _hashes(runs)) > 1]
    stable = sum(len(set(hashes)) == 1 for hashes in repeats)
    passed = [canary for canary in canaries if canary.found == canary.expected]
    return {
        "canaries": len(canaries),
        "canaries_passed": len(passed),
        "repeated_cases": len(repeats),
        "stable_cases": stable,
        "verified": stable > 0 or {canary.expected for canary in passed} == {True, False},
    }


def _experiment(arms: dict[str, Arm], canaries: list[Canary]) -> PointExperiment:
    names = sorted(arms, key=lambda name: (name.casefold() not in _BASELINES, name))[:MOST_ARMS]
    comparisons = [_compare(arms[names[0]], arms[name], (names[0], name)) for name in names[1:]]
    alone = unknown(f"needs outputs of two arms; has {len(arms)}")
    firsts = {name: [own[0] for runs in arms[name].values() if (own := _outcomes(runs))] for name in names}
    return {
        "identical_share": comparisons[0]["identical_share"] if comparisons else alone,
        "effect": comparisons[0]["effect"] if comparisons else alone,
        "noise_floor": comparisons[0]["noise_floor"] if comparisons else alone,
        "arms": {
            name: {"cases": len(arms[name]), "success": proportion(sum(won), len(won), of="judged case")}
            for name, won in firsts.items()
        },
        "comparisons": comparisons,
        **_verification(arms, canaries),
    }


def experiments_block(history: History, canaries: Sequence[Canary]) -> dict[str, PointExperiment] | None:
    """`canaries` are the whole project's, since one is often sent before the run and names no point."""
    experiments: dict[str, dict[str, Arm]] = {
        one.experiment: {} for one in history.of(Canary) if one.experiment
    }
    for run in find_runs(history):
        arms = experiments.setdefault(run.output.experiment or history.point, {})
        arms.setdefault(run.output.arm or "", defaultdict(list))[run.case].append(run)
    usable = [canary for canary in canaries if canary.expected is not None and canary.found is not None]
    return {
        name: _experiment(arms, [canary for canary in usable if canary.experiment == name])
        for name, arms in sorted(experiments.items())
    } or None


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
