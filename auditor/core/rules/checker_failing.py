from typing import cast

from auditor.core.analysis import Analysis
from auditor.core.columns.rows import Rows
from auditor.core.estimates import proportion
from auditor.core.events import Verdict, Watchdog
from auditor.core.prose import counted, listed, percent_range
from auditor.core.rules.base import EXAMPLES, HIGH, CannotTell, Hit, Outcomes, Rule, Thresholds, unsettled
from auditor.core.stats.sequential import exceeds
from auditor.core.vocabulary import STRAY, is_blank

MIN_CALLS = 20


def _calls(analysis: Analysis) -> Rows[Verdict | Watchdog]:
    return cast(
        Rows[Verdict | Watchdog], analysis.history.work.where(lambda one: isinstance(one, Verdict | Watchdog))
    )


def _says_nothing(call: Verdict | Watchdog) -> bool:
    return is_blank(call) if isinstance(call, Verdict) else call.action is None and call.error is None


def _is_from_output(verdict: Verdict) -> bool:
    return verdict.unread not in (None, STRAY)


def _is_empty(call: Verdict | Watchdog) -> bool:
    return isinstance(call, Verdict) and is_blank(call)


def _failures(calls: Rows[Verdict | Watchdog]) -> Rows[Verdict | Watchdog]:
    """An answer that cannot be read, or is not recorded, is for `verdicts-unread`."""
    recorded = calls.of(Verdict).where(lambda one: one.error is None and not is_blank(one))
    empty = calls.mask(_is_empty) & bool(recorded)
    if recorded and (recorded[0].reading or _is_from_output(recorded[0])):
        # Calls from before outputs were recorded did not fail.
        empty &= calls.places > recorded.places[0]
    return calls[empty | calls.mask(lambda call: call.error is not None)]


def _named(names: list[str]) -> str:
    return listed(name or "an unnamed checker" for name in names)


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    checkers = _calls(analysis).by(lambda call: (call.role, call.component))
    too_few, unrecorded = [], []
    for (role, name), calls in sorted(checkers.items()):
        failed = _failures(calls)
        share = proportion(len(failed), len(calls), minimum=MIN_CALLS)
        if all(map(_says_nothing, calls.forms)):
            unrecorded.append(name)
        elif share["value"] is None:
            too_few.append(name)
        elif exceeds(share, thresholds["share"]):
            how = "gave no verdict" if role == Verdict.role else "fell back on its default"
            who = f"{role} {name}".strip()
            yield Hit(
                cause=who,
                components=[name],
                summary=f"The {who} {how} in {len(failed):,} of {counted(len(calls), 'call')}: "
                f"{percent_range(share)}.",
                remedy="Read the errors in these traces: timeouts, rate limits and answers that do not parse "
                "are the usual causes. Until they are mended, make sure that a failed check is not taken for a pass.",
                evidence={"failed": share, **failed.examples(EXAMPLES)},
            )
        elif share["low"] > thresholds["share"]:
            yield unsettled(f"{percent_range(share)} of the calls of {_named([name])} failed", [name])
    if too_few:
        yield CannotTell(f"needs {MIN_CALLS} calls of {_named(too_few)}", too_few)
    if unrecorded:
        yield CannotTell(f"no call of {_named(unrecorded)} records an answer or an error", unrecorded)


RULE = Rule(
    id="checker-failing",
    title="A checker often fails to answer",
    severity=HIGH,
    fires_when="Over 20 calls or more, the sequential lower limit of a judge's or a watchdog's errors and fail-safe "
    "defaults exceeds `share`. Answers that are recorded but unread are left to `verdicts-unread`.",
    why="While a checker fails, its default decides, and the run looks as if it had been checked.",
    example="A watchdog times out on a third of its calls, and each timeout renews the lease.",
    remedy="Mend the cause of the errors, and never take a failed check for a pass.",
    thresholds={"share": 0.10},
    statistical=True,
    version=3,
    applies=_calls,
    check=check,
)
