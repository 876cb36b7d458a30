"""Small pieces of English that findings, pages and reports share."""

from collections.abc import Iterable

from auditor.core.estimates import Estimate, value_of


def listed(names: Iterable[str], most: int = 5, last: str = "and") -> str:
    """`a, b and c`, without repeats, and cut short so that a sentence stays a sentence."""
    unique = list(dict.fromkeys(names))
    if len(unique) > most:
        unique[most - 1 :] = [f"{len(unique) - most + 1} more"]
    return f"{', '.join(unique[:-1])} {last} {unique[-1]}" if len(unique) > 1 else "".join(unique)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Whole percents, but never 0% or 100% for a share that is neither."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def percent_range(estimate: Estimate) -> str:
    return f"{percent(value_of(estimate))} ({percent(estimate['low'])} to {percent(estimate['high'])})"
