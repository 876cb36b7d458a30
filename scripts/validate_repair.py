"""Measures what is concluded about simulated repair loops.

Usage: python -m scripts.validate_repair
"""

from collections import Counter
from typing import Any

import numpy as np

from auditor.core.clock import SECOND
from auditor.core.estimates import proportion
from auditor.core.repair.luck import MOST_BAD
from auditor.core.repair.tries import PAYING_SHARE, Try, payoff
from auditor.core.stats.sequential import exceeds
from tests.support.inputs import audited, found
from tests.support.scenarios import START, simulate

RUNS, SEEDS = 1000, 20
HAZARDS = [
    (0.5, 0.25, *[0.05] * 6),
    (0.6, *[0.02] * 4),
    (0.4, 0.3, 0.2, 0.03, 0.03),
    (0.5, *[0.15] * 7),
    (0.3,) * 8,
]


def stops_paying(random: np.random.Generator) -> None:
    for hazards in HAZARDS:
        paying = sum(hazard >= PAYING_SHARE for hazard in hazards)
        for loops in (100, 400):
            answers: Counter[str] = Counter()
            for _ in range(RUNS):
                tries, left = [], loops
                for attempt, hazard in enumerate(hazards, 1):
                    if left:
                        tries.append(Try(attempt, left, random.binomial(left, hazard)))
                        left -= tries[-1].passed
                after = payoff(tries)["after"]
                answers["none" if after is None else ("right", "late", "early")[np.sign(after - paying)]] += 1
            print(hazards, loops, dict(answers))


def false_convergence(random: np.random.Generator) -> None:
    for share, labels in ((MOST_BAD, 1000), (0.4, 100), (0.6, 30)):
        counts = (random.random((RUNS // 2, labels)) < share).cumsum(axis=1)
        looks = range(20, labels + 1, 10)
        opened = sum(any(exceeds(proportion(run[n - 1], n), MOST_BAD) for n in looks) for run in counts)
        print(f"{share:.0%} bad, up to {labels} labels: opened in {opened} of {len(counts)}")


def concludes_rightly(name: str, document: Any) -> bool:
    repair = document["points"]["p"]["repair"]
    advice = " ".join(finding["remedy"] for finding in document["findings"]).lower()
    if name == "lucky-repair":
        return bool(found(document, "false-convergence"))
    if name == "stopped-early":
        return bool(abs(repair["curve"][-1]["share"]["value"] + repair["not_converged"]["value"] - 1) < 0.01)
    if name == "reworded":
        return "cannot tell how the loops fail" in advice
    return "first repeat" not in advice and all(one["severity"] == "low" for one in document["findings"])


def scenarios() -> None:
    for name in ("lucky-repair", "stopped-early", "reworded", "healthy-loop"):
        documents = (
            audited(simulate(name, seed).events, now=(START + 10**7) * SECOND) for seed in range(SEEDS)
        )
        print(name, sum(concludes_rightly(name, document) for document in documents), "of", SEEDS)


if __name__ == "__main__":
    stops_paying(np.random.default_rng(0))
    false_convergence(np.random.default_rng(0))
    scenarios()
