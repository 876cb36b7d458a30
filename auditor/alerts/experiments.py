"""Marking an experiment invalid answers its findings, so they are waived for as long as the mark stands."""

from django.db import transaction
from django.utils import timezone

from auditor.alerts.announcements import announce
from auditor.alerts.lifecycle import apply_waivers, experiment_of
from auditor.core.results.experiments import Experiment
from auditor.store.changes import Topic, note_change
from auditor.store.configs import current_config
from auditor.store.experiments import marks_on
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Finding, Project


def _apply(project: Project, experiment: Experiment, author: str, change: str) -> None:
    note_change(project.id, Topic.WAIVERS, author, change)
    config = current_config(project.id)
    for finding in project.findings.exclude(state=Finding.State.RESOLVED).select_for_update():
        if experiment_of(finding.data) == experiment["name"]:
            apply_waivers(finding, config, finding.data, author)
            announce(finding)
    # An analysis that is under way may open a finding without having seen this change.
    enqueue([Job(project.id, Kind.ANALYSIS, experiment["point"])])


def _title(experiment: Experiment) -> str:
    return f"the experiment {experiment['name']} at {experiment['point']}"


@transaction.atomic
def invalidate(project: Project, experiment: Experiment, author: str, reason: str, replaced_by: str) -> None:
    project.invalidations.create(
        experiment=experiment["name"],
        point=experiment["point"],
        author=author,
        reason=reason,
        replaced_by=replaced_by,
    )
    _apply(project, experiment, author, f"Marked {_title(experiment)} invalid: “{reason}”")


@transaction.atomic
def reinstate(project: Project, experiment: Experiment, author: str) -> None:
    marks = marks_on(project.id, experiment["name"], experiment["point"])
    if project.invalidations.filter(id__in=[mark.id for mark in marks]).update(lifted_at=timezone.now()):
        _apply(project, experiment, author, f"Lifted the mark of invalidity from {_title(experiment)}")
