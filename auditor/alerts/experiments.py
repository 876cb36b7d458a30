"""Marking an experiment invalid answers its findings, so they are waived for as long as the mark stands."""

from django.db import transaction
from django.utils import timezone

from auditor.alerts import actions
from auditor.core.results.experiments import Experiment
from auditor.core.rules.registry import RULES
from auditor.store.models import Finding, Project

_REASON = "The experiment is marked invalid: "


def _findings(project: Project, experiment: Experiment) -> list[Finding]:
    own = (one for one in project.findings.all() if one.data["cause"] == experiment["name"])
    return [one for one in own if RULES[one.data["rule"]].topic == "experiments"]


@transaction.atomic
def invalidate(
    project: Project, key: str, experiment: Experiment, author: str, reason: str, replaced_by: str
) -> None:
    project.invalidations.create(experiment=key, author=author, reason=reason, replaced_by=replaced_by)
    for finding in _findings(project, experiment):
        if "waive" in actions.possible_actions(finding):
            actions.waive(finding, author, _REASON + reason, None, actions.reviewed(finding))


@transaction.atomic
def reinstate(project: Project, key: str, experiment: Experiment, author: str) -> None:
    project.invalidations.filter(experiment=key, lifted_at=None).update(lifted_at=timezone.now())
    for finding in _findings(project, experiment):
        is_ours = finding.waiver and finding.waiver["reason"].startswith(_REASON)
        if is_ours and "unwaive" in actions.possible_actions(finding):
            actions.unwaive(finding, author)
