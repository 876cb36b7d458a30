from collections.abc import Iterator, Sequence

from auditor.core.estimates import Estimate, value_of
from auditor.core.prose import counted, percent, percent_range
from auditor.core.repair.luck import MOST_BAD, may_be_luck, really_bad
from auditor.core.results.repair import (
    ByRepairer,
    Convergence,
    ConvergenceStep,
    Luck,
    ReallyRight,
    RepairLoops,
    StuckLoops,
    Survivors,
)
from auditor.reports.layout import (
    Bar,
    Bars,
    Cell,
    Curve,
    Figure,
    Figures,
    Mark,
    Part,
    Row,
    Section,
    Series,
    Table,
    Text,
    traces_with,
)
from auditor.reports.sections import budget, over_time
from auditor.reports.sections.cells import estimate_cell, estimate_figure, model_cell, sentence

# Each class with its colour and meaning.
CLASSES = {
    "converged": ("good", "the last check passed"),
    "open": ("accent", "still running"),
    "stalled": ("bad", "no fewer defects than before"),
    "oscillating": ("bad", "back at an earlier set of defects"),
    "regressing": ("bad", "more defects than at its best"),
    "exhausted": ("warn", "improving, but out of attempts"),
    "unknown": ("plain", "too few checks listed defects"),
}
SHARING = {
    "shared": "The repairer's model",
    "distinct": "A distinct model, or code",
    "unknown": "Cannot tell",
}


def headline(repair: RepairLoops) -> list[Figure]:
    help = "The share of ended repair loops whose last check still failed."
    figures = [estimate_figure("Loops that never pass", repair["not_converged"], help=help)]
    if bad := _often_bad(repair):
        help = "The share of labelled converged loops whose work is really bad."
        figures.append(estimate_figure("Converged on bad work", bad, help=help))
    return figures


def _often_bad(repair: RepairLoops) -> Estimate | None:
    bad = really_bad(repair.get("really_right"))
    return bad if bad["value"] is not None and bad["low"] > MOST_BAD else None


def curve_series(name: str, curve: list[ConvergenceStep]) -> Series:
    shares = [step["share"] for step in curve]
    low, high = ([share[part] for share in shares] for part in ("low", "high"))
    return Series(name, [step["attempt"] for step in curve], list(map(value_of, shares)), low, high)


def sections(repair: RepairLoops, chosen: str | None = None) -> Iterator[Section]:
    """`chosen` is the budget in a page's address. Results that an earlier release stored lack the newer keys."""
    if repair["stuck"]["open"]:
        yield _running(repair["stuck"])
    yield from _outcomes(repair)
    if not repair["loops"]:
        return
    yield _really_right(repair.get("really_right"))
    if "luck" in repair:
        yield _luck(repair["luck"])
    yield from budget.sections(repair, chosen)
    if "over_time" in repair:
        yield over_time.section(repair["over_time"])
    if repair["by_sharing"]:
        yield _by_repairer(repair["by_repairer"])
        yield _by_sharing(repair["by_sharing"])
    if repair["survivors"]["defects"]:
        yield _survivors(repair["survivors"])


def _unknown_because(repair: RepairLoops) -> Iterator[str]:
    """Results that an earlier release stored have neither key."""
    if repair.get("reworded"):
        yield (
            "The judge words its defects anew each time, so we cannot tell how loops fail. Send stable "
            "defects, such as codes from a fixed list."
        )
    if unread := repair.get("ended_unread"):
        yield f"The last answer of {counted(unread, 'loop')} could not be read. The shares leave those out."


def _outcomes(repair: RepairLoops) -> Iterator[Section]:
    classes, stuck, after = repair["classes"], repair["stuck"]["loops"], repair["payoff"]["after"]
    notes = [Text(note, "gap") for note in _unknown_because(repair)]
    meanings = CLASSES | {"unknown": ("plain", "cannot tell how they ended")} if notes else CLASSES
    doubt = _often_bad(repair)
    bars = [
        Bar(f"{name}: {meaning}", classes[name], f"{classes[name]:,}", tone, traces_with(loop=name))
        for name, (tone, meaning) in meanings.items()
        if classes[name]
    ]
    yield Section(
        "How the loops end",
        f"{classes['converged']:,} of {counted(repair['loops'], 'repair loop')} converged."
        + (f" But labels find {percent(value_of(doubt))} of that work bad." if doubt else "")
        + (f" {stuck:,} got the same set of defects twice." if stuck else ""),
        [Bars(bars), *notes],
        "A loop starts at its first failing check. Its class compares the last set of defects with the earlier "
        "ones. Converged means that the judge is satisfied, not that the work is right.",
        half=True,
    )
    curve = repair["curve"]
    part: Part = Text(sentence(repair.get("curve_reason", "")), "gap")
    lead = "There are too few loops for a curve."
    if curve:
        series = [curve_series("Converged", curve)]
        marks = [Mark(after, "stops paying")] if after else []
        part = Curve(
            "Share converged by attempt",
            "Repairs",
            "Converged",
            series,
            query=traces_with(loop="converged"),
            marks=marks,
        )
        lead = f"{percent(value_of(curve[-1]['share']))} converge within {counted(curve[-1]['attempt'], 'repair')}."
    yield Section(
        "Convergence by attempt",
        lead,
        [part],
        "A Kaplan–Meier estimate with 95% Greenwood limits. Open loops count until their last attempt. One that "
        "ended without passing counts to the end. The curve stops below five loops at risk.",
        half=True,
    )


