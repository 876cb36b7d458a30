"""Everything that is measured at one point, each part computed once and only when asked for."""

from functools import cached_property

from auditor.core.config import Component
from auditor.core.estimates import Block
from auditor.core.events import JUDGE, KINDS, Verdict
from auditor.core.history import History
from auditor.core.repair.block import repair_block
from auditor.core.repair.loops import Loop, find_loops


class Analysis:
    def __init__(self, history: History, *, panel_size: int | None = None) -> None:
        self.history = history
        self.panel_size = panel_size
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
        return declared | {verdict.component for verdict in self.history.of(Verdict)}

    @cached_property
    def loops(self) -> list[Loop]:
        return find_loops(self.history)

    @cached_property
    def repair(self) -> Block | None:
        return repair_block(self.history, self.loops)

    @cached_property
    def panel(self) -> Block | None:
        if not self.history.of(Verdict):
            return None
        # Imported late, so that auditing a configuration never loads numpy.
        from auditor.core.panel.block import panel_block
        from auditor.core.scrutiny.block import scrutiny_blocks

        panel = panel_block(self.history, self.panel_size)
        return panel and panel | scrutiny_blocks(self.history)

    @property
    def activity(self) -> Block | None:
        traces = self.history.traces
        if not traces:
            return None
        envs = sorted({event.env for event in self.history.events if event.env})
        return {"events": sum(map(len, traces.values())), "traces": len(traces), "envs": envs}

    def blocks(self) -> dict[str, Block | None]:
        return {"activity": self.activity, "panel": self.panel, "repair": self.repair}

    @cached_property
    def latest(self) -> int | None:
        """The time of the newest event, labels aside."""
        return max((events[-1].at for events in self.history.traces.values()), default=None)

    @property
    def next_change(self) -> int | None:
        """When the result will change even if no event arrives."""
        return min((loop.ends_at for loop in self.loops if loop.ends_at is not None), default=None)
