"""Measures how often statistical rules ever open wrongly, when they are checked again as data arrives.

Usage: python -m scripts.validate_looks [--runs N] shares|panels|judges
"""

import argparse
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.special import expit

from auditor.core.advice.block import advice_block
from auditor.core.advice.errors_removed import errors_removed
from auditor.core.config import MAJORITY, Config
from auditor.core.decision.block import decision_block
from auditor.core.estimates import proportion
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.judges.block import judge_blocks
from auditor.core.panel.figures import table_block
from auditor.core.panel.table import Judge, Table
from auditor.core.rules.base import HIGH, Hit
from auditor.core.rules.registry import RULES
from auditor.core.stats.cofailure import cofailure
from auditor.core.stats.sequential import exceeds, level

Random = np.random.Generator
ITEMS = 1000
PEERS = {"mine": "gpt-4o", "peer": "claude-sonnet-4-5", "other": "gemini-2.5-pro"}


def shares(rate: float = 0.1, first: int = 20, last: int = 2000) -> None:
    """Exact: follows the chance of each count that has not opened the rule yet, call by call."""
    for name, opens in (
        ("sequential", lambda hits, n: exceeds(proportion(hits, n), rate)),
        ("ordinary", lambda hits, n: proportion(hits, n)["low"] > rate),
    ):
        chances, fewest = np.ones(1), 0
        for n in range(1, last + 1):
            chances = np.convolve(chances, [1 - rate, rate])
            if n >= first:
                while not opens(fewest, n):
                    fewest += 1
                chances = chances[:fewest]
        print(f"{name}: {1 - chances.sum():.1%}")


def hits(rule: str, panel: Any) -> list[Hit]:
    outcomes = RULES[rule].check(SimpleNamespace(panel=panel), RULES[rule].thresholds)
    return [outcome for outcome in outcomes if isinstance(outcome, Hit)]


def panel_looks(random: Random, errors: Callable[[np.ndarray], np.ndarray]) -> Iterator[Table]:
    """`errors` gives each judge's chance of an error, from a column that marks the bad items."""
    bad = random.random((ITEMS, 1)) < 0.3
    votes = (~bad ^ (random.random((ITEMS, 3)) < errors(bad))).astype(np.int8)
    good, judges = (~bad[:, 0]).astype(np.int8), [Judge(name) for name in "abc"]
    for n in range(100, ITEMS + 1, 50):
        # Declared, so that no doubt about it can keep a rule quiet.
        yield Table(judges, ["fail", "pass"], votes[:n], good[:n], combine=MAJORITY)


def independent(random: Random) -> dict[str, bool]:
    def fail_together(table: Table) -> bool:
        wrong, bad = table.answers != table.truth[:, None], table.truth == 0
        tests = (cofailure(wrong[rows], table.truth[rows]) for rows in (slice(None), bad))
        return any(test["p"] is not None and test["p"] <= level(test["n"]) for test in tests)

    # The full figures are slow, so each world first drops the looks that fail a condition of its rule.
    looks = filter(fail_together, panel_looks(random, lambda bad: np.where(bad, 0.4, 0.05)))
    return {"correlated-panel": any(hits("correlated-panel", table_block(table)) for table in looks)}


def mixed_difficulty(random: Random) -> dict[str, bool]:
    def buys_little(table: Table) -> bool:
        return any(one.get("high", 1) < 0.25 for one in errors_removed(table)["errors_removed"].values())

    looks = filter(buys_little, panel_looks(random, lambda bad: expit(random.normal(-2.9, 1.5, bad.shape))))
    found = (hit for table in looks for hit in hits("correlated-panel", table_block(table)))
    return {"correlated-panel, as high": any(hit.severity == HIGH for hit in found)}


def evenly_matched(random: Random) -> dict[str, bool]:
    # Beside two judges at 20% error, one at 1/17 errs exactly as often as the vote.
    looks = panel_looks(random, lambda _: np.array([1 / 17, 0.2, 0.2]))
    drops = [table_block(table) for table in looks if "keep" in advice_block(table, decision_block(table))]
    return {
        "panel-below-best-judge": any(hits("panel-below-best-judge", panel) for panel in drops),
        "advice to drop a judge": bool(drops),
    }


def judge_world(rule: str, items: int, verdicts: Callable[[Random, int], list[dict[str, Any]]]) -> Any:
    def run(random: Random) -> dict[str, bool]:
        events = [
            Verdict(**{"trace": f"t{item}", "item": f"t{item}", "component": "j", "received": item} | fields)
            for item in range(items)
            for fields in verdicts(random, item)
        ]
        histories = (History("p", events[: len(events) * look // 10], Config(), 0) for look in range(1, 11))
        panels = [{**judge_blocks(history, None), "judges": {}} for history in histories]
        return {rule: any(hits(rule, panel) for panel in panels)}

    return run


def said(random: Random, passes: float) -> str:
    return "pass" if random.random() < passes else "fail"


def repeats(random: Random, item: int) -> list[dict[str, Any]]:
    answers = ("pass", said(random, 0.9))
    return [
        {"trace": f"t{item}-{turn}", "item": f"t{item}-{turn}", "verdict": answer, "input_hash": f"h{item}"}
        for turn, answer in enumerate(answers)
    ]


def confident(random: Random, _: int) -> list[dict[str, Any]]:
    confidence = round(random.uniform(0.5, 1), 1)
    return [{"verdict": said(random, confidence), "truth": "pass", "confidence": confidence}]


def gates(random: Random, _: int) -> list[dict[str, Any]]:
    chance = random.beta(2, 4)
    return [{"verdict": said(random, chance), "truth": "fail"} for _ in range(8)]


def authored(random: Random, item: int) -> list[dict[str, Any]]:
    author = ("gpt-4o", "mistral-large-2407")[item % 2]
    return [
        {
            "component": name,
            "model": model,
            "author_model": author,
            "verdict": said(random, 0.3),
            "truth": "fail",
        }
        for name, model in PEERS.items()
    ]


def scored(random: Random, item: int) -> list[dict[str, Any]]:
    return [
        {"component": name, "task": f"k{item // 2}", "scores": {one: random.normal(5, 0.5) for one in "xy"}}
        for name in "abcde"
    ]


WORLDS = {
    "panels": [independent, mixed_difficulty, evenly_matched],
    "judges": [
        judge_world("equivocation", 500, repeats),
        judge_world("miscalibrated-confidence", 1000, confident),
        judge_world("self-preference", 600, authored),
        judge_world("outlier-evaluator", 200, scored),
        judge_world("blind-spot", 1000, gates),
    ],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("shares", *WORLDS))
    parser.add_argument("--runs", type=int, default=100)
    options = parser.parse_args()
    if options.what == "shares":
        shares()
    for world in WORLDS.get(options.what, ()):
        runs = [world(np.random.default_rng(seed)) for seed in range(options.runs)]
        for name in runs[0]:
            print(f"{name}: {sum(run[name] for run in runs)} of {options.runs}", flush=True)
