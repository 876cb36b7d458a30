"""Everything that is measured at one point, each part computed once and only when asked for."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from auditor.core.columns import np
from auditor.core.columns.rows import Rows
from auditor.core.config import Component
from auditor.core.corroboration import PromotedFact, corroboration_block, promoted_facts
from auditor.core.cost.block import cost_block
from auditor.core.cost.spending import Spending
from auditor.core.coverage import coverage_block
from auditor.core.criteria import by_question, some_vote
from auditor.core.events import JUDGE, KINDS, Canary, Verdict
from auditor.core.experiments.block import experiments_block, stops_waiting
from auditor.core.history import History
from auditor.core.repair.block import repair_block
from auditor.core.repair.loops import Loop, find_loops
from auditor.core.results.cost import Cost
from auditor.core.results.coverage import Activity
from auditor.core.results.document import StoredBlocks
from auditor.core.results.experiments import PointExperiment
from auditor.core.results.panel import Panel
from auditor.core.results.repair import RepairLoops
from auditor.core.results.trials import Trials
from auditor.core.results.watchdog import Supervision
from auditor.core.silence import next_silence
from auditor.core.watchdog.block import watchdog_block
from auditor.core.watchdog.loops import ToolLoop, find_tool_loops

if TYPE_CHECKING:
    from auditor.core.trials.block import Comparison


class Analysis:
    def __init__(
        self, history: History, *, panel_size: int | None = None, canaries: Sequence[Canary] | None = None
    ) -> None:
        self.history = history
        self.panel_size = panel_size
        self._canaries = history.of(Canary) if canaries is None else canaries
        self.point = history.point
        self.config = history.config
        self.declared = history.declared

    def stated(self, role: str) -> list[Component]:
        """The components of a role that are declared in a format which can state their limits."""
        components = () if self.declared.imported else self.declared.components.values()
        return [component for component in components if component.role == role]

    @cached_property
    def roles(self) -> set[str]:
        seen = {kind.role for kind in KINDS.values() if kind.role and self.history.of(kind)}
        return seen | {component.role for component in self.declared.components.values()}

    @cached_property
    def judges(self) -> set[str]:
        declared = {name for name, one in self.declared.components.items() if one.role == JUDGE}
        return declared | {verdict.component for verdict in self.history.of(Verdict).forms}

    @cached_property
    def loops(self) -> list[Loop]:
        return find_loops(self.history)

    @cached_property
    def spending(self) -> Spending:
        return Spending(self.history)

    @cached_property
    def cost(self) -> Cost | None:
        return cost_block(self.spending, self.loops, self.repair)

    @cached_property
    def repair(self) -> RepairLoops | None:
        false_accepts = self.panel["decision"]["false_accepts"] if self.panel else None
        return repair_block(self.history, self.loops, false_accepts, self.spending)

    @cached_property
    def tool_loops(self) -> dict[str, ToolLoop]:
        return find_tool_loops(self.history)

    @cached_property
    def watchdog(self) -> Supervision | None:
        return watchdog_block(self.history, self.tool_loops)

    @cached_property
    def facts(self) -> list[PromotedFact]:
        return promoted_facts(self.history)

    @cached_property
    def panel(self) -> Panel | None:
        if not self.history.of(Verdict):
            return None
        # Imported late, so that auditing a configuration never loads numpy.
        from auditor.core.decision.sample import TILTS
        from auditor.core.judges.block import add_grades_and_pairs, judge_blocks
        from auditor.core.judges.drift import drift_block
        from auditor.core.panel.annotators import annotator_blocks
        from auditor.core.panel.block import panel_block
        from auditor.core.panel.criteria import criteria_blocks

        panel = panel_block(self.history, self.panel_size, self.questions)
        if panel is None:
            return None
        if "keep" in panel and self.spending:
            dropped = self.history.of(Verdict).where(lambda one: one.component in panel["advice"]["drop"])
            panel["advice"]["saves"] = self.spending.of(dropped)
        tilt = TILTS[panel["decision"]["labelling"]]
        add_grades_and_pairs(self.history, panel["judges"], tilt)
        return {
            **panel,
            **criteria_blocks(self.history),
            **annotator_blocks(self),
            **judge_blocks(self.questions, tilt),
            **drift_block(self.questions),
            **Trials(),
        }

    @cached_property
    def current_verdicts(self) -> Rows[Verdict]:
        """Those since the judges last changed, in order. Only their items count in today's figures."""
        from auditor.core.panel.periods import split_periods

        every = self.history.of(Verdict)
        *earlier, current = split_periods(self.history, every)
        return Rows(every.columns, np.sort(current.verdicts.places)) if earlier else every

    @cached_property
    def questions(self) -> History:
        return by_question(self.history)

    @cached_property
    def trials(self) -> dict[str, "Comparison"]:
        if not (self.history.candidates and self.history.of(Verdict)):
            return {}
        from auditor.core.trials.block import comparisons

        return comparisons(self.history, self.current_verdicts)

    @property
    def has_panel(self) -> bool:
        return len(self.judges) > 1 and some_vote(self.history)

    @property
    def unsure(self) -> str | None:
        return self.history.unsure

    @cached_property
    def experiments(self) -> dict[str, PointExperiment] | None:
        return experiments_block(self.history, self._canaries)

    @property
    def run_experiments(self) -> dict[str, PointExperiment]:
        """Those with outputs here, and not only canaries."""
        return {name: one for name, one in (self.experiments or {}).items() if one["arms"]}

    @property
    def activity(self) -> Activity | None:
        traces = self.history.traces
        if not traces:
            return None
        envs = sorted({event.env for event in self.history.events.forms if event.env})
        return {"events": len(self.history.work), "traces": len(traces), "envs": envs}

    def blocks(self) -> StoredBlocks:
        blocks: StoredBlocks = {}
        if activity := self.activity:
            blocks["activity"] = activity
        if coverage := coverage_block(self.history):
            blocks["coverage"] = coverage
        if self.panel:
            blocks["panel"] = self.panel
            if self.trials:
                blocks["panel"] = {
                    **self.panel,
                    "trials": {name: one.block for name, one in self.trials.items()},
                }
        if self.repair:
            blocks["repair"] = self.repair
        if corroboration := corroboration_block(self.history, self.facts):
            blocks["corroboration"] = corroboration
        if self.watchdog:
            blocks["watchdog"] = self.watchdog
        if self.cost:
            blocks["cost"] = self.cost
        return blocks

    @cached_property
    def latest(self) -> int | None:
        """The time of the newest event, labels aside."""
        return int(self.history.traces.lasts.column("at").max()) if self.history.work else None

    @property
    def next_change(self) -> int | None:
        """When the result will change even if no event arrives."""
        moments = [*(loop.ends_at for loop in self.loops), next_silence(self.history)]
        moments += stops_waiting(self.history, self.run_experiments)
        return min((moment for moment in moments if moment is not None), default=None)
