from collections.abc import Iterator

from auditor.core.prose import counted, percent
from auditor.core.results.watchdog import Aftermath, Rate, Supervision
from auditor.core.trace_summaries import FELL_BACK, LOOPING
from auditor.core.watchdog.evidence import killed_later
from auditor.reports.layout import Cell, Figure, Figures, Part, Row, Section, Table, Text, traces_with
from auditor.reports.sections.cells import estimate_figure

_RATES: dict[Rate, tuple[str, str]] = {
    "false_renew": (
        "False renewals",
        "The share of runs labelled stuck that the watchdog renewed at its first look.",
    ),
    "false_kill": (
        "False kills",
        "The share of runs labelled healthy that it cancelled or intervened in, at any look.",
    ),
}


def _rate_figures(block: Supervision) -> list[Figure]:
    return [estimate_figure(label, block[rate], help=help) for rate, (label, help) in _RATES.items()]


def _looping_figure(block: Supervision) -> Figure:
    detail, help = f"of {counted(block['traces'], 'run')}", "Runs that repeat calls with no new result."
    return Figure("Looping runs", f"{block['looping_traces']:,}", detail, help, traces_with(view=LOOPING))


def headline(block: Supervision) -> list[Figure]:
    figures = _rate_figures(block) if block["verdicts"] else []
    return figures + ([_looping_figure(block)] if block["comparable_calls"] else [])


def _rates(block: Supervision) -> Section:
    renewed, killed = (block["mistakes"][rate] for rate in _RATES)
    lead = "No run in the sample is labelled stuck or healthy, so we cannot tell how often it is wrong."
    if block["labelled"]:
        lead = (
            f"It renewed {renewed['count']:,} of {counted(renewed['of'], 'stuck run')}, and stopped "
            f"{killed['count']:,} of {counted(killed['of'], 'healthy run')}."
        )
    parts: list[Part] = [Figures(_rate_figures(block))]
    parts += [
        Text(killed_later(rate, runs), "note") for rate, runs in block.get("killed_later", {}).items() if runs
    ]
    if block["labels_needed"]["more"]:
        parts.append(Text(block["labels_needed"]["reason"], "gap"))
    if block["assumes_random"]:
        parts.append(Text("These rates assume that the labelled runs are a random sample.", "note"))
    return Section(
        "How often the watchdog is wrong",
        lead,
        parts,
        "Each labelled run counts once, with 95% Wilson limits: a stuck run by its first real judgement, and a "
        "healthy run by whether any judgement killed it. A kill is a cancel or an intervention. "
        "Fail-safe defaults and labels picked by hand stay out. A killed run shows no "
        "outcome, so it needs a person's label, or a watchdog in shadow mode.",
    )


def _loops_lead(block: Supervision) -> str:
    if not block["comparable_calls"]:
        return "We cannot tell whether runs loop: no tool call carries its arguments or its result."
    lead = f"{block['looping_traces']:,} of {counted(block['traces'], 'run')} looped with no new result."
    if block["renewed_loops"]:
        lead += f" A watchdog went on to renew {block['renewed_loops']:,} of those."
    if block["repeating_traces"]:
        lead += f" {counted(block['repeating_traces'], 'run')} made a repeated call with no result recorded."
    return lead


def _loops(block: Supervision) -> Section:
    rows: list[Row] = [
        [
            Cell(loop["trace"], trace=loop["trace"]),
            Cell(loop["tool"] or "unnamed", "" if loop["proven"] else "repeated call, result unknown"),
            f"{loop['step']:,}",
            f"{loop['renewals']:,}",
        ]
        for loop in block["loops"]
    ]
    parts: list[Part] = [Table(["Run", "Tool", "Flagged at call", "Renewals since"], rows, 2)] if rows else []
    if (flagged := block["looping_traces"] + block["repeating_traces"]) > len(rows):
        parts.append(
            Text(f"Showing {len(rows)} of {flagged:,}: renewed runs first, then the newest.", "note")
        )
        # The figure leads to the whole list.
        parts.insert(0, Figures([_looping_figure(block)]))
    return Section(
        "Tool loops",
        _loops_lead(block),
        parts,
        "A call is flagged when the same tool, arguments and result occur three times in 20 calls, with nothing "
        "new since the last time. Paging brings new results and is spared, as are declared polling tools. "
        "Declared volatile fields are removed first.",
    )


def _action_row(row: Aftermath) -> Row:
    action = row["action"] or "no action"
    query = traces_with(view=FELL_BACK) if row["fail_safe"] else ""
    return [
        Cell(action, "fail-safe default" if row["fail_safe"] else "", query),
        f"{row['verdicts']:,}",
        *(
            Cell(f"{row[name]:,}", percent(row[name] / row["verdicts"]) if row[name] else "")
            for name in ("went_on", "failed", "ended", "nothing", "succeeded")
        ),
    ]


def _actions(block: Supervision) -> Section:
    lead = (
        f"Of {counted(block['verdicts'], 'verdict')}, {block['verdicts'] - block['fail_safes']:,} came from the "
        f"watchdog's judgement and {block['fail_safes']:,} from its fail-safe default."
    )
    escalations = [row for row in block["actions"] if row["action"] == "escalate"]
    if failed := sum(row["failed"] for row in escalations):
        total = sum(row["verdicts"] for row in escalations)
        lead += f" After {failed:,} of {counted(total, 'escalation')} the run simply failed."
    columns = [
        "Action",
        "Verdicts",
        "Run went on",
        "Failed next",
        "Ended otherwise",
        "Nothing yet",
        "Succeeded in the end",
    ]
    return Section(
        "What followed each action",
        lead,
        [Table(columns, [_action_row(row) for row in block["actions"]], 1)],
        "Each verdict is sorted by the next event of its run. A run failed when it ended in failure, exhausted "
        "or abandoned. A verdict that carries an error is a fail-safe default.",
    )


def sections(block: Supervision) -> Iterator[Section]:
    if block["verdicts"]:
        yield _rates(block)
        yield _actions(block)
    yield _loops(block)
