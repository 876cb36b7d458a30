"""How far the annotators agree, with the judges beside them."""

from collections.abc import Iterator

from auditor.core.estimates import value_of
from auditor.core.prose import percent
from auditor.core.results.annotators import Annotated, AnnotatorAgreement, Concord
from auditor.reports.layout import Cell, Row, Section, Table
from auditor.reports.sections.cells import decimals, estimate_cell

MOST_PAIRS = 10


def _row(name: str, criterion: str, concord: Concord) -> Row:
    kappa = "—" if concord["kappa"] is None else decimals(2)(concord["kappa"])
    return [Cell(name, criterion), estimate_cell(concord["agreement"]), kappa]


def _lead(summary: AnnotatorAgreement) -> str:
    on = f" on {summary['criterion']}" if "criterion" in summary else ""
    lead = f"Two annotators agree{on} {percent(value_of(summary['agreement']))} of the time"
    shares = {name: value_of(one["agreement"]) for name, one in summary["judges"].items()}
    if not shares:
        return f"{lead}."
    closest = max(shares, key=shares.__getitem__)
    judge = f"{closest}, the closest judge," if len(shares) > 1 else closest or "The judge"
    return f"{lead}, and {judge} agrees with an annotator {percent(shares[closest])} of the time."


def annotators(panel: Annotated) -> Iterator[Section]:
    if not (summaries := panel.get("annotator_agreement")):
        return
    beside: list[Row] = []
    for summary in summaries:
        named = {f"{name or 'The judge'} with an annotator": one for name, one in summary["judges"].items()}
        concords: dict[str, Concord] = {"Annotators with each other": summary, **named}
        beside += [_row(name, summary.get("criterion", ""), one) for name, one in concords.items()]
    parts = [Table(("Who", "Agreement", "Kappa"), beside, 1)]
    pairs = sorted(panel["annotators"], key=lambda pair: value_of(pair["agreement"]))
    rows = [
        _row(" and ".join(name or "unnamed labels" for name in pair["by"]), pair.get("criterion", ""), pair)
        for pair in pairs[:MOST_PAIRS]
    ]
    if len(rows) > 1:
        title = "Pairs that agree least" if len(pairs) > MOST_PAIRS else "Pairs of annotators"
        parts.append(Table((title, "Agreement", "Cohen's kappa"), rows, 1))
    yield Section(
        "Annotators",
        _lead(summaries[0]),
        parts,
        "People's agreement with each other is about the most that a judge can be expected to reach. It is over "
        "the items that several labelled, without picked labels. Kappa is 0 at chance and 1 when perfect.",
        folded=True,
    )
