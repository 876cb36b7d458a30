import re

from auditor.core.analysis import Analysis
from auditor.core.events import REPAIRER
from auditor.core.lineup.evidence import declared_hit
from auditor.core.prose import listed
from auditor.core.rules.base import HIGH, CannotTell, Outcomes, Rule, Thresholds

_MEASURES = {"score", "scoring", "threshold", "rubric", "grade", "passmark"}
_JUDGES = {"judge", "examiner", "grader", "evaluator", "critic", "eval", "exam", "verdict"}
_WORKINGS = {"transcript", "prompt", "reasoning", "log", "conversation", "message", "thought"}


def reveals_judge(field: str) -> bool:
    """By whole words, so that `judgeScore` counts and `underscore` does not."""
    words = {word.casefold().removesuffix("s") for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", field)}
    return bool(words & _MEASURES or (words & _JUDGES and words & _WORKINGS) or words == {"transcript"})


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    repairers = analysis.stated(REPAIRER)
    leaks = [(repairer, name) for repairer in repairers for name in repairer.sees if reveals_judge(name.text)]
    if leaks:
        names, fields = [repairer.name for repairer, _ in leaks], listed(name.text for _, name in leaks)
        yield declared_hit(
            "",
            names,
            f"{listed(names)} is given {fields}, so it can aim at the judge instead of the defect.",
            f"Take {fields} out of what it is given ({leaks[0][1].at}). Pass only the defects.",
            leaks[0][1].at,
        )
    elif not any(repairer.sees for repairer in repairers):
        yield CannotTell("nothing says what the repairer is given; declare `sees`")


RULE = Rule(
    id="repairer-sees-score",
    title="The repairer sees the score",
    severity=HIGH,
    fires_when="`sees` holds a score, a threshold, a rubric or a judge's transcript.",
    why="A repairer that knows how it is scored learns to satisfy the judge, which is easier than mending the work.",
    example="surgeon: {role: repairer, sees: [draft, defects, judge_score]}",
    remedy="Give the repairer the work and its defects, and nothing about how they are scored.",
    applies=lambda analysis: REPAIRER in analysis.roles,
    check=check,
)