def _left_out(number: int, noun: str) -> list[Part]:
    return [Text(f"Not listed: {counted(number, f'more {noun}')}.", "note")] if number else []


def _running(stuck: StuckLoops) -> Section:
    rows: list[Row] = [
        [Cell(loop["item"], trace=loop["trace"]), f"{loop['attempt']:,}", f"{loop['repeats']:,}"]
        for loop in stuck["running"]
    ]
    return Section(
        "Stuck and still running",
        f"{counted(stuck['open'], 'open loop')} got the same set of defects twice.",
        [Table(["Item", "Attempt", "Repeats"], rows, 1), *_left_out(stuck["open"] - len(rows), "loop")],
    )


def _really_right(labelled: ReallyRight | None) -> Section:
    title = "Was converged work right?"
    if labelled is None:
        advice = Text("Label a random sample of the work that passed after a repair.", "gap")
        return Section(title, "Cannot tell: no converged loop has a label.", [advice], half=True)
    parts: list[Part] = [Figures([estimate_figure("Really right", labelled["share"])])]
    if labelled["assumes_random"]:
        parts.append(Text("This assumes that the labels are a random sample.", "note"))
    return Section(
        title,
        f"Labels confirm {labelled['right']:,} of {counted(labelled['labelled'], 'labelled loop')}.",
        parts,
        "Only a label on the attempt that passed counts. Labels marked as picked are left out.",
        half=True,
    )


def _luck(luck: Luck) -> Section:
    passes, slips = luck["try_passes"], luck["false_accepts"]
    if passes["value"] is None or slips["value"] is None:
        lead = "Cannot tell without both figures."
    elif not passes["value"]:
        lead = "No try has passed."
    elif may_be_luck(luck):
        lead = "Luck alone could explain these passes."
    elif luck["at_least"]:
        lead = "Tries pass more often than the judge is seen to slip."
    else:
        lead = "Tries pass more often than luck alone would give."
    label = "Bad work passes" + ", at least" * luck["at_least"]
    return Section(
        "Repair or luck?",
        lead,
        [Figures([estimate_figure("A try passes", passes), estimate_figure(label, slips)])],
        "A repairer that mends nothing passes as many of its tries as the judge passes of bad work. Where only "
        "converged work has labels, every failed try is taken to be bad, which gives the least that share can be.",
        half=True,
    )


def _groups(column: str, groups: Sequence[tuple[Cell, Convergence]]) -> Table:
    labelled = any("really_right" in group for _, group in groups)
    rows = []
    for name, group in groups:
        row = [name, Cell(f"{group['converged']:,} of {group['ended']:,}"), estimate_cell(group["share"])]
        right = estimate_cell(group["really_right"]) if "really_right" in group else Cell("—", "no labels")
        rows.append([*row, right] if labelled else row)
    return Table([column, "Converged", "Share", *(["Really right"] if labelled else [])], rows, 1)


def _by_repairer(block: ByRepairer) -> Section:
    groups = [(model_cell(group["model"], group["family"]), group) for group in block["models"]]
    return Section(
        "By the repairer's model",
        "Ended loops, by the model that made the first repair.",
        [_groups("Model", groups), *_left_out(block["left_out"], "model")],
        "Models may have been given different work, so a gap between them does not prove that one is better.",
    )


def _by_sharing(block: dict[str, Convergence]) -> Section:
    known = {name: group["share"] for name, group in block.items() if group["share"]["value"] is not None}
    lead = "A comparison needs enough loops with a shared model, and enough without."
    if (shared := known.get("shared")) and (distinct := known.get("distinct")):
        lead = f"{percent_range(shared)} converge with a shared model, and {percent_range(distinct)} without."
    return Section(
        "When judge and repairer share a model",
        lead,
        [_groups("The judge ran on", [(Cell(SHARING[name]), group) for name, group in block.items()])],
        "A judge may be quicker to accept its own model's repairs, so converging more often is not by itself "
        "good news. Only labels tell.",
    )


def _survivors(block: Survivors) -> Section:
    rows: list[Row] = [
        [
            Cell(one["defect"], trace=one["trace"]),
            f"{one['survived']:,} of {one['faced']:,}",
            f"{one['loops']:,}",
        ]
        for one in block["defects"]
    ]
    return Section(
        "Defects that survive repair",
        f"{counted(len(rows) + block['left_out'], 'defect')} survived at least one repair.",
        [Table(["Defect", "Repairs survived", "Loops"], rows, 1), *_left_out(block["left_out"], "defect")],
        "Defects are matched by fingerprint, so a reworded detail is the same defect. Checks that erred or "
        "listed no defects are skipped.",
    )
