"""What can be said of a panel without labels. The majority is never taken for the truth."""

import numpy as np

from auditor.core.estimates import unknown
from auditor.core.panel.table import Table
from auditor.core.results.panel import AgreeingPair, AgreementFigures, SecondOpinion
from auditor.core.stats.accuracy import among, share
from auditor.core.stats.agreement import MIN_ITEMS, agreement, cohen_kappa, pair_agreement
from auditor.core.stats.outcomes import MISSING
from auditor.core.vocabulary import FAIL, PASS

MAX_PAIRS = 10
MIN_PASSES = 30


def agreement_figures(table: Table) -> AgreementFigures:
    found = agreement(table.answers, table.shared_traces)
    block: AgreementFigures = {"agreement": found.raw, "alpha": found.alpha, "fleiss_kappa": found.fleiss}
    if pairs := _closest_pairs(table):
        block["closest_pairs"] = pairs
    if opinions := _second_opinions(table):
        block["second_opinions"] = opinions
    return block


def _closest_pairs(table: Table) -> list[AgreeingPair]:
    shared, alike = pair_agreement(table.answers)
    pairs = sorted(map(tuple, np.argwhere(shared >= MIN_ITEMS)), key=lambda pair: -alike[pair] / shared[pair])
    entries: list[AgreeingPair] = []
    for pair in pairs[:MAX_PAIRS]:
        one, other = (table.answers[:, column] for column in pair)
        both = (one != MISSING) & (other != MISSING)
        one, other = one[both], other[both]
        entries.append(
            {
                "judges": [table.judges[column].name for column in pair],
                "agreement": share(one == other, among(table.shared_traces, both)),
                "kappa": cohen_kappa(one, other),
            }
        )
    return entries


def _second_opinions(table: Table) -> list[SecondOpinion]:
    """A judge is taken to decide alone when it has one peer, or peers that see at most half as much."""
    if PASS not in table.classes:
        return []
    answered = (table.answers != MISSING).sum(axis=0)
    voters = np.flatnonzero(answered).tolist()
    return [
        _second_opinion(table, judge, shadow)
        for judge in voters
        if answered[judge] == answered.max()
        and (len(voters) == 2 or np.count_nonzero(2 * answered > answered[judge]) == 1)
        for shadow in voters
        if shadow != judge
    ][:MAX_PAIRS]


def _second_opinion(table: Table, judge: int, shadow: int) -> SecondOpinion:
    classes = list(table.classes)
    rows = (table.answers[:, judge] == classes.index(PASS)) & (table.answers[:, shadow] != MISSING)
    rejected = table.answers[rows, shadow] == (classes.index(FAIL) if FAIL in classes else MISSING)
    first, second = table.judges[judge], table.judges[shadow]
    return {
        "judge": first.name,
        "shadow": second.name,
        "same_family": first.family == second.family if first.family and second.family else None,
        "overturned": share(rejected, among(table.trace_codes, rows))
        if len(rejected) >= MIN_PASSES
        else unknown(f"needs {MIN_PASSES} passes that both judged; has {len(rejected)}"),
    }
