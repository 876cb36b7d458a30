"""The `panel` block of the result document: the current panel, with earlier ones beside it."""

from dataclasses import replace

from auditor import limits
from auditor.core.clock import to_rfc3339
from auditor.core.columns.rows import Rows
from auditor.core.criteria import by_question, count_items, one_panel, why_no_panel
from auditor.core.estimates import Block, unknown
from auditor.core.events import JUDGE, Verdict
from auditor.core.history import History
from auditor.core.lineup.calls import latest_calls
from auditor.core.lineup.seats import Lineup
from auditor.core.lineup.tolerance import tolerance
from auditor.core.panel.figures import apart_block, headline, table_block
from auditor.core.panel.periods import Period, split_periods
from auditor.core.panel.pivot import pivot
from auditor.core.panel.trend import changes, trend

# Each one costs a bootstrap.
MAX_EARLIER_PERIODS = 20


def panel_block(whole: History, size: int | None = None, questions: History | None = None) -> Block | None:
    """`size` is the odd size of the panel to recommend, by default 3. `questions` is `by_question(whole)`."""
    if not whole.of(Verdict):
        return None
    history = questions or by_question(whole)
    verdicts, notes = _within_limit(history.of(Verdict))
    *earlier, current = split_periods(history, verdicts)
    periods = [*earlier[-MAX_EARLIER_PERIODS:], current]
    tables = [pivot(history, period.verdicts) for period in periods]
    counts = _counts(whole, history, current)
    if counts.get("items", len(tables[-1].answers)) != len(tables[-1].answers):
        tables[-1] = replace(tables[-1], rows_are="checks")
    if not one_panel(whole):
        block = apart_block(tables[-1], why_no_panel(whole)) | _dates(current)
        return block | counts | {"notes": notes + block["notes"]}
    block = table_block(tables[-1], size) | _dates(current) | counts
    block["periods"] = [
        headline(table) | _dates(period) for period, table in zip(periods[:-1], tables[:-1], strict=True)
    ]
    block["changes"] = changes([*block["periods"], block])
    block["trend"] = trend(tables)
    seats = Lineup(history.point, history.config, latest_calls(current.verdicts)).of(JUDGE)
    block["tolerance"] = tolerance([seat for seat in seats if seat.name in block["judges"]])
    if whole.unsure:
        doubt = unknown("the columns were read as a panel on a guess")
        block["recommendation"] = {
            "size": block["recommendation"]["size"],
            "recommended": False,
            "gain": doubt,
        }
        block["against_best_judge"] = {"gain": doubt}
    if earlier:
        notes.append("A judge changed model. These figures are for the current panel alone.")
    if earlier and not current.times:
        notes.append("The verdicts carry no times, so the model that came last is taken as current.")
    if len(earlier) > MAX_EARLIER_PERIODS:
        notes.append(f"Only the latest {MAX_EARLIER_PERIODS} of {len(earlier):,} earlier periods are shown.")
    block["notes"] = notes + block["notes"]
    return block


def _counts(whole: History, questions: History, period: Period) -> Block:
    """What differs from the table's own account, whose rows are questions and whose labels are the usable ones."""
    block: Block = {}
    if whole.criteria:
        block["items"], block["labelled"] = count_items(questions, period.verdicts)
    if whole.unmatched and not whole.truths_by_question:
        reason = "The labels are not in the judges' words, so more of the same would measure nothing."
        block["labels_needed"] = {"more": 0, "reason": reason}
    return block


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


def _dates(period: Period) -> Block:
    if not period.times:
        return {"since": None, "until": None}
    return {"since": to_rfc3339(min(period.times)), "until": to_rfc3339(max(period.times))}
