"""The audit of one point. The command, the server, a chosen range, a preview and a report all use it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from auditor.core.advice.voting import Shown, shown_by
from auditor.core.analysis import Analysis
from auditor.core.assessment import Assessment, assess_analysis, assess_lineup
from auditor.core.config import Config
from auditor.core.events import Canary
from auditor.core.history import History
from auditor.core.lineup.calls import Call, latest_calls
from auditor.core.lineup.exposure import Exposure, find_exposures
from auditor.core.lineup.seats import Lineup
from auditor.core.results.coverage import Window
from auditor.core.results.findings import Finding
from auditor.core.rules.panel_monoculture import SMALLEST_PANEL
from auditor.core.skew import clock_cautions
from auditor.core.window import between, moments, recent


@dataclass(frozen=True)
class PointAudit:
    """Each part is worked out when it is first asked for."""

    history: History
    # The whole project's, since a canary often names no point.
    canaries: Sequence[Canary] = ()
    # Statistics look back this far from the latest event. None means all the way.
    window: int | None = None
    # A chosen start and end, in place of the window.
    period: tuple[int, int] | None = None
    # None means all of them.
    judges: Collection[str] | None = None
    panel_size: int | None = None
    # When the configuration was stored, since earlier calls cannot show what it changed.
    configured_at: int | None = None
    # The one that said who checks whom at the end of the period, in place of the history's.
    config_then: Config | None = None
    # The latest calls, where they are known without the events.
    known_calls: list[Call] | None = None

    @cached_property
    def _cut(self) -> tuple[History, Window | None]:
        if self.period:
            return between(self.history, *self.period), None
        return (self.history, None) if self.window is None else recent(self.history, self.window)

    @cached_property
    def whole(self) -> Analysis:
        return Analysis(self.history, panel_size=self.panel_size, canaries=self.canaries)

    @cached_property
    def measured(self) -> Analysis:
        """Of the window or period, and of the chosen judges."""
        history = self._cut[0] if self.judges is None else self._cut[0].with_judges(self.judges)
        if history is self.history:
            return self.whole
        return Analysis(history, panel_size=self.panel_size, canaries=self.canaries)

    @cached_property
    def analysis(self) -> Assessment:
        """An incident or an experiment outlasts the window, but not a period that someone chose."""
        assessment = assess_analysis(self.measured, self.measured if self.period else self.whole)
        if left_out := self._cut[1]:
            assessment.blocks["window"] = left_out
        if (coverage := assessment.blocks.get("coverage")) and (said := list(clock_cautions(self.history))):
            assessment.blocks["coverage"] = {**coverage, "cautions": [*said, *coverage.get("cautions", ())]}
        return assessment

    @cached_property
    def calls(self) -> list[Call]:
        """A model stays in its seat through a quiet week, so calls before a period count too.

        Those of advisory judges are kept for the day on which they go live.
        """
        if self.known_calls is not None:
            return self.known_calls
        work = self.history.with_advisory if self.history.advisory else self.history.work
        return latest_calls(work[moments(work) <= self.period[1]] if self.period and work else work)

    @cached_property
    def voting(self) -> Shown:
        return shown_by(self.measured.panel) if len(self.whole.judges) >= SMALLEST_PANEL else "nothing"

    @cached_property
    def lineup(self) -> Assessment:
        config = self.config_then or self.history.config
        return assess_lineup(Lineup(self.history.point, config, self.calls, self.configured_at, self.voting))

    @property
    def parts(self) -> list[Assessment]:
        return [self.lineup, self.analysis]

    def exposures(self, earlier: Mapping[str, Finding] | None = None) -> dict[str, Exposure]:
        """Of the findings on shared models. `earlier` adds findings, by id, that may no longer be raised."""
        findings = {**(earlier or {}), **{one["id"]: one for one in self.lineup.findings}}
        paths = {key: one["evidence"].get("paths", []) for key, one in findings.items()}
        return find_exposures(self.history, paths)
