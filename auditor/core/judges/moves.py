"""Drift and position bias in words, and when each is enough to name. Rules and pages share these."""

from collections.abc import Sequence

from auditor.core.clock import parse_time, to_datetime
from auditor.core.estimates import Estimate, value_of
from auditor.core.plain import shorten
from auditor.core.prose import listed, percent_range
from auditor.core.results.drift import JudgeDrift, Rate, Shift, Switch
from auditor.core.stats.sequential import widened

DRIFT = {"step": 0.05}
POSITION = {"bias": 0.1}
RATES: dict[Rate, str] = {
    "false_accepts": "false accepts",
    "false_rejects": "false rejects",
    "pass_rate": "pass rate",
}


def large_shifts(judge: JudgeDrift, step: float) -> dict[Rate, Shift]:
    """The worst first. On a long stream the smallest move is significant, so it must be large too."""
    shifts = {rate: judge["shifts"][rate] for rate in RATES if rate in judge["shifts"]}
    return {rate: shift for rate, shift in shifts.items() if abs(_step(shift)) >= step}


def _step(shift: Shift) -> float:
    return value_of(shift["after"]) - value_of(shift["before"])


def moment(time: str) -> str:
    return f"{to_datetime(parse_time(time)):%Y-%m-%d %H:%M} UTC"


def switched(switches: Sequence[Switch]) -> str:
    def names(some: list[str]) -> str:
        return listed((shorten(name, 60) for name in some), most=2)

    return listed(
        (
            f"{one['component'] or 'an unnamed component'} changed its {one['of']} "
            f"from {names(one['before'])} to {names(one['after'])}"
            for one in switches
        ),
        most=3,
    )


def shifted(name: str, rate: Rate, shift: Shift) -> str:
    when = f", when {switched(shift['near'])}" if shift["near"] else ""
    return (
        f"The {RATES[rate]} of {name or 'the judge'} {'rose' if _step(shift) > 0 else 'fell'} from "
        f"{percent_range(shift['before'])} to {percent_range(shift['after'])} around {moment(shift['time'])}{when}."
    )


def favoured_slot(figure: Estimate, bias: float) -> str | None:
    low, high = widened(figure)
    return "first" if low > bias else "second" if high < -bias else None
