"""How well a panel would vote if its judges kept their habits but answered independently in each truth class.

The result is a value for each item: their mean is the accuracy, and each one's distance from it is that item's
first-order influence. Resampling them bootstraps the accuracy without convolving a thousand times.
"""

import numpy as np

from auditor.core.stats.outcomes import Codes, Floats
from auditor.core.stats.resampling import fixed_random
from auditor.core.stats.voting import vote_credit

MAX_EXACT_LABELS = 5
# Judges × possible tallies, which the convolution holds in memory.
MAX_EXACT_CELLS = 2_000_000
SIMULATED_VOTES = 4_000_000


def independent_credit(answers: Codes, truth: Codes) -> Floats:
    judges = answers.shape[1]
    labels = np.unique(np.concatenate([np.unique(column) for column in (truth, *answers.T)]))
    if len(labels) > MAX_EXACT_LABELS or judges * (judges + 1) ** (len(labels) - 1) > MAX_EXACT_CELLS:
        return simulated_credit(answers, truth)
    credit = np.empty(len(truth))
    for label in np.unique(truth):
        places = np.zeros(int(labels.max()) + 1, dtype=np.int8)
        places[labels[labels != label]] = np.arange(1, len(labels))
        columns = [places[column] for column in answers[truth == label].T]
        habits = np.array([np.bincount(column, minlength=len(labels)) / len(column) for column in columns])
        accuracy, given = _convolve(habits)
        credit[truth == label] = accuracy + sum(
            own[column] - accuracy for own, column in zip(given, columns, strict=True)
        )
    return credit


def _convolve(habits: Floats) -> tuple[float, Floats]:
    """The accuracy, and the accuracy given each answer of each judge. Answer 0 is the right one.

    A tally is a number whose digits, in base judges + 1, count the votes for each wrong answer.
    """
    judges, labels = habits.shape
    steps = [0, *((judges + 1) ** digit for digit in range(labels - 1))]
    tallies = np.arange((judges + 1) ** (labels - 1))
    wrong = np.array([tallies // step % (judges + 1) for step in steps[1:]]).reshape(-1, len(tallies))
    right = judges - wrong.sum(axis=0)
    worth = (wrong <= right).all(axis=0) / (1 + (wrong == right).sum(axis=0))

    chances = [(tallies == 0).astype(np.float64)]
    for habit in habits[:-1]:
        chances.append(habit @ np.array([np.roll(chances[-1], step) for step in steps]))
    given = np.empty_like(habits)
    for judge in reversed(range(judges)):
        after = np.array([np.roll(worth, -step) for step in steps])
        given[judge], worth = after @ chances[judge], habits[judge] @ after
    return float(worth[0]), given


def simulated_credit(answers: Codes, truth: Codes) -> Floats:
    """Lets each judge answer as it did on a random item of the same class."""
    items, judges = answers.shape
    random, draws = fixed_random(), SIMULATED_VOTES // judges
    _, classes, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    order, starts = np.argsort(classes, kind="stable"), np.cumsum(sizes) - sizes
    rows = np.tile(np.arange(items), draws // items) if items <= draws else random.choice(items, draws)
    own = classes[rows]
    donors = [order[starts[own] + random.integers(sizes[own])] for _ in range(judges)]
    drawn = np.column_stack([answers[donor, judge] for judge, donor in enumerate(donors)])
    credit = vote_credit(drawn, truth[rows])

    by_class = _means(own, credit - credit.mean(), len(sizes))
    residuals = credit - credit.mean() - by_class[own]
    influence = by_class[classes]
    for column, donor in zip(answers.T, donors, strict=True):
        kinds, cells = np.unique(classes * (int(column.max()) + 1) + column, return_inverse=True)
        influence += _means(cells[donor], residuals, len(kinds))[cells]
    return np.asarray(credit.mean() + influence - influence.mean())


def _means(groups: Codes, values: Floats, count: int) -> Floats:
    return np.bincount(groups, values, count) / np.maximum(np.bincount(groups, minlength=count), 1)
