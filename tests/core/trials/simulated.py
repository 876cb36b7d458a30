"""Simulated trials, as arrays. `python -m tests.core.trials.simulated` gives the rates in docs/validation.md."""

from collections import Counter

import numpy as np

from auditor.core.stats.outcomes import MISSING
from auditor.core.trials.outcome import _decided
from auditor.core.trials.rates import Tally

LIVE = (0.2, 0.05)


def world(seed, items, candidate=LIVE, labelled=(0.5, 0.5), bad=0.35, alike=0.0):
    """`labelled` are the shares of the live fails and passes. On a share `alike`, both draw the same lot."""
    dice = np.random.default_rng(seed)
    good, lots = dice.random(items) >= bad, dice.random((2, items))
    lots[1] = np.where(dice.random(items) < alike, lots[0], lots[1])
    live, said = (
        np.where(good, lot >= rejects, lot < accepts).astype(int)
        for lot, (accepts, rejects) in zip(lots, (LIVE, candidate), strict=True)
    )
    return live, said, np.where(dice.random(items) < np.take(labelled, live), good, MISSING)


def result(live, said, truth):
    outcome = _decided(Tally.of(live, said, truth, is_gate=True), None)
    return outcome.result if outcome else "undecided"


def once(runs, items, **options):
    return Counter(result(*world(seed, items, **options)) for seed in range(runs))


def repeatedly(runs, **options):
    """The runs in which each result is ever given, at 30 looks from 60 to 2,000 labels."""
    looks, seen = np.geomspace(120, 4000, 30).astype(int), Counter()
    for seed in range(runs):
        columns = world(seed, looks[-1], **options)
        seen.update({result(*(column[:look] for column in columns)) for look in looks})
    return seen


def covered(runs, **options):
    tallies = (Tally.of(*world(seed, 800, **options), is_gate=True) for seed in range(runs))
    differences = (tally.rates["false_accepts"].difference for tally in tallies)
    return sum(one.low <= 0 <= one.high for one in differences)


if __name__ == "__main__":
    cases = {
        "equal": {},
        "equal, 70% alike": {"alike": 0.7},
        "equal, fails labelled more": {"labelled": (0.9, 0.3)},
        "10 points more false accepts": {"candidate": (0.3, 0.05)},
        "15 points fewer false accepts": {"candidate": (0.05, 0.05)},
    }
    for name, options in cases.items():
        print(name, "of 400, once:", dict(once(400, 800, **options)), flush=True)
        if name.startswith("equal"):
            print(name, "of 400, covered:", covered(400, **options))
        if "fewer" not in name:
            print(name, "of 200, repeatedly:", dict(repeatedly(200, **options)), flush=True)
