"""Finds the items that a figure counts, in the very table from which the figure was worked out."""

import numpy as np

from auditor.core.analysis import Analysis
from auditor.core.behind import PAGE, Behind, Item, Items
from auditor.core.columns.rows import Rows
from auditor.core.config import ALL
from auditor.core.criteria import decided_by_criteria, item_and_criterion, one_panel
from auditor.core.decision.combining import FAILED, PASSED, decide
from auditor.core.decision.criteria import decision_table
from auditor.core.events import Verdict
from auditor.core.panel.block import current_table
from auditor.core.panel.pivot import row_items
from auditor.core.panel.table import Table
from auditor.core.stats.outcomes import MISSING, Codes, Mask
from auditor.core.words import FAIL, PASS

# The rows that a figure counts, and those of which they are a share.
_Share = tuple[Mask, Mask]
_DECISIONS = ("false-accepts", "false-rejects")


def items_behind(analysis: Analysis, behind: Behind) -> Items:
    whole = analysis.history
    nothing: Items = {"count": 0, "among": 0, "is_weighted": False, "rows": []}
    if not whole.of(Verdict):
        return nothing
    of_decision = behind.kind in _DECISIONS and not behind.by
    if of_decision and decided_by_criteria(whole):
        verdicts, table, _ = decision_table(whole)
    else:
        verdicts, table = current_table(analysis.questions, apart=not one_panel(whole))
    names = [judge.name for judge in table.judges]
    if not set(behind.by) <= set(names):
        return nothing
    columns = [names.index(name) for name in behind.by]
    counted, among = _of_decision(table, behind) if of_decision else _of_judges(table, behind, columns)
    if behind.truth is not None:
        among = among & _is(table, table.truth, behind.truth)
    rows = np.flatnonzero(counted & among)
    assert table.times is not None
    page = rows[np.argsort(-table.times[rows], kind="stable")][(behind.page - 1) * PAGE :][:PAGE]
    is_rate = len(columns) == 1 and behind.kind != "answered"
    return {
        "count": len(rows),
        "among": int(among.sum()),
        "is_weighted": of_decision or (is_rate and bool(table.sample.tilt)),
        "rows": _described(table, row_items(verdicts)[page], page),
    }


def _is(table: Table, codes: Codes, name: str) -> Mask:
    marks: Mask = np.array([*(one == name for one in table.classes), False])[codes]
    return marks


def _mistaken(table: Table, kind: str, decisions: Codes) -> _Share:
    said, truth = (PASSED, FAILED) if kind == "false-accepts" else (FAILED, PASSED)
    return decisions == said, table.sample.scope & (decisions != MISSING) & (table.good == truth)


def _of_decision(table: Table, behind: Behind) -> _Share:
    return _mistaken(
        table, behind.kind, decide(table.votes, ALL) if behind.if_all else table.sample.decisions
    )


def _of_judges(table: Table, behind: Behind, columns: list[int]) -> _Share:
    answers = table.answers[:, columns] if columns else table.answers
    answered, labelled = answers != MISSING, table.truth != MISSING
    right = answered & (answers == table.truth[:, None])
    match behind.kind:
        case "answered":
            return answered[:, 0], np.ones(len(answers), bool)
        case "disagreed":
            differs = answered & (answers != answers.max(axis=1, keepdims=True))
            return differs.any(axis=1), answered.sum(axis=1) > 1
        case "all-wrong":
            return ~right.any(axis=1), labelled & answered.any(axis=1)
        case "same-wrong":
            return answers[:, 0] == answers[:, 1], labelled & answered.all(axis=1) & ~right.any(axis=1)
        case "wrong":
            scope = table.sample.scope if table.sample.tilt else True
            return ~right.any(axis=1), labelled & answered.all(axis=1) & scope
    if table.sample.tilt:
        return _mistaken(table, behind.kind, table.votes[:, columns[0]])
    said, truth = (PASS, FAIL) if behind.kind == "false-accepts" else (FAIL, PASS)
    return _is(table, answers[:, 0], said), _is(table, table.truth, truth) & answered[:, 0]


def _described(table: Table, verdicts: Rows[Verdict], rows: Codes) -> list[Item]:
    words = [*table.classes, None]
    items: list[Item] = []
    for verdict, row in zip(verdicts, rows.tolist(), strict=True):
        item, criterion = item_and_criterion(verdict)
        answers = zip(table.judges, table.answers[row].tolist(), strict=True)
        items.append(
            {
                "trace": verdict.trace,
                "event": verdict.id,
                "item": item,
                "attempt": verdict.attempt or 0,
                "criterion": criterion,
                "truth": words[table.truth[row]],
                "answers": {judge.name: table.classes[code] for judge, code in answers if code != MISSING},
            }
        )
    return items
