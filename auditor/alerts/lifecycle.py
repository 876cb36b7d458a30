"""Brings a point's stored findings in line with what its rules say now."""

from django.utils import timezone

from auditor.core.assessment import Assessment
from auditor.core.config import Config
from auditor.core.estimates import Block
from auditor.core.waivers import with_waiver
from auditor.store.models import Finding, Project
from auditor.store.results import now

State = Finding.State


def reconcile(
    project: Project, point: str, lane: str, assessment: Assessment, config: Config
) -> list[Finding]:
    """Returns the findings that opened. Call it in the transaction that saves the assessment."""
    stored = {finding.key: finding for finding in project.findings.filter(point=point, lane=lane)}
    opened = []
    for data in assessment.findings:
        data = with_waiver(data, config.waivers, now())
        finding = stored.pop(data["id"], None) or Finding(
            project=project, key=data["id"], point=point, lane=lane
        )
        action = "opened" if finding.pk is None else "reopened" if finding.state == State.RESOLVED else None
        if action or finding.data != data:
            finding.data, finding.changed_at = data, timezone.now()
            finding.state, finding.resolved_at = State.WAIVED if data["waived"] else State.OPEN, None
            finding.save()
        if action:
            finding.steps.create(action=action)
            opened.append(finding)
    for finding in stored.values():
        if finding.state != State.RESOLVED and not in_doubt(finding.data, assessment):
            finding.state = State.RESOLVED
            finding.resolved_at = finding.changed_at = timezone.now()
            finding.save()
            finding.steps.create(action="resolved")
    return opened


def in_doubt(finding: Block, assessment: Assessment) -> bool:
    """Silence resolves nothing: a finding stays while its rule cannot tell."""
    return any(
        doubt["rule"] == finding["rule"]
        and ("components" not in doubt or set(doubt["components"]) & set(finding["components"]))
        for doubt in assessment.not_assessed
    )
