"""Works out the `panel` block from one table, whether it came from events or from arrays."""

import numpy as np

from auditor.core.estimates import Block, Estimate
from auditor.core.panel.notes import assumes_random_sample, table_notes
from auditor.core.panel.table import Judge, Table
from auditor.core.stats.accuracy import accuracy
from auditor.core.stats.cofailure import MIN_ITEMS, cofailure
from auditor.core.stats.effective_votes import panel_worth
from auditor.core.stats.outcomes import MISSING, WRONG

MAX_EVIDENCE = 20


def table_block(table: Table) -> Block:
    block = headline(table)
    for column, judge in enumerate(table.judges):
        block["judges"][judge.name] |= {
            "verdicts": int((table.answers[:, column] != MISSING).sum()),
            "missing": judge.missing,
            "measurable": bool(table.counts.measurable[column]),
            "accuracy": _qualified(table, accuracy(table.outcomes[:, column], table.clusters)),
        }
    block |= {
        "complete": int((table.outcomes != MISSING).all(axis=1).sum()),
        "notes": list(table_notes(table, block["mean_phi"]["value"])),
        "cofailure": _cofailure(table),
        "shared_miss_traces": _shared_miss_traces(table),
        "periods": [],
    }
    if np.triu(table.counts.defined, 1).any():
        block["correlation"] = _correlation(table)
    return block


def headline(table: Table) -> Block:
    """Who sat on the panel and what it was worth: the part that is kept for earlier periods too."""
    worth = panel_worth(table.outcomes, table.counts, table.clusters)
    return {
        "items": len(table.answers),
        "labelled": len(table.labelled),
        "judges": {judge.name: _models(judge) for judge in table.judges},
        "measured_judges": int(table.counts.measurable.sum()),
        "mean_phi": _qualified(table, worth.mean_phi),
        "effective_votes": _qualified(table, worth.effective_votes),
        "eigenvalue_votes": worth.eigenvalue_votes,
    }


def _qualified(table: Table, figure: Estimate) -> Estimate:
    if figure["value"] is not None and assumes_random_sample(table):
        return figure | {"note": "assumes that the labels are a random sample"}
    return figure


def _models(judge: Judge) -> Block:
    names = [model.model or model.name for model in judge.models]
    return {"model": names[0] if names else None, "family": _family(judge), "models": names}


def _family(judge: Judge) -> str | None:
    return judge.models[0].family if judge.models else None


def _correlation(table: Table) -> Block:
    families = [_family(judge) for judge in table.judges]
    order = sorted(range(len(families)), key=lambda at: (families[at] is None, families[at] or ""))
    grid, counts = np.ix_(order, order), table.counts
    return {
        "judges": [table.judges[column].name for column in order],
        "phi": np.where(counts.defined, counts.phi, np.array(None))[grid].tolist(),
        "joint_errors": counts.joint[grid].astype(int).tolist(),
        "shared": counts.shared[grid].astype(int).tolist(),
    }


def _cofailure(table: Table) -> Block:
    outcomes, measurable = table.outcomes, table.counts.measurable
    complete = (outcomes != MISSING).all(axis=1)
    # A judge that hardly ever voted must not keep the others from being tested.
    if complete.sum() < MIN_ITEMS and measurable.sum() >= 2:
        outcomes = outcomes[:, measurable]
        complete = (outcomes != MISSING).all(axis=1)
    return cofailure(outcomes[complete] == WRONG, table.truth[table.labelled][complete])


def _shared_miss_traces(table: Table) -> list[str]:
    """Traces with an item that most of its judges got wrong, the worst first."""
    if table.trace_codes is None:
        return []
    wrong = (table.outcomes == WRONG).sum(axis=1)
    missed = np.flatnonzero((wrong >= 2) & (2 * wrong > (table.outcomes != MISSING).sum(axis=1)))
    traces = table.trace_codes[table.labelled[missed[np.argsort(-wrong[missed], kind="stable")]]]
    return [table.traces[code] for code in list(dict.fromkeys(traces.tolist()))[:MAX_EVIDENCE]]
