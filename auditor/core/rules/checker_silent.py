from auditor.core.analysis import Analysis
from auditor.core.clock import to_datetime, to_rfc3339
from auditor.core.columns import Array, np
from auditor.core.events import JUDGE, Verdict
from auditor.core.history import History
from auditor.core.lineup.seats import SOURCES
from auditor.core.prose import counted, listed
from auditor.core.rules.base import EXAMPLES, HIGH, CannotTell, Hit, Outcomes, Rule, Thresholds
from auditor.core.silence import ended_traces, has_runs, last_heard, overdue_at

LAST_TRACES = 50
# Fewer traces than this do not show that a judge is a regular.
MIN_EARLIER = 20


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    if analysis.declared.expect_every:
        yield from _quiet_point(analysis)
    if analysis.judges:
        yield from _absent_judges(analysis)


def _quiet_point(analysis: Analysis) -> Outcomes:
    heard, overdue = last_heard(analysis.history), overdue_at(analysis.history)
    if heard is None or overdue is None:
        yield CannotTell("no events yet")
    elif analysis.history.now >= overdue:
        # No `latest`: the evidence is the present silence, however old the last event is.
        yield Hit(
            cause="quiet point",
            components=[],
            summary=f"{analysis.point} has sent nothing since {to_datetime(heard):%Y-%m-%d %H:%M} UTC, "
            "which is longer than its `expect_every`.",
            remedy="Check that the service runs and that its events reach the auditor. If such pauses are "
            "normal, raise `expect_every`.",
            evidence={"sources": list(SOURCES), "last_event": to_rfc3339(heard)},
            at=analysis.declared.at,
        )


def _places(history: History, ended: Array | list[int]) -> dict[str, Array]:
    """For each judge, the places among the ended traces of those that it took part in."""
    places = {}
    for judge, own in history.of(Verdict).by(lambda verdict: verdict.component).items():
        if len(found := np.flatnonzero(history.traces.holding(own)[ended])):
            places[judge] = found
    return places


def _absent_judges(analysis: Analysis) -> Outcomes:
    traces = ended_traces(analysis.history)
    if len(traces) < LAST_TRACES:
        if has_runs(analysis.history):
            yield CannotTell(f"needs {LAST_TRACES} ended traces; has {len(traces)}", sorted(analysis.judges))
        return
    places = _places(analysis.history, traces)
    present = {judge for judge, own in places.items() if own[-1] >= len(traces) - LAST_TRACES}
    # A judge that is known only by its model takes a new name when the model changes.
    unnamed = {one.component for one in analysis.history.of(Verdict).forms if one.component == one.model}
    newest = max((places[judge][0] for judge in present & unnamed), default=-1)
    unsure = [judge.name for judge in analysis.stated(JUDGE) if judge.name not in places]
    for judge, own in sorted(places.items()):
        # Only while it served, or a long enough absence would clear the judge.
        span = int(own[-1] - own[0]) + 1
        if judge in present or 2 * len(own) <= span or (judge in unnamed and newest > own[0]):
            continue
        if span < MIN_EARLIER:
            unsure.append(judge)
            continue
        yield Hit(
            cause=f"judge {judge}",
            components=[judge],
            summary=f"{judge or 'The judge'} checked {len(own):,} of {counted(span, 'trace')}, and none of the "
            f"{len(traces) - own[-1] - 1:,} that ended since.",
            remedy="Look for a change that skips the judge or drops its events. If it was retired on purpose, "
            "waive this finding.",
            evidence={
                "traces": [analysis.history.traces.names[number] for number in traces[::-1][:EXAMPLES]]
            },
            latest=analysis.history.traces.lasts[int(traces[-1])].at,
        )
    if unsure:
        yield CannotTell(f"too few traces show whether {listed(unsure)} usually takes part", unsure)


RULE = Rule(
    id="checker-silent",
    title="A checker has gone silent",
    severity=HIGH,
    fires_when="A judge that appeared in most traces is absent from the last 50 ended ones, or a point has "
    "been quiet for longer than its `expect_every`.",
    why="A check that no longer runs raises no errors and fails no work, so everything looks better than before.",
    example="A release turns off the judge's feature flag, and every run now ends in success.",
    remedy="Find what skips the judge or drops its events.",
    applies=lambda analysis: (
        analysis.declared.expect_every or (analysis.judges and has_runs(analysis.history))
    ),
    check=check,
)
