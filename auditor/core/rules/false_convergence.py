from auditor.core.analysis import Analysis
from auditor.core.prose import counted, percent, percent_range
from auditor.core.repair.groups import labelled_as, passed_work
from auditor.core.repair.luck import MOST_BAD, really_bad
from auditor.core.repair.outcomes import CONVERGED
from auditor.core.repair.remedies import for_false_convergence
from auditor.core.rules.base import EXAMPLES, HIGH, CannotTell, Hit, Outcomes, Rule, Thresholds, unsettled
from auditor.core.stats.sequential import exceeds
from auditor.core.vocabulary import FAIL


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    repair, history = analysis.repair, analysis.history
    assert repair
    bad = really_bad(repair.get("really_right"))
    if bad["value"] is None:
        yield CannotTell(bad["reason"])
    elif exceeds(bad, thresholds["share"]):
        wrong = labelled_as(history, passed_work(history, analysis.loops), FAIL)
        converged = [loop for loop in analysis.loops if loop.outcome == CONVERGED]
        acted = (one for loop in converged for one in (*loop.repairs, *loop.checks[-1].verdicts))
        yield Hit(
            cause="",
            traces=wrong.names("trace"),
            components=sorted({one.component for one in acted}),
            summary=f"{len(wrong):,} of {counted(bad['n'], 'labelled loop')} that converged ended in bad work: "
            f"{percent_range(bad)}."
            + " This assumes that the labels are a random sample."
            * repair["really_right"]["assumes_random"],
            remedy=for_false_convergence(repair),
            evidence={
                "really_bad": bad,
                "try_passes": repair["luck"]["try_passes"],
                "false_accepts": repair["luck"]["false_accepts"],
                **wrong.examples(EXAMPLES),
            },
        )
    elif bad["value"] > thresholds["share"]:
        yield unsettled(f"{percent_range(bad)} of the labelled loops that converged ended in bad work")
    elif bad["high"] > thresholds["share"]:
        yield CannotTell(f"up to {percent(bad['high'])} of converged work may be bad; more labels would tell")


RULE = Rule(
    id="false-convergence",
    title="Loops converge on bad work",
    severity=HIGH,
    fires_when="Of 20 or more labelled loops that converged, the sequential lower limit of the share that is really "
    "bad exceeds `share`. Only a label on the attempt that passed counts, and picked labels are left out.",
    why="A loop ends when the judge is satisfied. Retried often enough, work that was never mended passes when "
    "the judge slips, and the loop looks like a success.",
    example="A repairer mends nothing and its judge passes 40% of bad work. After eight tries, 98% have converged.",
    remedy="Mend the judge or add a check in code before you allow more attempts.",
    thresholds={"share": MOST_BAD},
    statistical=True,
    leads_to_trial=True,
    topic="repair",
    applies=lambda analysis: analysis.repair and analysis.repair["classes"][CONVERGED],
    check=check,
)
