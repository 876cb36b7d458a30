"""An estimate is a value with its 95% interval and sample size, or the reason why there is none."""

import math

from auditor.core.results.values import Estimate as Estimate

Z = 1.96


def estimate(value: float, low: float, high: float, n: int) -> Estimate:
    return {"value": float(value), "low": float(low), "high": float(high), "n": int(n)}


def unknown(reason: str) -> Estimate:
    return {"value": None, "reason": reason}


def restate(block: object, reason: str) -> None:
    """Gives every figure in a block that says why it is unknown this reason instead."""
    if isinstance(block, dict):
        if isinstance(block.get("reason"), str):
            block["reason"] = reason
        for part in block.values():
            restate(part, reason)


def value_of(figure: Estimate) -> float:
    """For a figure that the caller knows to have a value."""
    if figure["value"] is None:
        raise ValueError(f"The figure has no value: {figure['reason']}.")
    return figure["value"]


def margin_of(figure: Estimate) -> float:
    """Half the width of a figure's interval."""
    return (figure["high"] - figure["low"]) / 2


def wilson(hits: float, n: float) -> tuple[float, float]:
    centre = hits + Z**2 / 2
    spread = Z * math.sqrt(hits * (n - hits) / n + Z**2 / 4)
    return max(0.0, (centre - spread) / (n + Z**2)), min(1.0, (centre + spread) / (n + Z**2))


def proportion(hits: int, n: int, *, minimum: int = 1, of: str = "items") -> Estimate:
    if n < max(minimum, 1):
        return unknown(f"needs {max(minimum, 1)} {of}; has {n}")
    low, high = wilson(hits, n)
    return estimate(hits / n, min(low, hits / n), max(high, hits / n), n)
