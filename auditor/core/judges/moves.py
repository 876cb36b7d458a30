"""Drift and position bias in words, and when each is enough to name. Rules and pages share these."""

from collections.abc import Callable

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


def _names(names: list[str]) -> str:
    return listed((shorten(name, 60) for name in names), most=2)


def _switched(judge: str, switch: Switch) -> str:
    who = "it" if switch["component"] == judge else switch["component"] or "an unnamed component"
    return f"{who} changed its {switch['of']} from {_names(switch['before'])} to {_names(switch['after'])}"


def shifted(name: str, rate: Rate, shift: Shift, show: Callable[[Estimate], str] = percent_range) -> str:
    near = listed((_switched(name, switch) for switch in shift["near"]), most=3)
    return (
        f"The {RATES[rate]} of {name or 'the judge'} {'rose' if _step(shift) > 0 else 'fell'} from "
        f"{show(shift['before'])} to {show(shift['after'])} around {moment(shift['time'])}"
        f"{near and ', when '}{near}."
    )


def favoured_slot(figure: Estimate, bias: float) -> str | None:
    low, high = widened(figure)
    return "first" if low > bias else "second" if high < -bias else None
