from collections.abc import Iterator

from auditor.core.estimates import Block
from auditor.core.prose import counted, percent
from auditor.reports.layout import Bar, Bars, Curve, Figure, Part, Section, Series, Text, traces_with
from auditor.reports.sections.cells import estimate_figure, sentence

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


def headline(repair: Block) -> list[Figure]:
    help = "The share of ended repair loops whose last check still failed."
    return [estimate_figure("Loops that never pass", repair["not_converged"], help=help)]


def curve_series(name: str, curve: list[Block]) -> Series:
    shares = [step["share"] for step in curve]
    y, low, high = ([share[part] for share in shares] for part in ("value", "low", "high"))
    return Series(name, [step["attempt"] for step in curve], y, low, high)


def sections(repair: Block) -> Iterator[Section]:
    classes = repair["classes"]
    bars = [
        Bar(f"{name}: {meaning}", classes[name], f"{classes[name]:,}", tone, traces_with(loop=name))
        for name, (tone, meaning) in CLASSES.items()
        if classes[name]
    ]
    yield Section(
        "How the loops end",
        f"{classes['converged']:,} of {counted(repair['loops'], 'repair loop')} converged.",
        [Bars(bars)],
        "A loop starts at its first failing check. Its class compares the last set of defects with the earlier "
        "ones. Converged means that the judge is satisfied, not that the work is right.",
        half=True,
    )
    curve = repair["curve"]
    part: Part = Text(sentence(repair.get("curve_reason", "")), "gap")
    lead = "There are too few loops for a curve."
    if curve:
        series = [curve_series("Converged", curve)]
        part = Curve(
            "Share converged by attempt", "Repairs", "Converged", series, query=traces_with(loop="converged")
        )
        lead = f"{percent(curve[-1]['share']['value'])} converge within {counted(curve[-1]['attempt'], 'repair')}."
    yield Section(
        "Convergence by attempt",
        lead,
        [part],
        "A Kaplan–Meier estimate with 95% Greenwood limits. Open and exhausted loops count until their last "
        "attempt, and abandoned ones until their budget. The curve stops below five loops at risk.",
        half=True,
    )
