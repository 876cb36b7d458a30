"""Closer looks at the errors that judges share."""

from collections.abc import Iterator

from auditor.core.estimates import value_of
from auditor.core.plain import shorten
from auditor.core.prose import counted, listed, percent
from auditor.core.results.panel import Panel
from auditor.reports.layout import Cell, Figure, Figures, Part, Row, Section, Table, Text, items_with
from auditor.reports.sections.cells import decimals, estimate_cell, estimate_figure
from auditor.reports.sections.panel.worth import heatmap


def by_class(panel: Panel) -> Iterator[Section]:
    if not (classes := panel.get("by_class")):
        return
    rows: list[Row] = [
        [
            one["truth"],
            f"{one['labelled']:,}",
            estimate_cell(one["mean_phi"], decimals(2)),
            estimate_cell(one["effective_votes"], decimals(2)),
        ]
        for one in classes
    ]
    parts: list[Part] = [Table(("Truth", "Labelled", "Mean φ", "Effective votes"), rows, 1)]
    if len(classes) < panel["truth_classes"]:
        parts.append(
            Text(f"These are the largest {len(classes)} of {panel['truth_classes']:,} classes.", "note")
        )
    for one in classes:
        if "correlation" in one:
            title = f"Error correlation where the truth is “{one['truth']}”"
            parts += [Text(title), heatmap(title, one["correlation"], one["truth"])]
    known = [
        f"{decimals(2)(one['mean_phi']['value'])} on “{shorten(one['truth'], 24)}”"
        for one in classes
        if one["mean_phi"]["value"] is not None
    ]
    yield Section(
        "By truth class",
        f"Mean φ is {listed(known, most=4)}."
        if known
        else "Single pairs can be measured, but not yet the panel.",
        parts,
        "Judges that merely find the same class hard look correlated when the classes are pooled. Within a "
        "class, only the errors that they really share remain.",
        folded=True,
    )


def same_wrong_answer(panel: Panel) -> Iterator[Section]:
    if not (same := panel.get("same_wrong_answer")):
        return
    rate = panel["agreement_when_both_wrong"]
    figures = [
        estimate_figure("Same wrong answer", rate),
        Figure("By habit", percent(same["habit"]), "from each judge's favourite errors"),
        Figure("At random", percent(same["uniform"]), "with every wrong answer as likely"),
        Figure("Pairs above habit", f"{same['marked_pairs']:,}", f"of {same['measured_pairs']:,} measured"),
    ]
    rows: list[Row] = [
        [
            Cell(" and ".join(pair["judges"]), "above habit" * pair["marked"]),
            estimate_cell(pair["rate"], query=items_with("same-wrong", *pair["judges"])),
            percent(pair["habit"]),
        ]
        for pair in same["pairs"]
    ]
    yield Section(
        "Agreement when both err",
        f"Two judges that both err give the same answer {percent(value_of(rate))} of the time. Their habits "
        f"explain {percent(same['habit'])}.",
        [Figures(figures), Table(("Pairs furthest above habit", "Same answer", "By habit"), rows, 1)],
        "The mean over the pairs with at least 20 joint errors. Habit is what each judge's own spread of wrong "
        "answers within a truth class would give. A pair is marked when its lower limit is above that.",
        folded=True,
    )


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def coincident(panel: Panel) -> Iterator[Section]:
    pairs, items = panel["cofailure"], panel["coincident"]
    if pairs["p"] is None or pairs["observed"] is None or items["p"] is None:
        return
    z = "" if items["z"] is None else f" · z = {decimals(1)(items['z'])}"
    figures = [
        Figure(
            "Pairs failing together",
            f"{pairs['observed']:,}",
            f"{pairs['expected']:,.1f} expected · {_p(pairs['p'])}",
        ),
        Figure(
            "Items that two or more missed",
            f"{items['observed']:,}",
            f"{items['expected']:,.1f} expected{z} · {_p(items['p'])}",
        ),
    ]
    caution = (
        "Only the count of pairs raises an alarm. Where errors are common, correlation packs them into fewer "
        "items, so the count of items can fall below what independence predicts."
    )
    yield Section(
        "Coincident failures",
        f"Two judges failed together {counted(pairs['observed'], 'time')}, against {pairs['expected']:,.0f} if "
        f"they were independent ({_p(pairs['p'])}).",
        [Figures(figures), Text(caution, "note")],
        f"On {counted(pairs['n'], 'item')}. Pairs are tested against 1,999 shuffles of each judge's errors within "
        "a truth class. Items are Knight and Leveson's count, with its exact binomial tail.",
        folded=True,
    )
