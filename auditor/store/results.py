"""Reads the stored results back as the result document. Pages, the API and reports all start here."""

from collections.abc import Iterable

from django.utils import timezone

from auditor.core.assessment import Assessment
from auditor.core.clock import from_datetime
from auditor.core.coverage import no_event_warning, only_labels_warning
from auditor.core.document import build_document, with_exposure
from auditor.core.events import Label
from auditor.core.results.document import ResultDocument
from auditor.core.results.findings import Finding as FindingData
from auditor.readers.inferences import with_inferences
from auditor.readers.records import Caveat
from auditor.store.configs import current_config
from auditor.store.experiments import marks_on
from auditor.store.jobs import outstanding
from auditor.store.models import Finding, Import, Project, StoredEvent, Trace
from auditor.store.names import name_warnings
from auditor.store.roles import stored_readings
from auditor.store.spans import DERIVED, count_spans

# The latest only, since every page of results reads them.
_IMPORTS_WARNED_OF = 100


def now() -> int:
    return from_datetime(timezone.now())


def describe_finding(finding: Finding) -> FindingData:
    return with_exposure(finding.data, finding.exposure) | {"state": finding.state}


def with_invalidations(project: Project, document: ResultDocument) -> ResultDocument:
    standing = project.invalidations.filter(lifted_at=None).values_list("experiment", flat=True)
    marked = set(standing) if document["experiments"] else set()
    for key, experiment in document["experiments"].items():
        name, point = experiment["name"], experiment["point"]
        if name in marked and (marks := marks_on(project.id, name, point)):
            successor = marks[0].replaced_by
            experiment["invalid"] = {
                "reason": marks[0].reason,
                "replaced_by": None if successor in ("", key) else successor,
                "author": marks[0].author,
            }
    return document


def unused_input(project: Project) -> list[str]:
    """Warnings about how files were read, and about what was stored but reached no decision point."""
    events = StoredEvent.objects.filter(project=project)
    files = project.imports.exclude(state=Import.State.REMOVING).order_by("-id").values_list("name", "notes")
    caveats = (one for name, notes in files[:_IMPORTS_WARNED_OF] for one in Caveat.as_warnings(name, notes))
    warnings = [*name_warnings(project.id), *dict.fromkeys(caveats)]
    if outstanding(project.id).exists():
        return warnings
    # The quick questions come first, since no index finds events by their origin or kind.
    spans = 0 if project.roles.exists() else count_spans(project.id)
    if spans and not events.filter(origin=DERIVED).exists():
        warnings.append(no_event_warning(spans))
    is_listed = Trace.objects.filter(project=project).exists()
    if not is_listed and (labels := events.filter(kind=Label.kind).count()):
        warnings.append(only_labels_warning(labels))
    return warnings


def result_document(project: Project, points: Iterable[str] | None = None) -> ResultDocument:
    results = project.results.defer("calls", "queues", "facets")
    findings = project.findings.exclude(state=Finding.State.RESOLVED)
    if points is not None:
        results, findings = results.filter(point__in=points), findings.filter(point__in=points)
    parts = [(one.point, Assessment(one.blocks, [], one.not_assessed, one.assessed)) for one in results]
    as_of = max((from_datetime(one.analysed_at) for one in results), default=now())
    document = build_document(parts, map(describe_finding, findings), current_config(project.id), as_of)
    if points is None:
        document["warnings"] += unused_input(project)
    return with_invalidations(project, with_inferences(document, stored_readings(project)))
