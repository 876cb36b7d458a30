"""The input of every error statistic: an items × judges matrix of right, wrong and missing."""

import numpy as np
from numpy.typing import NDArray

MISSING, RIGHT, WRONG = -1, 0, 1

Outcomes = NDArray[np.int8]
Codes = NDArray[np.signedinteger]
Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]


def grade(answers: Codes, truth: Codes) -> Outcomes:
    """`answers` and `truth` are class codes. Every item must have a truth."""
    outcomes: Outcomes = (answers != truth[:, None]).view(np.int8)
    outcomes[answers == MISSING] = MISSING
    return outcomes
