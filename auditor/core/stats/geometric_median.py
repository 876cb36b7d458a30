"""The point with the least summed distance to some score vectors, which one evaluator cannot drag away."""

import numpy as np

from auditor.core.stats.outcomes import Floats

_TOLERANCE = 1e-9
_MAX_STEPS = 1000


def geometric_medians(points: Floats) -> Floats:
    """From answers × evaluators × criteria to answers × criteria, by Vardi and Zhang's iteration."""
    medians = np.median(points, axis=1)
    if min(points.shape[1:]) < 2:
        return np.asarray(medians)
    # Points on a line keep the ordinary median.
    extents = np.linalg.svd(points - points[:, :1], compute_uv=False)
    left = np.flatnonzero(extents[:, 1] > _TOLERANCE * extents[:, 0])
    # The iteration only creeps towards a median that is one of the points, so those are tried first.
    for evaluator in range(points.shape[1]):
        pull, _, coincident = _forces(points[left], points[left, evaluator])
        held = np.linalg.norm(pull, axis=1) <= coincident + _TOLERANCE
        medians[left[held]] = points[left[held], evaluator]
        left = left[~held]
    medians[left] = points[left].mean(axis=1)
    for _ in range(_MAX_STEPS):
        if not len(left):
            break
        pull, weight, coincident = _forces(points[left], medians[left])
        strength = np.maximum(np.linalg.norm(pull, axis=1), _TOLERANCE)
        step = pull * (np.maximum(0, 1 - coincident / strength) / weight)[:, None]
        medians[left] += step
        left = left[np.linalg.norm(step, axis=1) >= _TOLERANCE]
    return np.asarray(medians)


def _forces(points: Floats, at: Floats) -> tuple[Floats, Floats, Floats]:
    """The sum of unit vectors to the points, the sum of inverse distances, and how many lie at `at`."""
    offsets = points - at[:, None]
    distances = np.linalg.norm(offsets, axis=2)
    inverse = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    return (offsets * inverse[..., None]).sum(axis=1), inverse.sum(axis=1), (distances == 0).sum(axis=1)
