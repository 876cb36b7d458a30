"""Tells a judge's change of model from a pool or a fallback, by the order of its own calls.

A period is a stretch in which one model, or one set of alternating models, served the judge. A model that
comes back has alternated, and starts no new period.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from auditor.core.columns.rows import Rows
from auditor.core.config import Name
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.resolution import Resolver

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


def period_numbers(history: History, verdicts: Rows[Verdict]) -> list[int] | None:
    """The period of each of one judge's verdicts, from 0, or None for one period. An unknown model continues one."""
    keys, codes = verdicts.coded(lambda verdict: model.key if (model := history.model(verdict)) else None)
    if len(set(keys) - {None}) < 2:
        return None
    models = [keys[code] for code in codes.tolist()]
    known = [model for model in models if model is not None]
    lasting = _lasting_fallbacks(known)
    periods = _periods(
        [model for model in known if model not in lasting], _declared_together(history, verdicts.forms)
    )
    period_of: dict[str | None, int] = {
        model: number for number, period in enumerate(periods) for model in period.models
    }
    numbers = [0]
    for model in models:
        numbers.append(period_of.get(model, numbers[-1]))
    return numbers[1:] if any(numbers) else None


def _declared_together(history: History, verdicts: Sequence[Verdict]) -> list[set[str]]:
    """The pools, with their fallbacks, that the configuration gives this judge."""
    resolver = Resolver(history.config)
    asked_for = {name for verdict in verdicts for name in (verdict.model_key, verdict.requested_model)}
    pools = [resolver.routes(Name(name)) for name in sorted(filter(None, asked_for))]
    if declared := history.declared.components.get(verdicts[0].component):
        pools.append(resolver.declared(declared))
    return [{route.model.key for route in routes} for routes in pools if len(routes) > 1]


def _lasting_fallbacks(models: Sequence[str]) -> set[str]:
    """A fallback that stood in both before and after a change must not join the two periods."""
    spans, calls = _spans(models), Counter(models)
    rare = {model for model, span in spans.items() if calls[model] < MAX_FALLBACK_SHARE * span.length}
    main = _merged([span for model, span in spans.items() if model not in rare and calls[model] >= MIN_CALLS])
    return {
        model
        for model in rare
        if sum(period.first < spans[model].last and spans[model].first < period.last for period in main) > 1
    }


def _spans(models: Sequence[str]) -> dict[str, _Period]:
    spans: dict[str, _Period] = {}
    for place, model in enumerate(models):
        if model not in spans:
            spans[model] = _Period({model}, place, place)
        spans[model].last = place
    return spans


def _periods(models: Sequence[str], pools: Sequence[set[str]]) -> list[_Period]:
    spans = _spans(models)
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
