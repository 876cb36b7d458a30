"""How the judges behave on repeats, on their own work, with scores and with confidence."""

from collections.abc import Iterator

from auditor.core.estimates import Block
from auditor.core.prose import counted, listed, percent, percent_range
from auditor.core.scrutiny.flags import CALIBRATION, OUTLIER, is_miscalibrated, is_outlier
from auditor.reports.layout import (
    Cell,
    Curve,
    Figure,
    Figures,
    Part,
    Row,
    Section,
    Series,
    Table,
    Text,
    traces_with,
)
from auditor.reports.sections.cells import decimals, estimate_cell, estimate_figure, sentence

# The other judges are in the table.
MAX_CURVES = 3

_WEIGHINGS = {
    "majority": "Majority",
    "summed": "Highest summed confidence",
    "mean": "Highest mean confidence",
}


def sections(panel: Block) -> Iterator[Section]:
    makers = {
        "inputs": _inputs,
        "cascade": _cascade,
        "equivocation": _equivocation,
        "self_preference": _self_preference,
        "calibration": _calibration,
        "confidence_replay": _replay,
        "scores": _scores,
    }
    for key, make in makers.items():
        if key in panel:
            yield from make(panel[key])


def _judge(name: str, detail: str = "") -> Cell:
    return Cell(name, detail, traces_with(component=name))


def _points(share: float) -> str:
    return f"{100 * share:+.1f}".replace("-", "−")


def _cannot_tell(name: str, estimate: Block) -> str:
    return f"Cannot tell yet for {name}. {sentence(estimate['reason'].replace('`', ''))}"


def _inputs(inputs: Block) -> Iterator[Section]:
    if inputs["differing"]:
        lead = f"On {inputs['differing']:,} of {counted(inputs['compared'], 'item')}, the judges saw different input."
        note = Text("A majority on those items means nothing. The finding lists example traces.")
        method = "Compares the input hash of each judge's first verdict on an item and attempt."
        yield Section("Same input", lead, [note], method, folded=True)


def _cascade(judges: Block) -> Iterator[Section]:
    names = sorted(judges, key=lambda name: (not judges[name]["ceiling"], -len(judges[name]["curve"])))
    if not any(judge["bad_items"] for judge in judges.values()):
        return
    parts: list[Part] = [
        _survivors(name, judges[name]) for name in names[:MAX_CURVES] if judges[name]["curve"]
    ]
    rows: list[Row] = [
        [
            _judge(name),
            f"{judges[name]['repeated']:,}",
            estimate_cell(judges[name]["accept_rate"]),
            estimate_cell(judges[name]["blind_share"]),
            f"{ceiling:.1f} nats" if (ceiling := judges[name]["ceiling"]) else "—",
        ]
        for name in names
    ]
    columns = ("Judge", "Bad items checked again", "Pass one check", "Practically always missed", "Ceiling")
    yield Section(
        "Checking again",
        _cascade_lead(names[0], judges[names[0]]),
        [*parts, Table(columns, rows, 1)],
        "Each bad item passes a check with a chance of its own: 1 in the blind spot, and Beta-distributed "
        "elsewhere. Limits come from the likelihood. The ceiling, −ln of the blind share, is the most evidence "
        "that repeats can give, and is shown when p < 0.05. These are shares of bad items, not of accepted ones.",
        folded=True,
    )


def _cascade_lead(name: str, judge: Block) -> str:
    if not judge["curve"]:
        return _cannot_tell(name, judge["blind_share"])
    step = judge["curve"][judge["depth"] - 1]
    lead = (
        f"{percent(step['passing']['value'])} of bad items pass {step['depth']} checks by {name}, where "
        f"independent checks would let through {percent(step['if_independent'])}."
    )
    blind = judge["ceiling"] and f" {percent(judge['blind_share']['value'])} are practically always missed."
    return lead + (blind or "")


