import re

from auditor.core.analysis import Analysis
from auditor.core.events import REPAIRER, Repair
from auditor.core.lineup.calls import CURRENT_CALLS
from auditor.core.lineup.seats import CONFIGURATION, EVENTS
from auditor.core.prose import listed
from auditor.core.results.findings import Evidence
from auditor.core.rules.base import EXAMPLES, HIGH, CannotTell, Hit, Outcomes, Rule, Thresholds

_MEASURES = {"score", "scoring", "threshold", "rubric", "grade", "passmark"}
_JUDGES = {"judge", "examiner", "grader", "evaluator", "critic", "eval", "exam", "verdict"}
_WORKINGS = {"transcript", "prompt", "reasoning", "log", "conversation", "message", "thought"}


def reveals_judge(field: str) -> bool:
    """By whole words, so that `judgeScore` counts and `underscore` does not."""
    words = {word.casefold().removesuffix("s") for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", field)}
    return bool(words & _MEASURES or (words & _JUDGES and words & _WORKINGS) or words == {"transcript"})


def _current_repairs(analysis: Analysis) -> list[Repair]:
    """Each repairer's latest calls that say what it saw, newest first, so that a mended leak resolves."""
    stated = analysis.history.of(Repair).where(lambda one: one.saw is not None).by(lambda one: one.component)
    return sorted((one for own in stated.values() for one in own[-CURRENT_CALLS:]), key=lambda one: -one.at)


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    repairers, repairs = analysis.stated(REPAIRER), _current_repairs(analysis)
    declared = [(one.name, field) for one in repairers for field in one.sees if reveals_judge(field.text)]
    seen = [repair for repair in repairs if any(map(reveals_judge, repair.saw or ()))]
    if not declared and not seen:
        if not repairs and not any(repairer.sees for repairer in repairers):
            yield CannotTell("nothing says what the repairer is given; declare `sees`, or send `saw`")
        return
    names = [name for name, _ in declared] + sorted({repair.component for repair in seen})
    saw = sorted({field for repair in seen for field in repair.saw or () if reveals_judge(field)})
    fields = listed([field.text for _, field in declared] + saw)
    at = declared[0][1].at if declared else None
    evidence: Evidence = {
        "sources": [name for name, shows in ((CONFIGURATION, declared), (EVENTS, seen)) if shows]
    }
    if seen:
        evidence["events"] = [repair.id for repair in seen[:EXAMPLES]]
        evidence["traces"] = list(dict.fromkeys(repair.trace for repair in seen))[:EXAMPLES]
    yield Hit(
        cause="",
        components=names,
        summary=f"{listed(names) or 'The repairer'} is given {fields}, so it can aim at the judge instead of "
        "the defect.",
        remedy=f"Take {fields} out of what it is given{f' ({at})' if at else ''}. Pass only the defects.",
        evidence=evidence,
        at=at,
        latest=None if declared else seen[0].at,
    )


RULE = Rule(
    id="repairer-sees-score",
    title="The repairer sees the score",
    severity=HIGH,
    fires_when="`sees`, or `saw` in a repairer's last 20 calls, holds a score, a threshold, "
    "a rubric or a judge's transcript.",
    why="A repairer that knows how it is scored learns to satisfy the judge, which is easier than mending the work.",
    example="surgeon: {role: repairer, sees: [draft, defects, judge_score]}",
    remedy="Give the repairer the work and its defects, and nothing about how they are scored.",
    applies=lambda analysis: REPAIRER in analysis.roles,
    check=check,
)
