"""Tells a component's change of model or prompt from a pool or a fallback, by the order of its own calls.

A period is a stretch in which one model, or one set of alternating models, served the judge. A model that
comes back has alternated, and starts no new period. A change of `prompt_version` starts one too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from auditor.core.columns import Array
from auditor.core.columns.rows import Rows
from auditor.core.config import Name
from auditor.core.events import Event
from auditor.core.history import History
from auditor.core.resolution import Resolver

E = TypeVar("E", bound=Event)

# While a change is rolled out, both models serve. That may take this share of the shorter period.
MAX_HANDOVER = 0.1
# Next to a pool, a model with fewer calls than this is taken for one of its rarer members.
MIN_CALLS = 20
# A model that serves less than this share of the calls from its first to its last may be a fallback.
MAX_FALLBACK_SHARE = 0.2


@dataclass
class _Period:
    models: set[str]
    first: int
    last: int

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    def absorb(self, other: "_Period") -> None:
        self.models |= other.models
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)


class Served(NamedTuple):
    """The distinct models or prompt versions of one component, and each call's place among them, or -1."""

    names: list[str]
    codes: Array


def models_served(history: History, calls: Rows[Event]) -> Served | None:
    return _served(calls, lambda call: model.key if (model := history.model(call)) else None)


def prompts_served(calls: Rows[Event]) -> Served | None:
    return _served(calls, lambda call: None if call.prompt_version is None else str(call.prompt_version))


def _served(calls: Rows[Event], read: Callable[[Event], str | None]) -> Served | None:
    """None unless there are two."""
    values, codes = calls.coded(read)
    places = {name: place for place, name in enumerate(one for one in values if one is not None)}
    if len(places) < 2:
        return None
    return Served(list(places), np.array([-1 if one is None else places[one] for one in values])[codes])


def period_numbers(history: History, calls: Rows[Event]) -> Array | None:
    """The period of each of one component's calls, from 0, or None for one period."""
    models, prompts = models_served(history, calls), prompts_served(calls)
    by_model = model_periods(history, calls, models) if models else None
    by_prompt = prompt_periods(prompts) if prompts else None
    if by_model is None or by_prompt is None:
        return by_prompt if by_model is None else by_model
    ages = (by_model + by_prompt) * (by_model.max() + 1) + by_model
    return np.unique(ages, return_inverse=True)[1]


def since_last_change(history: History, calls: Rows[E]) -> Rows[E]:
    numbers = period_numbers(history, calls)
    return calls if numbers is None else calls[numbers == numbers.max()]


def model_periods(history: History, calls: Rows[Event], models: Served) -> Array | None:
    return _numbers(models, _declared_together(history, calls.forms))


def prompt_periods(prompts: Served) -> Array | None:
    """Prompts have no fallback, so one that comes back for a long run was rolled back to."""
    runs = long_runs(prompts)
    return _numbers(prompts, []) if runs is None else runs


def long_runs(served: Served) -> Array | None:
    """The number of each call's run, if each model or prompt always served many calls in a row."""
    known = served.codes >= 0
    runs = np.cumsum(np.diff(served.codes[known], prepend=served.codes[known][0]) != 0)
    if np.bincount(runs)[:-1].min() < MIN_CALLS:
        return None
    numbers = np.full(len(known), -1)
    numbers[known] = runs
    return _continued(numbers)


def _numbers(served: Served, pools: Sequence[set[str]]) -> Array | None:
    known = served.codes[served.codes >= 0]
    lasting = _lasting_fallbacks(served.names, known)
    kept = np.array([name not in lasting for name in served.names])
    periods = _periods(_spans(served.names, known[kept[known]]), pools)
    if len(periods) < 2:
        return None
    period_of = {model: number for number, period in enumerate(periods) for model in period.models}
    return _continued(np.array([*(period_of.get(name, -1) for name in served.names), -1])[served.codes])


def _continued(numbers: Array) -> Array:
    """A call that does not say what served it continues the period before."""
    last_known = np.maximum.accumulate(np.where(numbers >= 0, np.arange(len(numbers)), 0))
    continued: Array = np.maximum(numbers[last_known], 0)
    return continued


def _declared_together(history: History, calls: Sequence[Event]) -> list[set[str]]:
    """The pools, with their fallbacks, that the configuration gives this judge."""
    resolver = Resolver(history.config)
    asked_for = {name for call in calls for name in (call.model_key, call.requested_model)}
    pools = [resolver.routes(Name(name)) for name in sorted(filter(None, asked_for))]
    if declared := history.declared.components.get(calls[0].component):
        pools.append(resolver.declared(declared))
    return [{route.model.key for route in routes} for routes in pools if len(routes) > 1]


def _lasting_fallbacks(names: Sequence[str], codes: Array) -> set[str]:
    """A fallback that stood in both before and after a change must not join the two periods."""
    spans, calls = _spans(names, codes), dict(zip(names, np.bincount(codes).tolist(), strict=True))
    rare = {model for model, span in spans.items() if calls[model] < MAX_FALLBACK_SHARE * span.length}
    main = _merged([span for model, span in spans.items() if model not in rare and calls[model] >= MIN_CALLS])
    return {
        model
        for model in rare
        if sum(period.first < spans[model].last and spans[model].first < period.last for period in main) > 1
    }


def _spans(names: Sequence[str], codes: Array) -> dict[str, _Period]:
    first, last, places = np.full(len(names), len(codes)), np.full(len(names), -1), np.arange(len(codes))
    np.minimum.at(first, codes, places)
    np.maximum.at(last, codes, places)
    spans = zip(names, first.tolist(), last.tolist(), strict=True)
    return {name: _Period({name}, start, end) for name, start, end in spans if end >= 0}


def _periods(spans: dict[str, _Period], pools: Sequence[set[str]]) -> list[_Period]:
    # Members of a declared pool share one span, and so overlap whenever each of them served.
    for pool in pools:
        members = [spans[model] for model in pool if model in spans]
        for member in members:
            member.first = min(other.first for other in members)
            member.last = max(other.last for other in members)
    return _merged(list(spans.values()))


def _merged(spans: Sequence[_Period]) -> list[_Period]:
    periods: list[_Period] = []
    for span in sorted(spans, key=lambda span: span.first):
        periods.append(span)
        while len(periods) > 1 and _alternate(periods[-2], periods[-1]):
            later = periods.pop()
            periods[-1].absorb(later)
    return periods


def _alternate(earlier: _Period, later: _Period) -> bool:
    overlap = earlier.last - later.first + 1
    if overlap > MAX_HANDOVER * min(earlier.length, later.length):
        return True
    return any(
        len(pool.models) > 1 and other.length < MIN_CALLS
        for pool, other in ((earlier, later), (later, earlier))
    )
