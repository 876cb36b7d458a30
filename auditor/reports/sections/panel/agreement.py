"""What can be shown without labels."""

from collections.abc import Iterator

from auditor.core.prose import counted, percent, percent_range
from auditor.core.results.panel import FaultsTolerated, Panel
from auditor.reports.layout import Figure, Figures, Part, Row, Section, Table, Text
from auditor.reports.sections.cells import decimals, estimate_cell, estimate_figure

_NOT_RELIABILITY = (
    "Agreement is not reliability. Judges that are all right and judges that are all wrong agree equally well, "
    "and taking their majority for the truth would erase exactly the errors that they share. Accuracy and "
    "effective votes need labels."
)
_ALPHA = "Agreement beyond chance: 0 is what the judges' label shares alone would give, and 1 is perfect."
_FAMILY = {True: "same", False: "distinct", None: "unknown"}


def agreement(panel: Panel, *, folded: bool) -> Iterator[Section]:
    raw = panel["agreement"]
    if raw["value"] is None:
        return
    figures = [
        estimate_figure("Raw agreement", raw),
        estimate_figure("Krippendorff's alpha", panel["alpha"], decimals(2), _ALPHA),
    ]
    parts: list[Part] = [Figures(figures), Text(_NOT_RELIABILITY)]
    rows: list[Row] = [
        [
            " and ".join(pair["judges"]),
            estimate_cell(pair["agreement"]),
            "—" if pair["kappa"] is None else decimals(2)(pair["kappa"]),
        ]
        for pair in panel.get("closest_pairs", ())
    ]
    if len(rows) > 1:
        parts.append(Table(("Most alike", "Agreement", "Cohen's kappa"), rows[:5], 1))
    yield Section(
        "Agreement",
        f"Two judges give the same answer {percent(raw['value'])} of the time, right or wrong.",
        parts,
        "Over the items that at least two judges answered, with each item weighted by its verdicts. Alpha "
        "allows gaps. Intervals come from 1,000 resamples.",
        folded=folded,
    )


def second_opinion(panel: Panel, *, folded: bool) -> Iterator[Section]:
    opinions = [one for one in panel.get("second_opinions", ()) if one["overturned"]["value"] is not None]
    if len(panel["judges"]) == 1 and not panel["labelled"]:
        how = (
            "Have a judge of another family decide a random sample of the same items, and send its verdicts "
            "under its own component name. The share of passes that it overturns then appears here. That is "
            "disagreement: only labels show which of the two is wrong."
        )
        yield Section("Second opinion", "Nothing checks this judge yet.", [Text(how)])
    if not opinions:
        return
    first = opinions[0]
    rows: list[Row] = [
        [one["judge"], one["shadow"], _FAMILY[one["same_family"]], estimate_cell(one["overturned"])]
        for one in opinions
    ]
    caution = "This is disagreement and not error: either judge may be the wrong one, and both may miss the same work."
    if any(one["same_family"] for one in opinions):
        caution += " A second opinion from another family would tell you more."
    yield Section(
        "Second opinion",
        f"{first['shadow']} overturns {percent_range(first['overturned'])} of what {first['judge']} passes.",
        [Table(("Passed by", "Second opinion", "Family", "Overturned"), rows, 3), Text(caution, "note")],
        "Of the passes that both judged. It holds for the other passes only if these were a random sample.",
        folded=folded,
    )


def _may_fail(name: str, level: FaultsTolerated) -> Figure:
    detail = f"of {len(level['groups'])} · {level['byzantine']} within the Byzantine bound"
    return Figure(f"{name} that may fail", str(level["majority"]), detail)


def tolerance(panel: Panel, *, folded: bool) -> Iterator[Section]:
    levels = panel.get("tolerance")
    if not levels or (judges := len(levels["seats"]["groups"])) < 2:
        return
    models = levels["models"]["majority"]
    survived = counted(models, "faulty model") if models else "no faulty model"
    figures = [
        _may_fail("Judges", levels["seats"]),
        _may_fail("Models", levels["models"]),
        _may_fail("Families", levels["families"]),
    ]
    caution = (
        "Judges on one model, or of one family, are taken to fail together, and so are unknown models. This "
        "needs no labels, and guarantees nothing across groups."
    )
    yield Section(
        "Structural tolerance",
        f"A majority of these {judges} judges survives {survived}.",
        [Figures(figures), Text(caution, "note")],
        folded=folded,
    )
