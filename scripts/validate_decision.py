"""Measures how often the decision's intervals cover the truth, and how often its two rules raise a false alarm.

Usage: python -m scripts.validate_decision [--runs N] [--nq301 FILE] coverage|alarms
"""

import argparse
import csv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from auditor.core.decision.block import decision_block
from auditor.core.panel.arrays import table_of
from auditor.core.results.decision import Decision
from auditor.core.rules import judge_uninformative, judge_unreliable
from auditor.core.rules.base import Hit, Rule
from auditor.core.stats import ranks

FIGURES = ("true_pass_rate", "false_accepts", "false_rejects")
LOOKS = range(50, 2001, 50)
Random = np.random.Generator


class Items(NamedTuple):
    # Items by judges.
    passed: np.ndarray
    good: np.ndarray
    labelled: np.ndarray

    def decision(self, first: int | None = None) -> Decision:
        words = np.array(["fail", "pass", None])
        truth = words[np.where(self.labelled, self.good, 2)[:first]]
        return decision_block(table_of(words[self.passed[:first].astype(int)], truth))


class World(NamedTuple):
    """Judges that err independently, and the shares of failed and of passed items that get a label."""

    name: str
    bad: float
    false_accepts: float
    false_rejects: float
    labels: tuple[float, float]
    judges: int = 1

    def draw(self, random: Random, size: int = LOOKS[-1]) -> Items:
        good = random.random(size) >= self.bad
        chance = np.where(good, 1 - self.false_rejects, self.false_accepts)
        passed = random.random((size, self.judges)) < chance[:, None]
        return Items(passed, good, random.random(size) < np.take(self.labels, passed.mean(axis=1) > 0.5))

    def truths(self) -> list[float]:
        errors = self.false_accepts, self.false_rejects
        return [1 - self.bad, *(p if self.judges == 1 else 3 * p**2 - 2 * p**3 for p in errors)]


COVERED = [
    World("One judge, a tenth labelled", 0.3, 0.4, 0.05, (0.1, 0.1)),
    World("The same, all failures and 5% of passes labelled", 0.3, 0.4, 0.05, (1, 0.05)),
    World("3% bad work, a quarter labelled", 0.03, 0.4, 0.05, (0.25, 0.25)),
    World("A majority of three, a tenth labelled", 0.3, 0.3, 0.15, (0.1, 0.1), 3),
]
# Each judge sits exactly on its rule's threshold, where a false alarm is likeliest.
UNRELIABLE = [
    World("20% false accepts, half labelled", 0.3, 0.2, 0.05, (0.5, 0.5)),
    World("The same, all failures and a tenth of passes labelled", 0.3, 0.2, 0.05, (1, 0.1)),
    World("20% of both errors, 5% bad work, all labelled", 0.05, 0.2, 0.2, (1, 1)),
]
UNINFORMATIVE = [World("70% false accepts and 10% false rejects, half labelled", 0.3, 0.7, 0.1, (0.5, 0.5))]


def covering(name: str, runs: int, draw: Callable[[Random], tuple[Items, list[float]]]) -> None:
    covered, widths = [], []
    for seed in range(runs):
        items, truths = draw(np.random.default_rng(seed))
        figures: list[Any] = list(map(items.decision().get, FIGURES))
        if all(one["value"] is not None for one in figures):
            covered.append(
                [one["low"] <= true <= one["high"] for one, true in zip(figures, truths, strict=True)]
            )
            widths.append(figures[0]["high"] - figures[0]["low"])
    shares = " | ".join(f"{share:.1%}" for share in np.mean(covered, axis=0))
    print(f"| {name} | {shares} | {np.mean(widths):.3f} | {runs - len(covered)} untold |", flush=True)


def coverage(runs: int, nq301: Path | None) -> None:
    if nq301:
        with nq301.open(newline="") as file:
            rows = [row for row in csv.DictReader(file) if row["judge"] == "gpt-4" and row["verdict"]]
        passed, good = (np.array([row[key] == "pass" for row in rows]) for key in ("verdict", "truth"))
        truths = [good.mean(), passed[~good].mean(), 1 - passed[good].mean()]
        covering(
            "NQ301, gpt-4, 100 random labels",
            runs,
            lambda random: (Items(passed[:, None], good, random.permutation(len(rows)) < 100), truths),
        )
    for world in COVERED:
        covering(world.name, runs, lambda random, world=world: (world.draw(random), world.truths()))


def fires(rule: Rule[Any], decision: Decision, **judge: Any) -> bool:
    [name] = decision["informedness"] or ["scorer"]
    panel = {"decision": decision, "judges": {name: {"model": None, "models": [], **judge}}}
    outcomes = rule.check(SimpleNamespace(panel=panel), rule.thresholds)
    return any(isinstance(outcome, Hit) for outcome in outcomes)


def verdict_looks(rule: Rule[Any], world: World, random: Random) -> Iterator[tuple[bool, bool]]:
    """At each look: whether the rule fired, and whether an ordinary interval would have."""
    items = world.draw(random)
    for decision in map(items.decision, LOOKS):
        if rule is judge_unreliable.RULE:
            ordinary = any(decision[key].get("low", 0) > limit for key, limit in rule.thresholds.items())
        else:
            [own] = decision["informedness"].values()
            ordinary = own["estimate"].get("high", 1) < rule.thresholds["informedness"]
        yield fires(rule, decision), ordinary


def score_looks(random: Random) -> Iterator[tuple[bool, bool]]:
    rule, least = judge_uninformative.RULE, judge_uninformative.RULE.thresholds["rank_correlation"]
    # Pearson's correlation of the normal pair whose Spearman's correlation is the threshold.
    pearson = 2 * np.sin(np.pi * least / 6)
    scores, labels = random.multivariate_normal([0, 0], [[1, pearson], [pearson, 1]], 1000).T
    no_verdicts = decision_block(table_of({"0": ["1", "2", "3"]}, None))
    for size in range(50, 1001, 50):
        figure = ranks.spearman(scores[:size], labels[:size], None)
        yield fires(rule, no_verdicts, rank_correlation=figure), figure.get("high", 1) < least


def alarming(name: str, runs: int, looks: Callable[[Random], Iterator[tuple[bool, bool]]]) -> None:
    ours, ordinary = sum(np.any(list(looks(np.random.default_rng(seed))), axis=0) for seed in range(runs))
    print(f"| {name} | {ours} of {runs} | {ordinary} of {runs} |", flush=True)


def alarms(runs: int) -> None:
    for rule, worlds in ((judge_unreliable.RULE, UNRELIABLE), (judge_uninformative.RULE, UNINFORMATIVE)):
        for world in worlds:
            alarming(f"`{rule.id}` | {world.name}", runs, partial(verdict_looks, rule, world))
    alarming("`judge-uninformative` | Scores with a rank correlation of 0.2", runs, score_looks)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("coverage", "alarms"))
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument(
        "--nq301", type=Path, help="the extract of NQ301, with item, judge, verdict and truth"
    )
    options = parser.parse_args()
    if options.what == "coverage":
        coverage(options.runs, options.nq301)
    else:
        alarms(options.runs)
