"""The correlation φ between two judges' errors, on the items that both judged."""

from typing import NamedTuple

import numpy as np

from auditor.core.stats.outcomes import MISSING, WRONG, Floats, Mask, Outcomes

MIN_SHARED = 30
# Of errors, and of successes.
MIN_EACH = 5

# Bounds the working copies, and keeps single-precision counts exact.
_ROWS_AT_ONCE = 16_384


class PairCounts(NamedTuple):
    """Judges × judges. `errors[i, j]` counts the errors of i on the items that it shares with j."""

    shared: Floats
    errors: Floats
    joint: Floats

    @property
    def defined(self) -> Mask:
        varies = self._varies()
        return (self.shared >= MIN_SHARED) & varies & varies.T

    @property
    def measurable(self) -> Mask:
        """The judges that were both right and wrong often enough to correlate with anything."""
        return self._varies().diagonal()

    @property
    def phi(self) -> Floats:
        return phi(self.shared, self.errors, self.errors.T, self.joint)

    def _varies(self) -> Mask:
        return (self.errors >= MIN_EACH) & (self.shared - self.errors >= MIN_EACH)


def pair_counts(outcomes: Outcomes) -> PairCounts:
    judges = outcomes.shape[1]
    shared, errors, joint = np.zeros((3, judges, judges))
    for start in range(0, len(outcomes), _ROWS_AT_ONCE):
        rows = outcomes[start : start + _ROWS_AT_ONCE]
        wrong = (rows == WRONG).astype(np.float32)
        joint += wrong.T @ wrong
        if rows.min() == MISSING:
            present = (rows != MISSING).astype(np.float32)
            shared += present.T @ present
            errors += wrong.T @ present
        else:
            shared += len(rows)
            errors += wrong.sum(axis=0)[:, None]
    return PairCounts(shared, errors, joint)


def phi(shared: Floats, first: Floats, second: Floats, joint: Floats) -> Floats:
    """From each judge's errors and their joint errors. It is 0 where a judge never varied."""
    spread = np.sqrt(np.maximum(first * (shared - first) * second * (shared - second), 0))
    ratio = np.divide(shared * joint - first * second, spread, out=np.zeros_like(spread), where=spread > 0)
    return np.asarray(ratio.clip(-1, 1))
