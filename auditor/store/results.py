"""Reads the stored results back as the result document. Pages, the API and reports all start here."""

from collections.abc import Iterable

from django.utils import timezone

from auditor.core.assessment import Assessment
from auditor.core.clock import from_datetime
from auditor.core.document import build_document, with_exposure
from auditor.core.estimates import Block
from auditor.store.configs import current_config
from auditor.store.models import Finding, Project


def now() -> int:
    return from_datetime(timezone.now())


def describe_finding(finding: Finding) -> Block:
    return with_exposure(finding.data, finding.exposure) | {"state": finding.state}


def with_invalidations(project: Project, document: Block) -> Block:
    for mark in (
        project.invalidations.filter(lifted_at=None).order_by("id") if document["experiments"] else ()
    ):
        if mark.experiment in document["experiments"]:
            terms = {"reason": mark.reason, "replaced_by": mark.replaced_by or None, "author": mark.author}
            document["experiments"][mark.experiment]["invalid"] = terms
    return document


def result_document(project: Project, points: Iterable[str] | None = None) -> Block:
    results = project.results.defer("calls", "queues", "facets")
    findings = project.findings.exclude(state=Finding.State.RESOLVED)
    if points is not None:
        results, findings = results.filter(point__in=points), findings.filter(point__in=points)
    parts = [(one.point, Assessment(one.blocks, [], one.not_assessed, one.assessed)) for one in results]
    as_of = max((from_datetime(one.analysed_at) for one in results), default=now())
    return with_invalidations(
        project, build_document(parts, map(describe_finding, findings), current_config(project.id), as_of)
    )
