"""Which errors the judges make, and which of them they make together."""

import numpy as np

from auditor.core.estimates import proportion, unknown
from auditor.core.panel.table import Table
from auditor.core.results.panel import (
    ByClass,
    ClassTest,
    Correlated,
    Correlation,
    ErrorKinds,
    JointFailures,
    TruthClass,
    WrongAnswers,
    WrongPair,
)
from auditor.core.stats.accuracy import among, share
from auditor.core.stats.cofailure import MIN_ITEMS, cofailure, shortfall
from auditor.core.stats.coincident import coincident
from auditor.core.stats.effective_votes import MIN_ITEMS as MIN_ITEMS_FOR_VOTES
from auditor.core.stats.effective_votes import panel_worth
from auditor.core.stats.outcomes import MISSING, WRONG, Outcomes
from auditor.core.stats.phi import MIN_SHARED, PairCounts, pair_counts
from auditor.core.stats.same_error import MIN_JOINT, MIN_LABELS, mean_rate, same_errors
from auditor.core.vocabulary import FAIL, PASS

# Each class costs a bootstrap and a matrix.
MAX_CLASSES = 6
MAX_PAIRS = 20


def error_kinds(table: Table, column: int) -> ErrorKinds:
    """One judge's false accepts among the bad items and false rejects among the good, if it says pass or fail."""
    codes = {name: table.classes.index(name) for name in (PASS, FAIL) if name in table.classes}
    answers, truth = table.answers[table.labelled, column], table.truth[table.labelled]
    block: ErrorKinds = {}
    for key in ("false_accepts", "false_rejects"):
        right, wrong = (FAIL, PASS) if key == "false_accepts" else (PASS, FAIL)
        if right in codes and (rows := (truth == codes[right]) & (answers != MISSING)).any():
            block[key] = share(answers[rows] == codes.get(wrong, MISSING), among(table.clusters, rows))
    return block


def correlation(table: Table, counts: PairCounts) -> Correlated:
    """The matrix of φ with the judges grouped by family, under its key; nothing when no pair has one."""
    if not np.triu(counts.defined, 1).any():
        return {}
    families = [judge.family for judge in table.judges]
    order = sorted(range(len(families)), key=lambda at: (families[at] is None, families[at] or ""))
    grid = np.ix_(order, order)
    matrix: Correlation = {
        "judges": [table.judges[column].name for column in order],
        "phi": np.where(counts.defined, counts.phi, np.array(None))[grid].tolist(),
        "joint_errors": counts.joint[grid].astype(int).tolist(),
        "shared": counts.shared[grid].astype(int).tolist(),
    }
    return {"correlation": matrix}


def by_class(table: Table) -> ByClass:
    """φ within the largest truth classes. Pooled, it also counts finding the same class hard."""
    truth = table.truth[table.labelled]
    codes, sizes = np.unique(truth, return_counts=True)
    if len(codes) < 2 or len(table.judges) < 2:
        return {}
    entries: list[TruthClass] = []
    for place in np.argsort(-sizes, kind="stable")[:MAX_CLASSES]:
        if sizes[place] >= MIN_SHARED:
            rows = truth == codes[place]
            counts = pair_counts(table.outcomes[rows])
            # Bad work is often rare, and is where shared errors matter most.
            is_bad = table.classes[codes[place]] == FAIL
            fewest = MIN_SHARED if is_bad else MIN_ITEMS_FOR_VOTES
            worth = panel_worth(table.outcomes[rows], counts, among(table.clusters, rows), fewest)
            is_tested = is_bad and worth.effective_votes["value"] is not None
            entries.append(
                {
                    "truth": table.classes[codes[place]],
                    "labelled": int(sizes[place]),
                    "mean_phi": worth.mean_phi,
                    "effective_votes": worth.effective_votes,
                    **correlation(table, counts),
                    **(_tested(table.outcomes[rows][:, counts.measurable]) if is_tested else ClassTest()),
                }
            )
    measured = any("correlation" in entry for entry in entries)
    return {"truth_classes": len(codes), "by_class": entries} if measured else {}


def _tested(outcomes: Outcomes) -> ClassTest:
    wrong = outcomes[(outcomes != MISSING).all(axis=1)] == WRONG
    return {"measured_judges": wrong.shape[1], "cofailure": cofailure(wrong, np.zeros(len(wrong), np.int8))}


def joint_failures(table: Table) -> JointFailures:
    outcomes, measurable = table.outcomes, table.counts.measurable
    complete = (outcomes != MISSING).all(axis=1)
    # A judge that hardly ever voted must not keep the others from being tested.
    if complete.sum() < MIN_ITEMS and measurable.sum() >= 2:
        outcomes = outcomes[:, measurable]
        complete = (outcomes != MISSING).all(axis=1)
    wrong = outcomes[complete] == WRONG
    reason = shortfall(wrong)
    return {
        "cofailure": cofailure(wrong, table.truth[table.labelled][complete]),
        "coincident": {"observed": None, "expected": None, "z": None, "p": None, "reason": reason}
        if reason
        else coincident(wrong),
    }


def same_wrong_answers(table: Table) -> WrongAnswers:
    pairs = np.triu(table.counts.joint >= MIN_JOINT, 1)
    if len(table.classes) < MIN_LABELS:
        reason = f"needs {MIN_LABELS} labels, since two leave only one wrong answer; has {len(table.classes)}"
        return {"agreement_when_both_wrong": unknown(reason)}
    if not pairs.any():
        most = int(np.triu(table.counts.joint, 1).max(initial=0))
        reason = f"needs {MIN_JOINT} items that two judges both missed; has {most}"
        return {"agreement_when_both_wrong": unknown(reason)}
    answers, truth = table.answers[table.labelled], table.truth[table.labelled]
    counts = same_errors(answers, truth)
    entries: list[WrongPair] = []
    for one, other in np.argwhere(pairs):
        joint, same, by_habit = (float(matrix[one, other]) for matrix in counts)
        rate, habit = proportion(int(same), int(joint)), by_habit / joint
        names = [table.judges[one].name, table.judges[other].name]
        entries.append({"judges": names, "rate": rate, "habit": habit, "marked": rate["low"] > habit})
    return {
        "agreement_when_both_wrong": mean_rate(answers, truth, counts, pairs, table.clusters),
        "same_wrong_answer": {
            "uniform": 1 / (len(table.classes) - 1),
            "habit": sum(entry["habit"] for entry in entries) / len(entries),
            "measured_pairs": len(entries),
            "marked_pairs": sum(entry["marked"] for entry in entries),
            "pairs": sorted(entries, key=lambda entry: entry["habit"] - entry["rate"]["low"])[:MAX_PAIRS],
        },
    }
