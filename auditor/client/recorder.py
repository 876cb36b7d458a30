"""One call for each kind of event."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from auditor.client import fields as of
from auditor.client.canary import CanaryFailed, PromptBuilder, probe


class Recorder(ABC):
    @abstractmethod
    def record(self, kind: str, /, **fields: Any) -> None:
        """Any event, with unchecked field names."""

    def output(self, **fields: Unpack[of.Output]) -> None:
        """A generator produced something."""
        self.record("output", **fields)

    def verdict(self, verdict: of.Answer | None = None, **fields: Unpack[of.Verdict]) -> None:
        """A judge answered, or failed to with an `error`."""
        self.record("verdict", verdict=verdict, **fields)

    def label(self, truth: of.Answer | None = None, **fields: Unpack[of.Label]) -> None:
        """The right answer is known."""
        self.record("label", truth=truth, **fields)

    def repair(self, **fields: Unpack[of.Repair]) -> None:
        """A repairer made the next attempt."""
        self.record("repair", **fields)

    def tool(self, tool: str | None = None, **fields: Unpack[of.Tool]) -> None:
        """An agent called a tool."""
        self.record("tool", tool=tool, **fields)

    def watchdog(self, action: of.Action | None = None, **fields: Unpack[of.Watchdog]) -> None:
        """A watchdog decided. Give `error` when the action is a fail-safe default."""
        self.record("watchdog", action=action, **fields)

    def promotion(
        self, evidence: Sequence[Mapping[str, str | None]] | None = None, **fields: Unpack[of.Promotion]
    ) -> None:
        """A fact was promoted, on a list of `{agent, session, model}`."""
        self.record("promotion", evidence=evidence, **fields)

    def end(self, outcome: of.Outcome = "finished", **fields: Unpack[of.Common]) -> None:
        """A run, or one item of it, is over."""
        self.record("end", outcome=outcome, **fields)

    def canary(
        self, build: PromptBuilder, *, experiment: str, arms: Mapping[str, bool], **fields: Unpack[of.Common]
    ) -> None:
        """Calls `build(arm, marker)` for each arm, and looks for the marker in the prompt that it returns.

        `arms` says whether each should show it. Raises `CanaryFailed` after recording every arm.
        """
        faults = []
        for arm, expected, found in probe(build, arms):
            self.record("canary", experiment=experiment, arm=arm, expected=expected, found=found, **fields)
            if found != expected:
                faults.append(f"{'leaked into' if found else 'never reached'} the prompt of arm {arm!r}")
        if faults:
            raise CanaryFailed(f"In experiment {experiment!r}, the marker {' and '.join(faults)}.")
