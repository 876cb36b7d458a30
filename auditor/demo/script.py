"""Collects simulated events, with ids and times that follow from the seed."""

from random import Random
from typing import Any

from auditor.core.clock import DAY, HOUR, SECOND
from auditor.core.events import NO_MODEL

SPAN = 21 * DAY
# The usual input and output tokens of each kind of call.
TOKENS = {"output": (2400, 700), "verdict": (3200, 160), "repair": (4800, 900), "watchdog": (6000, 60)}


class Script:
    def __init__(self, seed: int, end: int) -> None:
        self.random = Random(seed)
        # Apart, so that the tokens have no say in what happens.
        self._sizes = Random(seed)
        self.events: list[dict[str, Any]] = []
        self._end = end
        self._place: dict[str, str] = {}
        self._time = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def time_at(self, progress: float) -> int:
        """`progress` runs from 0, three weeks ago, to 1, an hour ago."""
        return self._end - HOUR - round((1 - progress) * SPAN)

    def begin(self, point: str, name: str, progress: float) -> None:
        self._place = {"point": point, "trace": name}
        self._time = self.time_at(progress)

    def emit(self, kind: str, **fields: Any) -> None:
        self._time += self.random.randint(2, 20) * SECOND
        if kind in TOKENS and fields.get("model") not in (None, NO_MODEL):
            inputs, outputs = (round(usual * self._sizes.lognormvariate(0, 0.3)) for usual in TOKENS[kind])
            fields = {"input_tokens": inputs, "output_tokens": outputs, **fields}
        self.events.append(
            {"kind": kind, "id": f"sim-{len(self.events)}", "time": self._time, **self._place, **fields}
        )

    def verdict(self, judge: str, model: str, passes: bool, **fields: Any) -> None:
        self.emit("verdict", component=judge, model=model, verdict="pass" if passes else "fail", **fields)

    def label(self, good: bool, share: float) -> None:
        """Labels a random `share` of the items that it is called for."""
        if self.chance(share):
            self.emit("label", truth="pass" if good else "fail", by="simulator", sampling="random")
