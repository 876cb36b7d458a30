"""Works out the `panel` block from one table, whether it came from events or from arrays."""

from dataclasses import replace

import numpy as np

from auditor.core.advice.block import advice_block
from auditor.core.advice.errors_removed import errors_removed
from auditor.core.advice.voting import is_a_vote
from auditor.core.decision.block import decision_block, weighted_rates
from auditor.core.decision.combining import FAILED
from auditor.core.estimates import Estimate, restate, unknown
from auditor.core.panel.errors import by_class, correlation, error_kinds, joint_failures, same_wrong_answers
from auditor.core.panel.labels_needed import labels_needed
from auditor.core.panel.notes import assumes_random_sample, table_notes
from auditor.core.panel.table import Judge, Table, blank_codes
from auditor.core.panel.unlabelled import agreement_figures
from auditor.core.panel.vote import (
    against_best_judge,
    ballots_of,
    majority_accuracy,
    recommendation,
    vote_figures,
)
from auditor.core.results.advice import Advised
from auditor.core.results.decision import Decided, LabelsNeeded
from auditor.core.results.grades import GradesAndPairs
from auditor.core.results.panel import Catches, Headline, JudgeFigures, JudgeModels, JudgeRates, PanelReport
from auditor.core.stats.accuracy import accuracy
from auditor.core.stats.effective_votes import panel_worth
from auditor.core.stats.outcomes import MISSING, WRONG

MAX_EVIDENCE = 20


def table_block(table: Table, size: int | None = None) -> PanelReport:
    """`size` is that of the panel to recommend."""
    decision = decision_block(table)
    if reason := table.sample.withheld:
        # Agreement needs no labels, but it does need items that every judge saw.
        block = _without_answers(table, reason, size)
        if not table.sample.lacks_common_sample:
            block = {**block, **agreement_figures(table)}
        block["labelled"], block["shared_miss_traces"] = len(table.labelled), _shared_miss_traces(table)
        block["complete"] = int((table.outcomes != MISSING).all(axis=1).sum())
        block["labels_needed"] = {"more": 0, "reason": f"{reason.capitalize()}."}
    else:
        block = _figures(table, size)
    is_alone = len(table.judges) < 2
    if table.passes_and_fails and (reason or is_alone):
        block["labels_needed"] = decision["labels_needed"]
    block = {**block, "decision": decision, **advice_block(table, decision, size), **errors_removed(table)}
    if not reason and not is_a_vote(block):
        untold = unknown("the judges are not known to vote")
        block["recommendation"] = {
            "size": block["recommendation"]["size"],
            "recommended": False,
            "gain": untold,
        }
        block["against_best_judge"] = {"gain": untold}
    return block


def _figures(table: Table, size: int | None) -> PanelReport:
    worth, ballots, judges = headline(table), ballots_of(table), _judges(table)
    block: PanelReport = {
        **worth,
        "judges": judges,
        "complete": int((table.outcomes != MISSING).all(axis=1).sum()),
        "notes": list(table_notes(table, worth["mean_phi"]["value"])),
        "recommendation": recommendation(ballots, size),
        "against_best_judge": against_best_judge(ballots),
        "labels_needed": labels_needed(table, judges.values(), worth["effective_votes"]),
        "shared_miss_traces": _shared_miss_traces(table),
        "periods": [],
        **correlation(table, table.counts),
        **by_class(table),
        **joint_failures(table),
        **same_wrong_answers(table),
        **vote_figures(ballots),
        **agreement_figures(table),
        **Decided(),
        **Advised(),
    }
    for key in ("agreement_when_both_wrong", "independent_accuracy", "condorcet_gap"):
        block[key] = _qualified(table, block[key])
    return block


def apart_block(table: Table, reason: str) -> PanelReport:
    """For judges that are no panel: each is measured alone, and every figure of the whole says why it is absent."""
    needed: LabelsNeeded = {"more": 0, "reason": "Each criterion is measured by labels that name it."}
    return _without_answers(table, reason) | {"labels_needed": needed}


def _without_answers(table: Table, reason: str, size: int | None = None) -> PanelReport:
    block = _figures(_silent(table), size)
    restate(block, reason)
    return block | {"judges": _judges(table), "notes": list(table_notes(table, None))}


def _silent(table: Table) -> Table:
    """The same items with no answers and no labels, so that every figure is unknown."""
    answers, truth = (blank_codes(codes.shape, len(table.classes)) for codes in (table.answers, table.truth))
    return replace(table, answers=answers, truth=truth)


def _judges(table: Table) -> dict[str, JudgeFigures]:
    catches = _catches(table)
    return {
        judge.name: {
            **_models(judge),
            "verdicts": int((table.answers[:, column] != MISSING).sum()),
            "missing": judge.missing,
            "measurable": bool(table.counts.measurable[column]),
            **_rates(table, column),
            **catches[column],
            **GradesAndPairs(),
        }
        for column, judge in enumerate(table.judges)
    }


def _catches(table: Table) -> list[Catches]:
    votes = table.votes[table.good == FAILED]
    votes = votes[(votes != MISSING).sum(axis=1) > 1]
    if table.apart or not len(votes):
        return [{} for _ in table.judges]
    failed = votes == FAILED
    return [{"caught_alone": count} for count in failed[failed.sum(axis=1) == 1].sum(axis=0).tolist()]


def _rates(table: Table, column: int) -> JudgeRates:
    if table.sample.tilt:
        return weighted_rates(table, column)
    right = accuracy(table.outcomes[:, column], table.clusters)
    return {"accuracy": _qualified(table, right), **error_kinds(table, column)}


def headline(table: Table) -> Headline:
    """Who sat on the panel and what it was worth: the part that is kept for earlier periods too."""
    if reason := table.sample.withheld:
        bare = headline(_silent(table))
        restate(bare, reason)
        return bare | {"labelled": len(table.labelled)}
    worth = panel_worth(table.outcomes, table.counts, table.clusters)
    return {
        "items": len(table.answers),
        "labelled": len(table.labelled),
        "judges": {judge.name: _models(judge) for judge in table.judges},
        "measured_judges": int(table.counts.measurable.sum()),
        "mean_phi": _qualified(table, worth.mean_phi),
        "effective_votes": _qualified(table, worth.effective_votes),
        "eigenvalue_votes": worth.eigenvalue_votes,
        "majority_accuracy": _qualified(table, majority_accuracy(ballots_of(table))),
    }


def _qualified(table: Table, figure: Estimate) -> Estimate:
    if figure["value"] is not None and assumes_random_sample(table):
        return figure | {"note": "assumes that the labels are a random sample"}
    return figure


def _models(judge: Judge) -> JudgeModels:
    names = [model.model or model.name for model in judge.models]
    return {"model": names[0] if names else None, "family": judge.family, "models": names}


def _shared_miss_traces(table: Table) -> list[str]:
    """Traces with an item that most of its judges got wrong, the worst first."""
    if table.trace_codes is None:
        return []
    wrong = (table.outcomes == WRONG).sum(axis=1)
    missed = np.flatnonzero((wrong >= 2) & (2 * wrong > (table.outcomes != MISSING).sum(axis=1)))
    traces = table.trace_codes[table.labelled[missed[np.argsort(-wrong[missed], kind="stable")]]]
    return [table.traces[code] for code in list(dict.fromkeys(traces.tolist()))[:MAX_EVIDENCE]]
