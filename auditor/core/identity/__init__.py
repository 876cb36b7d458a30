"""Tells which model line and family a name stands for.

Hosts, snapshots, quantisations and fine-tunes of one line are one model. Sizes, tiers and versions
are not. A wrong join is worse than no answer, so a doubtful name keeps at most its family.
"""

from functools import lru_cache
from typing import NamedTuple

from auditor.core.identity.grammar import parse
from auditor.core.identity.hosts import unwrap
from auditor.core.identity.likeness import models_may_be_same

__all__ = ["Identity", "identify", "may_be_same"]

# Several times the longest ARN. Longer names are opaque, which also bounds the cache's memory.
MAX_NAME_LENGTH = 512


class Identity(NamedTuple):
    name: str
    model: str | None
    family: str | None

    @property
    def key(self) -> str:
        """Equal for two names that are one model. Two equal opaque names are one model."""
        return self.model or self.name.strip().casefold()


def identify(name: str) -> Identity:
    """The model and family behind a name, each None when the name does not tell."""
    text = name.strip().casefold()
    if len(text) > MAX_NAME_LENGTH:
        return Identity(name, None, None)
    return Identity(name, *_model_and_family(text))


def may_be_same(one: Identity, other: Identity) -> bool:
    """True of two known names that are not joined, yet may lead to one model, as `gpt-6` and `gpt-6-sol`."""
    if not (one.model and other.model) or one.model == other.model or one.family != other.family:
        return False
    return models_may_be_same(one.model, other.model)


@lru_cache(maxsize=4096)
def _model_and_family(text: str) -> tuple[str | None, str | None]:
    model, family = _read(text)
    if model is None:
        return None, family
    # A model's name must itself resolve. Otherwise an opaque name could share its key.
    confirmed = _read(model)
    return confirmed if confirmed[0] == model else (None, family)


def _read(text: str) -> tuple[str | None, str | None]:
    listing = unwrap(text)
    return parse(listing) if listing else (None, None)
