"""Tells which model line and family a name stands for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Identity:
    name: str
    model: str | None
    family: str | None

    @property
    def key(self) -> str:
        """Equal for two names that are one model. Two equal opaque names are one model."""
        return self.model or self.name.strip().casefold()


def identify(name: str) -> Identity:
    return Identity(name, None, None)
