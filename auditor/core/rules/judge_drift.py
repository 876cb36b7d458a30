from auditor.core.analysis import Analysis
from auditor.core.judges.moves import DRIFT, RATES, large_shifts, moment, shifted
from auditor.core.results.drift import JudgeDrift, Rate, Shift
from auditor.core.rules.base import HIGH, LOW, Hit, Outcomes, Rule, Thresholds
from auditor.core.rules.judges import doubts, models_of


def _judges(analysis: Analysis) -> dict[str, JudgeDrift]:
    return analysis.panel.get("drift", {}) if analysis.panel else {}


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    unwatched: dict[str, str | None] = {}
    for name, judge in _judges(analysis).items():
        shifts = large_shifts(judge, thresholds["step"])
        errors = {rate: shift for rate, shift in shifts.items() if rate != "pass_rate"}
        if not errors:
            reasons = (
                f"{RATES[rate]}: {judge['unwatched'][rate]}" for rate in RATES if rate in judge["unwatched"]
            )
            unwatched[name] = next(reasons, None)
        if named := errors or shifts:
            rate, shift = next(iter(named.items()))
            yield Hit(
                cause=name,
                components=[name],
                models=models_of(analysis, name),
                severity=HIGH if errors else LOW,
                summary=" ".join(shifted(name, *one) for one in named.items()),
                remedy=_remedy(name, rate, shift),
                evidence={
                    "changed_at": shift["time"],
                    "before": shift["before"],
                    "after": shift["after"],
                    "traces": shift["traces"],
                },
            )
    yield from doubts(unwatched)


def _remedy(name: str, rate: Rate, shift: Shift) -> str:
    since = moment(shift["time"])
    if rate == "pass_rate":
        return (
            f"The work may have changed and not the judge. Label a random sample of the items since {since}, "
            "passes and failures alike, to tell which."
        )
    if own := [switch["of"] for switch in shift["near"] if switch["component"] == name]:
        return (
            f"Run the earlier {' and '.join(dict.fromkeys(own))} beside {name} as an advisory judge, and go "
            f"back if it is better. Review what was {'passed' if rate == 'false_accepts' else 'failed'} since {since}."
        )
    return (
        f"No change of its model or `prompt_version` is recorded between {moment(shift['earliest'])} and "
        f"{moment(shift['latest'])}. Read its latest mistakes, and look for a change in the work, in the "
        "labelling, or in the model behind its name."
    )


RULE = Rule(
    id="judge-drift",
    title="A judge has drifted",
    severity=HIGH,
    fires_when="A judge's false accepts or false rejects are now above an earlier level by `step` or more, on "
    "evidence that allows for repeated looks. It is low when only the pass rate moved. It needs 100 passes and "
    "failures with a `time`.",
    why="A rate over all time hides a late change. A provider's update, an edited prompt or a new kind of work "
    "can spoil a judge overnight.",
    example="A judge passed 5% of bad work until Tuesday and has passed 80% since, yet its accuracy is still 90%.",
    remedy="Find what changed at that time, and try the earlier model or prompt as an advisory judge.",
    thresholds=DRIFT,
    statistical=True,
    topic="panel",
    leads_to_trial=True,
    applies=_judges,
    check=check,
)
