from auditor.core.analysis import Analysis
from auditor.core.estimates import value_of
from auditor.core.judges.moves import POSITION, favoured_slot
from auditor.core.prose import counted
from auditor.core.results.panel import JudgeFigures
from auditor.core.rules.base import MEDIUM, Hit, Outcomes, Rule, Thresholds
from auditor.core.rules.judges import doubts, models_of


def _judges(analysis: Analysis) -> dict[str, JudgeFigures]:
    judges = analysis.panel["judges"] if analysis.panel else {}
    return {name: judge for name, judge in judges.items() if "position_bias" in judge}


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    judges = _judges(analysis)
    yield from doubts({name: judge["position_bias"].get("reason") for name, judge in judges.items()})
    for name, judge in judges.items():
        bias = judge["position_bias"]
        if slot := favoured_slot(bias, thresholds["bias"]):
            wins = judge["slot_wins"]
            yield Hit(
                cause=name,
                components=[name],
                models=models_of(analysis, name),
                summary=f"{name} prefers the answer that it sees {slot}. Of {counted(wins['pairs'], 'pair')} "
                f"in both orders, the first slot won twice on {wins['first']:,} and the second on "
                f"{wins['second']:,}: a bias of {value_of(bias):.2f} ({bias['low']:.2f} to {bias['high']:.2f}).",
                remedy=f"Show {name} every pair in both orders, and call it a tie when the two verdicts "
                "differ. If one call must do, draw the order at random.",
                evidence={"effect": bias, "traces": wins["traces"]},
            )


RULE = Rule(
    id="position-bias",
    title="A pairwise judge prefers one slot",
    severity=MEDIUM,
    fires_when="Over 30 pairs or more that were judged in both orders, the lower limit of a judge's preference "
    "for one slot exceeds `bias`. The limit allows for repeated looks.",
    why="Whichever system is shown in that slot wins more often than its answers deserve.",
    example="Of 400 pairs, the first slot wins in both orders on 160 and the second on 20: a bias of 0.35.",
    remedy="Judge every pair in both orders and count a split as a tie, or draw the order at random.",
    thresholds=POSITION,
    statistical=True,
    topic="panel",
    applies=_judges,
    check=check,
)
