"""Checks that an experiment's treatment reaches the final prompt, and only where it should."""

import os
from collections.abc import Callable, Iterator, Mapping

from auditor.client.snapshot import to_json

PromptBuilder = Callable[[str, str], object]


class CanaryFailed(Exception):
    """The arms of an experiment are not what they claim to be."""


def probe(build: PromptBuilder, arms: Mapping[str, bool]) -> Iterator[tuple[str, bool, bool]]:
    """Each arm, whether it should show the marker, and whether it did."""
    if {bool(expected) for expected in arms.values()} != {True, False}:
        raise ValueError(
            "A canary needs an arm that must show the marker (True) and one that must not (False)."
        )
    # One word that escaping leaves alone, and the same for all arms, so that a leak through a cache shows.
    marker = f"canary{os.urandom(8).hex()}"
    for arm in sorted(arms, key=lambda arm: not arms[arm]):
        yield arm, bool(arms[arm]), marker in to_json(build(arm, marker)).lower()
