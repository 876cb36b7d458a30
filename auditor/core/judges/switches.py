"""When a component changed its model or its prompt."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from auditor.core.clock import to_rfc3339
from auditor.core.columns import Array
from auditor.core.columns.rows import Rows
from auditor.core.columns.segments import ABSENT
from auditor.core.events import Event
from auditor.core.history import History
from auditor.core.panel.model_changes import (
    long_runs,
    model_periods,
    models_served,
    prompt_periods,
    prompts_served,
)
from auditor.core.results.drift import Switch

# Of one component, from the latest back.
MOST_SWITCHES = 20


def switches_of(history: History, calls: Rows[Event]) -> list[Switch]:
    """A model that stands in for a while starts no period, but may well be why the verdicts changed."""

    def model_of(call: Event) -> str | None:
        return (model.model or model.name) if (model := history.model(call)) else None

    def prompt_of(call: Event) -> str | None:
        return None if call.prompt_version is None else str(call.prompt_version)

    found: list[Switch] = []
    if models := models_served(history, calls):
        runs = long_runs(models)
        numbers = model_periods(history, calls, models) if runs is None else runs
        found += _switches(calls, numbers, "model", model_of)
    if prompts := prompts_served(calls):
        found += _switches(calls, prompt_periods(prompts), "prompt", prompt_of)
    return found


def _switches(
    calls: Rows[Event],
    numbers: Array | None,
    of: Literal["model", "prompt"],
    read: Callable[[Event], str | None],
) -> Iterator[Switch]:
    if numbers is None:
        return
    before: list[str] = []
    for number in np.unique(numbers)[-MOST_SWITCHES - 1 :]:
        own = calls[numbers == number]
        after = [name for name, _ in own.tally(read).most_common() if name is not None]
        if before and (time := int(own[:1].column("time")[0])) != ABSENT:
            name = calls.forms[0].component
            yield {"time": to_rfc3339(time), "component": name, "of": of, "before": before, "after": after}
        before = after
