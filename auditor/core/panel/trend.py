"""Effective votes over time. No stretch reaches across a change of model or prompt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from auditor.core.clock import HOUR, to_rfc3339
from auditor.core.panel.periods import Period
from auditor.core.panel.table import Table
from auditor.core.results.panel import ChangedJudge, EarlierPanel, PanelChange, PanelOverTime, Stretch
from auditor.core.stats.accuracy import among
from auditor.core.stats.effective_votes import MIN_ITEMS, panel_worth
from auditor.core.stats.outcomes import Codes
from auditor.core.stats.phi import pair_counts

# Each one costs a bootstrap.
MAX_STRETCHES = 12
# Verdicts that lie closer together are one batch or one import, and their order shows no trend.
MIN_SPAN = HOUR


def trend(tables: Sequence[Table]) -> list[Stretch]:
    """Empty unless at least two stretches can be measured."""
    times = [table.times[table.labelled] for table in tables if table.times is not None]
    every = np.concatenate(times)
    if not len(every) or np.ptp(every) < MIN_SPAN:
        return []
    least = max(MIN_ITEMS, len(every) // MAX_STRETCHES)
    entries: list[Stretch] = []
    for number, (table, own) in enumerate(zip(tables, times, strict=True)):
        for rows in _stretches(own, least):
            counts = pair_counts(table.outcomes[rows])
            votes = panel_worth(table.outcomes[rows], counts, among(table.clusters, rows)).effective_votes
            if votes["value"] is not None:
                first, last = int(own[rows].min()), int(own[rows].max())
                entries.append(
                    {
                        "period": number,
                        "since": to_rfc3339(first),
                        "until": to_rfc3339(last),
                        "measured_judges": int(counts.measurable.sum()),
                        "effective_votes": votes,
                    }
                )
    return entries if len(entries) > 1 else []


def _stretches(times: Codes, least: int) -> Iterator[Codes]:
    """Rows, `least` or more at a time. Items of one moment stay together."""
    order = np.argsort(times, kind="stable")
    ordered, start = times[order], 0
    while start < len(order):
        end = int(np.searchsorted(ordered, ordered[min(start + least, len(order)) - 1], side="right"))
        end = end if len(order) - end >= least else len(order)
        yield order[start:end]
        start = end


def changes(panels: Sequence[EarlierPanel | PanelOverTime], periods: Sequence[Period]) -> list[PanelChange]:
    """One for each panel after the first: when it began, and the judges that changed model or prompt."""
    return [
        {"time": after["since"], "judges": list(_changed(before, after, *map(_prompts, own)))}
        for (before, after), own in zip(pairwise(panels), pairwise(periods), strict=True)
    ]


def _prompts(period: Period) -> dict[str, set[str]]:
    prompts = defaultdict(set)
    for verdict in period.verdicts.forms:
        if verdict.prompt_version is not None:
            prompts[verdict.component].add(str(verdict.prompt_version))
    return prompts


def _changed(
    before: EarlierPanel | PanelOverTime,
    after: EarlierPanel | PanelOverTime,
    old_prompts: dict[str, set[str]],
    prompts: dict[str, set[str]],
) -> Iterator[ChangedJudge]:
    for name, judge in after["judges"].items():
        if old := before["judges"].get(name):
            change: ChangedJudge = {"judge": name, "before": old["models"], "after": judge["models"]}
            if old_prompts[name] and prompts[name] and old_prompts[name] != prompts[name]:
                yield change | {
                    "prompts_before": sorted(old_prompts[name]),
                    "prompts_after": sorted(prompts[name]),
                }
            elif set(old["models"]) != set(judge["models"]):
                yield change
