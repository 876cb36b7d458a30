"""Which canaries speak of an experiment, and which of their failures still void it."""

from collections.abc import Iterable, Sequence

from auditor.core.clock import SECOND
from auditor.core.events import DEFAULT_POINT, Canary


def usable(canaries: Iterable[Canary]) -> list[Canary]:
    return [one for one in canaries if one.expected is not None and one.found is not None]


def canaries_of(name: str, point: str, canaries: Iterable[Canary]) -> list[Canary]:
    """Where a point has canaries of its own, those of another named point are a namesake's."""
    named = [one for one in usable(canaries) if (one.experiment or one.point) == name]
    if any(one.point == point for one in named):
        return [one for one in named if one.point in (point, DEFAULT_POINT)]
    return named


def standing_failures(canaries: Sequence[Canary], first_output: int | None) -> list[Canary]:
    """The latest failure of each check, unless the check passed at a later try and before any output."""

    def was_mended(failed: Canary) -> bool:
        passes = (
            one.at
            for one in canaries
            if one.arm == failed.arm and one.found == one.expected == failed.expected
        )
        mended_at = min((at for at in passes if at >= failed.at + SECOND), default=None)
        return mended_at is not None and (first_output is None or first_output >= mended_at)

    failures = sorted((one for one in canaries if one.found != one.expected), key=lambda one: one.at)
    latest = {(one.arm, one.expected): one for one in failures}
    return [one for one in latest.values() if not was_mended(one)]