def _survivors(name: str, judge: Block) -> Curve:
    curve = judge["curve"]
    depths = [step["depth"] for step in curve]
    y, low, high = ([step["passing"][part] for step in curve] for part in ("value", "low", "high"))
    series = [Series(f"{name}, fitted", depths, y, low, high)]
    if observed := [step["observed"] for step in curve if step["observed"] is not None]:
        series.append(Series("Counted", depths[: len(observed)], observed))
    series.append(Series("If independent", depths, [step["if_independent"] for step in curve], baseline=True))
    return Curve(f"Bad items that pass every check by {name}", "Checks", "Bad items passing", series)


def _equivocation(judges: Block) -> Iterator[Section]:
    rates = {name: judge["rate"] for name, judge in judges.items()}
    names = sorted(rates, key=lambda name: (rates[name]["value"] is None, -(rates[name]["value"] or 0)))
    worst = rates[names[0]]
    if worst["value"] is None:
        lead = _cannot_tell(names[0], worst)
    else:
        lead = f"On identical input, {names[0]} contradicts itself {percent_range(worst)} of the time."
    rows: list[Row] = [
        [_judge(name), f"{judges[name]['repeated']:,}", estimate_cell(rates[name])] for name in names
    ]
    yield Section(
        "Self-contradiction",
        lead,
        [Table(("Judge", "Repeated inputs", "Pairs that disagree"), rows, 1)],
        "For each input hash that a judge saw more than once, the share of pairs of its verdicts that differ, "
        "averaged over inputs and bootstrapped. It needs no labels.",
        folded=True,
    )


def _self_preference(judges: Block) -> Iterator[Section]:
    known = {name: judge for name, judge in judges.items() if judge["effect"]["value"] is not None}
    if partial := [name for name, judge in known.items() if judge["confirmed"]]:
        lead = f"Bad work passes {listed(partial)} more easily when the judge's own model wrote it."
    elif leaning := [name for name, judge in known.items() if judge["effect"]["low"] > 0]:
        lead = (
            f"More of its own model's bad work passes {listed(leaning)}, but mere leniency could explain it."
        )
    elif known:
        lead = f"No preference for its own model's work was detected in {listed(known)}."
    else:
        lead = next(_cannot_tell(name, judge["effect"]) for name, judge in judges.items())
    rows: list[Row] = [
        [
            _judge(name, listed(judge["models"])),
            _accepted(judge["own"]),
            _accepted(judge["others"]),
            estimate_cell(judge["effect"], _points),
            _odds_check(judge["log_odds"]) if name in known else "—",
        ]
        for name, judge in judges.items()
    ]
    columns = (
        "Judge",
        "Own bad work accepted",
        "Other bad work accepted",
        "Preference, points",
        "Odds check",
    )
    yield Section(
        "Self-preference",
        lead,
        [Table(columns, rows, 1)],
        "The judge's accept rate minus that of peers outside its own and the author's family, on its own "
        "model's bad work, less the same on other bad work, with a Welch interval. A lenient judge can show "
        "such a gap too, so it counts only when the odds scale agrees.",
        folded=True,
    )


def _accepted(group: Block) -> Cell:
    if "judge" not in group:
        return Cell("—", f"n = {group['n']:,}")
    return Cell(percent(group["judge"]), f"peers {percent(group['peers'])} · n = {group['n']:,}")


def _odds_check(log_odds: Block) -> Cell:
    if log_odds["value"] is None:
        return Cell("not possible", log_odds["reason"])
    return Cell("confirms it" if log_odds["low"] > 0 else "does not confirm it")


def _calibration(judges: Block) -> Iterator[Section]:
    names = sorted(
        (name for name in judges if judges[name]["ece"] is not None), key=lambda n: -judges[n]["ece"]
    )
    if not names:
        return
    off = [name for name in names if is_miscalibrated(judges[name], **CALIBRATION)]
    lead = f"No large gap between stated confidence and accuracy was detected in {listed(names)}."
    if off:
        lead = f"The confidence of {off[0]} is off by {100 * judges[off[0]]['ece']:.0f} points on average."
        lead += f" That of {listed(off[1:])} is off too." if off[1:] else ""
    rows: list[Row] = [
        [
            _judge(name),
            percent(judge["confidence"]),
            estimate_cell(judge["accuracy"]),
            Cell(f"{judge['ece']:.3f}", f"chance gives up to {judge['noise_floor']:.3f}"),
            f"{judge['brier']:.3f}",
        ]
        for name in names
        for judge in [judges[name]]
    ]
    shown = (off or names)[0]
    yield Section(
        "Calibration",
        lead,
        [
            _reliability(shown, judges[shown]["bins"]),
            Table(("Judge", "Mean confidence", "Right", "Calibration error", "Brier score"), rows, 1),
        ],
        "Calibration error is the mean gap between confidence and accuracy over ten bins. A judge is named when "
        "that exceeds 0.1, and what a perfectly calibrated judge shows in 95% of simulations.",
        folded=True,
    )


