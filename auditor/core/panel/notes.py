"""What a reader must know to take a panel's figures rightly."""

from collections.abc import Iterator, Sequence

from auditor.core.panel.table import Table
from auditor.core.stats.phi import MIN_EACH
from auditor.core.stats.resampling import MIN_CLUSTERS

MIN_PERCENT_LABELLED = 90
_NAMES_SHOWN = 5


def assumes_random_sample(table: Table) -> bool:
    return not table.sample.tilt and 0 < 100 * table.unmarked_labels < MIN_PERCENT_LABELLED * len(
        table.answers
    )


def table_notes(table: Table, mean_phi: float | None) -> Iterator[str]:
    if assumes_random_sample(table):
        yield (
            f"Labels that do not say how they were sampled cover {table.unmarked_labels:,} of "
            f"{len(table.answers):,} {table.rows_are}, so the estimates assume a random sample."
        )
    if table.picked_labels:
        yield f"Labels marked as picked stay out of the estimates: {table.picked_labels:,} here."
    if scoring := [judge.name for judge in table.judges if judge.only_scored]:
        yield f"Scores from {_listed(scoring)} are not counted as votes, because no threshold reads them."
    if pooled := [judge.name for judge in table.judges if len(judge.models) > 1]:
        yield f"A judge whose models alternate, as in a pool or fallback, counts as one: {_listed(pooled)}."
    if mean_phi is None:
        return
    if left_out := [
        j.name for j, kept in zip(table.judges, table.counts.measurable, strict=True) if not kept
    ]:
        yield (
            f"Not measurable, with under {MIN_EACH} errors or under {MIN_EACH} right answers, "
            f"and left out of the effective votes: {_listed(left_out)}."
        )
    if mean_phi <= 0:
        yield "No shared errors detected."
    if table.clusters is not None:
        traces = int(table.clusters.max()) + 1
        if traces < MIN_CLUSTERS:
            yield (
                f"The labelled items come from fewer than {MIN_CLUSTERS} traces ({traces}). If the items "
                "of a trace resemble each other, the intervals are too narrow."
            )
        else:
            yield f"Traces hold several items, so the intervals resample the {traces:,} traces whole."


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(name or "an unnamed judge" for name in names[:_NAMES_SHOWN])
    return shown if len(names) <= _NAMES_SHOWN else f"{shown} and {len(names) - _NAMES_SHOWN} more"
