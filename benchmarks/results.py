"""One measured ratio beside its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    measure: str
    ours: float
    baseline: float
    unit: str
    # The bound on ours / baseline. Neither is set for a figure that is only reported.
    at_least: float | None = None
    at_most: float | None = None

    @property
    def ratio(self) -> float:
        return self.ours / self.baseline

    def row(self) -> str:
        if self.at_least is not None:
            target = f"≥ {self.at_least:g} | {'met' if self.ratio >= self.at_least else '**missed**'}"
        elif self.at_most is not None:
            target = f"≤ {self.at_most:g} | {'met' if self.ratio <= self.at_most else '**missed**'}"
        else:
            target = " | "
        figures = " | ".join(_figure(value) for value in (self.ours, self.baseline))
        return f"| {self.measure}, {self.unit} | {figures} | {self.ratio:.2f} | {target} |"


HEADER = "| Measure | Measured | Baseline | Ratio | Target | |\n|---|--:|--:|--:|--:|---|"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