def _reliability(name: str, bins: list[Block]) -> Curve:
    stated = [round(100 * one["confidence"]) for one in bins]
    y, low, high = ([one["accuracy"][part] for one in bins] for part in ("value", "low", "high"))
    ends = [min(50, *stated), 100]
    series = [
        Series(name, stated, y, low, high),
        Series("If calibrated", ends, [x / 100 for x in ends], baseline=True),
    ]
    return Curve(f"Accuracy of {name} by stated confidence", "Stated confidence, %", "Right", series)


def _replay(replay: Block) -> Iterator[Section]:
    if replay["majority"]["accuracy"]["value"] is None:
        return
    changes = [
        f"Going by the {_WEIGHINGS[name].lower()} would {'gain' if gain > 0 else 'lose'} {100 * abs(gain):.1f} points."
        for name in ("summed", "mean")
        if replay[name]["p"] <= 0.05 and (gain := replay[name]["gain"]["value"])
    ]
    rows: list[Row] = [
        [title, estimate_cell(replay[name]["accuracy"]), *_gain(replay[name])]
        for name, title in _WEIGHINGS.items()
    ]
    yield Section(
        "Voting by confidence",
        " ".join(changes) or "Weighing votes by confidence makes no detectable difference to the majority.",
        [Table(("Decided by", "Right", "Against the majority, points", "p"), rows, 1)],
        "Replays the votes that state a confidence, with ties drawn by lot, and compares each way of deciding "
        "with the majority by an exact paired test.",
        folded=True,
    )


def _gain(weighing: Block) -> Row:
    if "gain" not in weighing:
        return ["", ""]
    return [
        estimate_cell(weighing["gain"], _points),
        "<0.001" if weighing["p"] < 0.001 else f"{weighing['p']:.3f}",
    ]


def _scores(scores: Block) -> Iterator[Section]:
    evaluators, flips = scores["evaluators"], scores["winner_flips"]
    if not evaluators:
        return
    names = sorted(evaluators, key=lambda name: -evaluators[name]["distance"])
    if apart := [name for name in names if is_outlier(evaluators[name], len(names), **OUTLIER)]:
        lead = f"The scores of {listed(apart)} differ from the others'."
    elif any(evaluator["p"] is not None for evaluator in evaluators.values()):
        lead = "No evaluator stands apart."
    else:
        lead = (
            f"Cannot tell yet whether an evaluator stands apart. {sentence(evaluators[names[0]]['reason'])}"
        )
    figures = [Figure("Tasks", f"{scores['tasks']:,}", f"scored by {counted(len(names), 'evaluator')}")]
    if flips["value"] is not None:
        lead += f" The mean and the geometric median pick different winners in {percent(flips['value'])} of tasks."
        figures.insert(0, estimate_figure("Winner flips", flips))
    rows: list[Row] = [
        [
            _judge(name, "differs" if name in apart else ""),
            decimals(2)(one["distance"]),
            "—" if one["p"] is None else f"{one['farthest']:,} of {counted(one['untied_tasks'], 'task')}",
        ]
        for name in names
        for one in [evaluators[name]]
    ]
    yield Section(
        "Scores",
        lead,
        [Figures(figures), Table(("Evaluator", "Mean distance from the median", "Farthest on"), rows, 1)],
        "The geometric median is the point nearest to all the evaluators' scores, which must share a scale. An "
        "evaluator differs when it is farthest more often than chance allows, and twice as far as its peers.",
        folded=True,
    )
