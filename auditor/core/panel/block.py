"""The `panel` block of the result document: the current panel, with earlier ones beside it."""

from collections.abc import Container
from dataclasses import replace

from auditor import limits
from auditor.core.advice.block import no_advice
from auditor.core.clock import to_rfc3339
from auditor.core.columns.rows import Rows
from auditor.core.criteria import by_question, count_items, decided_by_criteria, one_panel, why_no_panel
from auditor.core.decision.criteria import criteria_decision
from auditor.core.estimates import unknown
from auditor.core.events import JUDGE, Verdict
from auditor.core.history import History
from auditor.core.lineup.calls import latest_calls
from auditor.core.lineup.seats import Lineup
from auditor.core.lineup.tolerance import tolerance
from auditor.core.panel.figures import apart_block, headline, table_block
from auditor.core.panel.periods import Period, split_periods
from auditor.core.panel.pivot import pivot
from auditor.core.panel.table import Table
from auditor.core.panel.trend import changes, trend
from auditor.core.results.panel import Dates, PanelOverTime, Structure

# Each one costs a bootstrap.
MAX_EARLIER_PERIODS = 20


def panel_block(
    whole: History, size: int | None = None, questions: History | None = None
) -> PanelOverTime | None:
    """`size` is the odd size of the panel to recommend, by default 3. `questions` is `by_question(whole)`."""
    if not whole.of(Verdict):
        return None
    history = questions or by_question(whole)
    verdicts, notes = _within_limit(history.of(Verdict))
    *earlier, current = split_periods(history, verdicts)
    periods = [*earlier[-MAX_EARLIER_PERIODS:], current]
    tables = [pivot(history, period.verdicts) for period in periods]
    counts = count_items(history, current.verdicts) if whole.criteria else None
    if counts and counts[0] != len(tables[-1].answers):
        tables[-1] = replace(tables[-1], rows_are="checks")
    together = one_panel(whole)
    tables[-1] = tables[-1] if together else replace(tables[-1], apart=True)
    figures = table_block(tables[-1], size) if together else apart_block(tables[-1], why_no_panel(whole))
    # The table's rows are questions, and its labels are only the usable ones.
    if counts:
        figures["items"], figures["labelled"] = counts
    if decided_by_criteria(whole):
        figures["decision"] = criteria_decision(whole, tables[-1])
    if whole.unmatched and not whole.truths_by_question:
        reason = "The labels are not in the judges' words, so more of the same would measure nothing."
        figures["labels_needed"] = figures["decision"]["labels_needed"] = {"more": 0, "reason": reason}
    if not together:
        figures["notes"] = notes + figures["notes"]
        return {**figures, "changes": [], "trend": [], **_dates(current), **Structure()}
    structure = _structure(history, current, figures["judges"])
    block: PanelOverTime = {**figures, **_dates(current), "changes": [], "trend": [], **structure}
    block["periods"] = [
        {**headline(table), **_dates(period)} for period, table in zip(periods[:-1], tables[:-1], strict=True)
    ]
    block["changes"] = changes([*block["periods"], block], periods)
    block["trend"] = trend([table.comparable for table in tables])
    if whole.unsure:
        doubt = unknown("the columns were read as a panel on a guess")
        block["recommendation"] = {
            "size": block["recommendation"]["size"],
            "recommended": False,
            "gain": doubt,
        }
        block["against_best_judge"] = {"gain": doubt}
        if "advice" in block:
            block["advice"] = no_advice(tables[-1], doubt["reason"])
        block.pop("keep", None)
    if earlier:
        notes.append("A judge changed model or prompt. These figures are for the time since.")
    if earlier and not current.times:
        notes.append(
            "The verdicts carry no times, so the model or prompt that came last is taken as current."
        )
    if len(earlier) > MAX_EARLIER_PERIODS:
        notes.append(f"Only the latest {MAX_EARLIER_PERIODS} of {len(earlier):,} earlier periods are shown.")
    block["notes"] = notes + block["notes"]
    return block


def current_table(questions: History, *, apart: bool) -> tuple[Rows[Verdict], Table]:
    """The verdicts from which `panel_block` works out today's figures, and their table."""
    verdicts = split_periods(questions, _within_limit(questions.of(Verdict))[0])[-1].verdicts
    return verdicts, replace(pivot(questions, verdicts), apart=apart)


def _structure(history: History, period: Period, judges: Container[str]) -> Structure:
    seats = Lineup(history.point, history.config, latest_calls(period.verdicts)).of(JUDGE)
    return {"tolerance": tolerance([seat for seat in seats if seat.name in judges])}


def _within_limit(verdicts: Rows[Verdict]) -> tuple[Rows[Verdict], list[str]]:
    calls = verdicts.tally(lambda verdict: verdict.component)
    if len(calls) <= limits.MAX_JUDGES:
        return verdicts, []
    kept = set(sorted(calls, key=lambda name: (-calls[name], name))[: limits.MAX_JUDGES])
    note = (
        f"Of {len(calls):,} judges, only the {len(kept):,} with the most verdicts are compared. "
        "The limit is AUDITOR_MAX_JUDGES."
    )
    return verdicts.where(lambda verdict: verdict.component in kept), [note]


def _dates(period: Period) -> Dates:
    if not period.times:
        return {"since": None, "until": None}
    return {"since": to_rfc3339(min(period.times)), "until": to_rfc3339(max(period.times))}
