"""Tells which model line and family a name stands for.

Hosts, snapshots, quantisations and fine-tunes of one line are one model. Sizes, tiers and versions
are not. A wrong join is worse than no answer, so a doubtful name keeps at most its family.
"""

from functools import lru_cache
from typing import NamedTuple

from auditor.core.identity.grammar import parse
from auditor.core.identity.hosts import unwrap

__all__ = ["Identity", "identify"]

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
