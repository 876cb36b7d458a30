from django.utils import timezone

from auditor.alerts.causes import Causes
from auditor.alerts.lifecycle import reconcile
from auditor.core.assessment import Assessment
from auditor.core.clock import LATEST, to_datetime
from auditor.core.config import Config
from auditor.store.jobs import Claim, Job, set_timer
from auditor.store.models import ConfigVersion, Lane, Project, StoredEvent
from auditor.store.removal import REMOVED, WITHDRAWN, drop_removed_evidence


def save_assessment(
    project: Project,
    claim: Claim,
    assessment: Assessment,
    config: Config,
    version: ConfigVersion | None,
    next_change: int | None = None,
    **kept: object,
) -> bool:
    """Says whether a finding opened. `kept` is what else the lane stores with its result.

    A point that has neither events nor a declaration is forgotten. One with labels alone stays, unassessed.
    """
    job = claim.job
    result = project.results.filter(point=job.subject, lane=job.kind)
    last_run = result.values_list("analysed_at", flat=True).first()
    causes = Causes(assessment, version, last_run, REMOVED in claim.payloads, WITHDRAWN in claim.payloads)
    if assessment.blocks or job.subject in config.points or _has_events(job):
        fields = {
            "blocks": assessment.blocks,
            "assessed": assessment.assessed,
            "not_assessed": assessment.not_assessed,
            **kept,
            "analysed_at": timezone.now(),
        }
        project.results.update_or_create(point=job.subject, lane=job.kind, defaults=fields)
    else:
        result.delete()
    reconciled = reconcile(project, job.subject, job.kind, assessment, config, causes)
    if REMOVED in claim.payloads:
        drop_removed_evidence(project.findings.filter(point=job.subject, lane=job.kind))
    timers = (reconciled.due, to_datetime(min(next_change, LATEST)) if next_change else None)
    set_timer(job, min(filter(None, timers), default=None))
    return reconciled.any_opened


def _has_events(job: Job) -> bool:
    own = StoredEvent.objects.filter(project_id=job.project_id, point=job.subject)
    return job.kind == Lane.ANALYSIS and own.exists()
