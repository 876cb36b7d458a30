from django.utils import timezone

from auditor.alerts.lifecycle import reconcile
from auditor.core.assessment import Assessment
from auditor.core.clock import LATEST, to_datetime
from auditor.core.config import Config
from auditor.store.jobs import Job, set_timer
from auditor.store.models import Finding, Project
from auditor.store.results import now


def save_assessment(
    project: Project,
    job: Job,
    assessment: Assessment,
    config: Config,
    calls: str = "",
    next_change: int | None = None,
) -> list[Finding]:
    """Returns the findings that opened. A point that has neither events nor a declaration is forgotten."""
    if assessment.blocks or job.subject in config.points:
        fields = {
            "blocks": assessment.blocks,
            "assessed": assessment.assessed,
            "not_assessed": assessment.not_assessed,
            "calls": calls,
            "analysed_at": timezone.now(),
        }
        project.results.update_or_create(point=job.subject, lane=job.kind, defaults=fields)
    else:
        project.results.filter(point=job.subject, lane=job.kind).delete()
    expiries = [waiver.until for waiver in config.waivers if waiver.until and waiver.until > now()]
    due = min(filter(None, (next_change, *(expiries if assessment.findings else ()))), default=None)
    set_timer(job, to_datetime(min(due, LATEST)) if due else None)
    return reconcile(project, job.subject, job.kind, assessment, config)
