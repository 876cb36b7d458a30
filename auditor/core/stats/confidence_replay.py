"""What the panel would have decided, had it weighed votes by their stated confidence."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import fsum
from random import Random
from statistics import fmean
from typing import NamedTuple

from auditor.core.estimates import Estimate, proportion
from auditor.core.results.judges import ConfidenceReplay, WeighedVote
from auditor.core.stats.paired import paired_test

MIN_ITEMS = 100

WEIGHINGS: dict[str, Callable[[list[float]], float]] = {"majority": len, "summed": fsum, "mean": fmean}


class Ballot(NamedTuple):
    truth: str
    # Each judge's answer and confidence.
    votes: Sequence[tuple[str, float]]


def winners(votes: Sequence[tuple[str, float]], lot: float = 0.0) -> dict[str, str]:
    """The answer that each weighing picks. One `lot`, from 0 to 1, settles the ties of all of them."""
    stated = defaultdict(list)
    for answer, confidence in votes:
        stated[answer].append(confidence)
    picked = {}
    for name, weigh in WEIGHINGS.items():
        weights = {answer: round(weigh(own), 9) for answer, own in stated.items()}
        most = max(weights.values())
        tied = sorted(answer for answer, weight in weights.items() if weight == most)
        picked[name] = tied[int(lot * len(tied))]
    return picked


def confidence_replay(ballots: Sequence[Ballot]) -> ConfidenceReplay:
    n, of = len(ballots), "labelled items with two confidences"
    lots = Random(0)
    picks = [(ballot.truth, winners(ballot.votes, lots.random())) for ballot in ballots]
    right = {name: [picked[name] == truth for truth, picked in picks] for name in WEIGHINGS}

    def accuracy(name: str) -> Estimate:
        return proportion(sum(right[name]), n, minimum=MIN_ITEMS, of=of)

    def against_majority(name: str) -> WeighedVote:
        pairs = list(zip(right[name], right["majority"], strict=True))
        test = paired_test(
            pairs.count((True, False)), pairs.count((False, True)), n, minimum=MIN_ITEMS, of=of
        )
        return {"accuracy": accuracy(name), "gain": test.effect, "p": test.p}

    return {
        "majority": {"accuracy": accuracy("majority")},
        "summed": against_majority("summed"),
        "mean": against_majority("mean"),
    }
