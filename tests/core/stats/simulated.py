"""Small and simulated matrices of errors, items × judges."""

import numpy as np

# Judges A and B miss the first two of eight items; C misses the first and the third.
EIGHT_ITEMS = np.array([[1, 1, 1], [1, 1, 0], [0, 0, 1]] + [[0, 0, 0]] * 5, dtype=np.int8)


def simulated_errors(random, items, judges, *, rate=0.2, phi=0.0):
    """On a share `phi` of the items all judges copy one draw, which makes that their correlation."""
    own = random.random((items, judges)) < rate
    return np.where(random.random((items, 1)) < phi, own[:, :1], own).astype(np.int8)
