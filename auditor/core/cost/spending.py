"""Adds up what a point's events cost: any rows of them, or the attempts of its loops."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from auditor.core.columns import Array, np
from auditor.core.columns.rows import Rows
from auditor.core.columns.segments import USAGE
from auditor.core.columns.traces import Alike
from auditor.core.cost.prices import list_cost
from auditor.core.coverage import model_calls
from auditor.core.events import Event, Output, Repair, Verdict
from auditor.core.history import History
from auditor.core.resolution import is_code
from auditor.core.results.cost import Spend

if TYPE_CHECKING:
    from auditor.core.repair.loops import Loop

_MEASURES = (
    "calls",
    "inputs",
    "outputs",
    "with_inputs",
    "with_outputs",
    "usd",
    "estimated",
    "priced",
    "unpriced",
)


class Spending:
    """False when no event records tokens or a cost. Every sum is then unknown."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.events = history.with_advisory

    def __bool__(self) -> bool:
        return bool(self.events) and USAGE[0] in self.events.columns.arrays and self._is_recorded

    def of(self, events: Rows[Event]) -> Spend:
        if not self:
            return {**_spend(np.zeros(len(_MEASURES))), "usd": None}
        if not events:
            return _spend(np.zeros(len(_MEASURES)))
        return _spend(np.array([self._by_row[name][events.places].sum() for name in _MEASURES]))

    def between(self, stretches: Iterable[tuple["Loop", int, float]]) -> Spend:
        """Of each loop, the attempts from the first number to the second, in all the traces that it stands for.

        An attempt is its draft or repair, and every check of that.
        """
        if not self:
            return self.of(Rows())
        offsets, sums = self._by_example
        places = [
            offsets[loop.alike] + position
            for loop, first, last in stretches
            for position, event in enumerate(loop.alike.events)
            if event.item == loop.item and first <= (event.attempt or 0) <= last
        ]
        return _spend(sums[:, places].sum(axis=1))

    def after(self, stops: Iterable[tuple["Loop", int]]) -> Spend:
        """What would have been saved, had each loop stopped after the check of this attempt."""
        return self.between((loop, attempt + 1, float("inf")) for loop, attempt in stops)

    def past_each(self, loops: Iterable["Loop"], limits: Iterable[int]) -> list[Spend]:
        """For each limit, what `after` gives for a stop so many attempts past each loop's first failing check."""
        offsets, sums = self._by_example
        found = [
            (offsets[loop.alike] + position, (event.attempt or 0) - loop.checks[0].attempt)
            for loop in loops
            for position, event in enumerate(loop.alike.events)
            if event.item == loop.item
        ]
        places, numbers = np.array(found, np.int64).reshape(-1, 2).T
        own = sums[:, places]
        return [_spend(own @ (numbers > limit)) for limit in limits]

    @cached_property
    def unpriced_models(self) -> list[str]:
        unpriced = self.events[self._by_row["unpriced"][self.events.places] > 0]
        return sorted({name for form in unpriced.forms if (name := self._model(form))})

    @cached_property
    def _is_recorded(self) -> bool:
        return any(not np.isnan(self.events.column(name)).all() for name in USAGE)

    def _model(self, event: Event) -> str | None:
        identity = self.history.model(event)
        return identity.name if identity else None

    def _calls(self, event: Event) -> int:
        """An event that names no model may still be a model's work."""
        if event.calls is not None or not isinstance(event, Output | Verdict | Repair):
            return model_calls(event)
        identity = self.history.model(event)
        return int(not (identity and is_code(identity)))

    @cached_property
    def _by_row(self) -> dict[str, Array]:
        """Each measure, for every row of the columns."""
        events = self.events
        inputs, outputs, usd = (events.column(name) for name in USAGE)
        has_inputs, has_outputs, is_stated = ~np.isnan(inputs), ~np.isnan(outputs), ~np.isnan(usd)
        is_recorded = has_inputs | has_outputs | is_stated
        counts, codes = events.coded(self._calls)
        calls = np.maximum(np.array(counts, np.int32)[codes], is_recorded)
        # Half of a call's tokens would give too low a price.
        to_price = np.flatnonzero(has_inputs & has_outputs & ~is_stated)
        models, codes = events[to_price].coded(self._model)
        times = events.column("at")
        for code, model in enumerate(models):
            if model:
                own = to_price[codes == code]
                usd[own] = list_cost(model, inputs[own], outputs[own], calls[own], times[own])
        is_priced = ~np.isnan(usd)
        usd = np.nan_to_num(usd)
        measures = (
            *(calls, np.nan_to_num(inputs), np.nan_to_num(outputs), has_inputs, has_outputs),
            *(usd, usd * ~is_stated, calls * is_priced, calls * (is_recorded & ~is_priced)),
        )
        by_row = {}
        for name, values in zip(_MEASURES, measures, strict=True):
            by_row[name] = np.zeros(len(events.columns["form"]), values.dtype)
            by_row[name][events.places] = values
        return by_row

    @cached_property
    def _by_example(self) -> tuple[dict[Alike, int], Array]:
        """Each measure of each example event, summed over the traces that went alike, and where a group's begin."""
        groups, traces = self.history.alike, self.history.traces
        if not groups:
            return {}, np.zeros((len(_MEASURES), 0))
        sizes = np.array([len(group.events) for group in groups])
        offsets = np.cumsum(sizes) - sizes
        of_trace = np.empty(len(traces), np.int64)
        of_trace[np.concatenate([one.members for one in groups])] = np.repeat(offsets, list(map(len, groups)))
        rows = traces.grouped.places
        examples = np.arange(len(rows)) + np.repeat(of_trace - traces.starts, traces.sizes)
        sums = np.array([np.bincount(examples, self._by_row[name][rows]) for name in _MEASURES])
        return dict(zip(groups, offsets.tolist(), strict=True)), sums


def added(spends: Iterable[Spend]) -> Spend:
    sums = np.zeros(len(_MEASURES))
    for one in spends:
        inputs, outputs, unpriced = one["input_tokens"], one["output_tokens"], one["unpriced_calls"]
        sums += (
            *(one["calls"], inputs or 0, outputs or 0, inputs is not None, outputs is not None),
            *(
                one["priced_usd"],
                one["estimated_usd"],
                one["calls"] - unpriced - one["unrecorded_calls"],
                unpriced,
            ),
        )
    return _spend(sums)


def _spend(sums: Array) -> Spend:
    calls, inputs, outputs, with_inputs, with_outputs, usd, estimated, priced, unpriced = sums.tolist()
    # Rounded, so that the order of adding does not show.
    usd = round(float(usd), 9)
    return {
        "calls": int(calls),
        "input_tokens": int(inputs) if with_inputs else None,
        "output_tokens": int(outputs) if with_outputs else None,
        "usd": None if unpriced or (calls and not priced) else usd,
        "priced_usd": usd,
        "estimated_usd": round(float(estimated), 9),
        "unpriced_calls": int(unpriced),
        "unrecorded_calls": int(calls - priced - unpriced),
    }
