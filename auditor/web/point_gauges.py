"""The figures of a point as samples of Prometheus gauges. One that cannot be told has no sample."""

from collections.abc import Iterator
from typing import NamedTuple, get_args

from auditor import limits
from auditor.core.clock import SECOND, parse_time
from auditor.core.estimates import Estimate, estimate, value_of
from auditor.core.judges.moves import RATES
from auditor.core.results.document import StoredBlocks
from auditor.core.results.drift import JudgeDrift
from auditor.core.results.panel import JudgeFigures, Panel
from auditor.core.results.repair import RepairLoops
from auditor.core.results.trials import RateName, Trial, TrialResult

# Each gauge's labels after `project` and `point`, and its meaning.
GAUGES = {
    "false_accepts": ("bound", "The share of bad work that the decision passes."),
    "false_rejects": ("bound", "The share of good work that the decision fails."),
    "pass_rate": ("bound", "The share of work that the decision passes."),
    "true_pass_rate": ("bound", "The share of work that is good."),
    "effective_votes": ("bound", "The independent votes that the panel is worth."),
    "loops_converged": ("bound", "The share of ended repair loops that passed."),
    "loops_really_right": ("bound", "The share of labelled converged loops that are good."),
    "judge_false_accepts": ("judge bound", "The share of bad work that a judge passes."),
    "judge_false_rejects": ("judge bound", "The share of good work that a judge fails."),
    "judge_rank_correlation": ("judge bound", "Spearman's correlation of a judge's scores with the labels."),
    "judge_position_bias": ("judge bound", "A pairwise judge's preference for the first slot."),
    "judge_drift": ("judge rate", "How far a rate stands from its earlier level; 0 when no drift was found."),
    "judge_drift_timestamp_seconds": ("judge rate", "When the rate left that level."),
    "trial_result": ("judge result", "1 for the present result of an advisory judge's trial."),
    "trial_difference": ("judge rate bound", "An advisory judge's error rate minus the live one."),
    "judges_left_out": ("", "Judges without gauges, beyond AUDITOR_METRICS_JUDGES."),
}


class Sample(NamedTuple):
    gauge: str
    labels: tuple[str, ...]
    value: float


def samples(blocks: StoredBlocks) -> Iterator[Sample]:
    if "panel" in blocks:
        yield from _panel(blocks["panel"])
    if "repair" in blocks:
        yield from _loops(blocks["repair"])


def _bounds(gauge: str, figure: Estimate | None, *labels: str) -> Iterator[Sample]:
    if figure and figure["value"] is not None:
        for bound, value in ("value", figure["value"]), ("low", figure["low"]), ("high", figure["high"]):
            yield Sample(gauge, (*labels, bound), value)


def _panel(panel: Panel) -> Iterator[Sample]:
    if decision := panel.get("decision"):
        for key in ("false_accepts", "false_rejects", "pass_rate", "true_pass_rate"):
            yield from _bounds(key, decision[key])
    yield from _bounds("effective_votes", panel["effective_votes"])
    judges, trials, most = panel["judges"], panel.get("trials", {}), limits.METRICS_JUDGES
    for name in sorted(judges, key=lambda name: (-judges[name]["verdicts"], name))[:most]:
        yield from _judge(name, judges[name])
        if drift := panel.get("drift", {}).get(name):
            yield from _drift(name, drift)
    for name in sorted(trials, key=lambda name: (-trials[name]["items"], name))[:most]:
        yield from _trial(name, trials[name])
    if left_out := max(0, len(judges) - most) + max(0, len(trials) - most):
        yield Sample("judges_left_out", (), left_out)


def _judge(name: str, judge: JudgeFigures) -> Iterator[Sample]:
    yield from _bounds("judge_false_accepts", judge.get("false_accepts"), name)
    yield from _bounds("judge_false_rejects", judge.get("false_rejects"), name)
    yield from _bounds("judge_rank_correlation", judge.get("rank_correlation"), name)
    yield from _bounds("judge_position_bias", judge.get("position_bias"), name)


def _drift(name: str, drift: JudgeDrift) -> Iterator[Sample]:
    for rate in RATES:
        if shift := drift["shifts"].get(rate):
            yield Sample("judge_drift", (name, rate), value_of(shift["after"]) - value_of(shift["before"]))
            yield Sample("judge_drift_timestamp_seconds", (name, rate), parse_time(shift["time"]) / SECOND)
        elif rate not in drift["unwatched"]:
            yield Sample("judge_drift", (name, rate), 0)


def _trial(name: str, trial: Trial) -> Iterator[Sample]:
    for result in get_args(TrialResult):
        yield Sample("trial_result", (name, result), trial["result"] == result)
    names: tuple[RateName, ...] = get_args(RateName)
    for key in names:
        if rate := trial.get(key):
            yield from _bounds("trial_difference", rate["difference"], name, key)


def _loops(repair: RepairLoops) -> Iterator[Sample]:
    failed = repair["not_converged"]
    if failed["value"] is not None:
        passed = estimate(1 - failed["value"], 1 - failed["high"], 1 - failed["low"], failed["n"])
        yield from _bounds("loops_converged", passed)
    if "really_right" in repair:
        yield from _bounds("loops_really_right", repair["really_right"]["share"])
