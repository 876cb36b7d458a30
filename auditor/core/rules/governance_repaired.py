from collections import defaultdict

from auditor.core.analysis import Analysis
from auditor.core.columns.rows import Rows
from auditor.core.defects import describe, fingerprint
from auditor.core.events import Defect, Repair, Verdict
from auditor.core.prose import counted, listed
from auditor.core.rules.base import CRITICAL, CannotTell, Outcomes, Rule, Thresholds
from auditor.core.rules.incidents import incident_hit


def _is_governance(defect: Defect) -> bool:
    return isinstance(defect, dict) and str(defect.get("target")).strip().casefold() == "governance"


def _reserved(analysis: Analysis) -> dict[tuple[str, str], set[str]]:
    """What judges marked, by trace and item. A repair may cite it by title or fingerprint, without the mark."""
    reserved: dict[tuple[str, str], set[str]] = defaultdict(set)
    for verdict in analysis.history.of(Verdict).where(
        lambda one: any(map(_is_governance, one.defects or ()))
    ):
        for defect in verdict.defects or ():
            if isinstance(defect, dict) and _is_governance(defect):
                names = fingerprint(defect), describe(defect), str(defect.get("title") or describe(defect))
                reserved[verdict.trace, verdict.item] |= {fingerprint(defect), *map(fingerprint, names)}
    return reserved


def _stated(analysis: Analysis) -> Rows[Repair]:
    return analysis.history.of(Repair).where(lambda repair: repair.addressed is not None)


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    reserved, stated = _reserved(analysis), _stated(analysis)
    offending = [
        repair
        for repair in (
            stated if reserved else stated.where(lambda one: any(map(_is_governance, one.addressed or ())))
        )
        if any(
            _is_governance(defect) or fingerprint(defect) in reserved.get((repair.trace, repair.item), ())
            for defect in repair.addressed or ()
        )
    ]
    if offending:
        names = listed(sorted({repair.component or "the repairer" for repair in offending}))
        yield incident_hit(
            "",
            offending,
            f"In {counted(len(offending), 'repair')}, {names} addressed a defect that only a person may settle.",
            "Have a person review these changes. Keep defects with `target: governance` from the repairer.",
        )
    elif not stated:
        yield CannotTell("no repair says which defects it `addressed`")


RULE = Rule(
    id="governance-repaired",
    title="A repair settled a question of governance",
    severity=CRITICAL,
    fires_when="A repair addressed a defect with `target: governance`.",
    why="Autonomy, approval policy and accepted risk are a person's to decide. A repairer changes them to pass.",
    example="The judge notes that refunds need approval, and the repairer removes the approval step.",
    remedy="Send governance defects to a person, and never to the repairer.",
    incident=True,
    topic="repair",
    applies=lambda analysis: analysis.history.of(Repair) and (_stated(analysis) or _reserved(analysis)),
    check=check,
)
