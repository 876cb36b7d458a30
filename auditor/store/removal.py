"""Takes events and spans away again, and has what was derived from them worked out anew."""

from collections import defaultdict

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from auditor.core.events import EVERY_POINT, Canary
from auditor.core.spans import Span
from auditor.store.bulk import batches, by_id, pages_by_id
from auditor.store.events import existing_ids, has_trace
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Finding, Project, Purge, StoredEvent, StoredSpan, Trace
from auditor.store.repeats import hand_over
from auditor.store.retention.labels import labels_left_by
from auditor.store.roles import forget_steps
from auditor.store.samples import delete_samples
from auditor.store.scrubbing import scrub_later
from auditor.store.search.upkeep import compact_later
from auditor.store.segments import delete_rows
from auditor.store.spans import (
    ToDerive,
    derive_everything_later,
    derive_later,
    derived_events,
    main_trace_of,
    spans_by_trace,
    spans_elsewhere,
)

# Tells a point's jobs that some of its latest calls, and of its findings' evidence, may be gone.
REMOVED = "removed"
# Tells them that someone took the events back, so a finding that they alone supported was never true.
WITHDRAWN = "withdrawn"


def jobs_after_removal(project_id: int, removed: set[tuple[str, str]]) -> list[Job]:
    """`removed` has the point and the kind of each event."""
    points = sorted({point for point, _ in removed} - {EVERY_POINT})
    jobs = [Job(project_id, kind, point) for point in points for kind in (Kind.LINEUP, Kind.ANALYSIS)]
    if any(point == EVERY_POINT or kind == Canary.kind for point, kind in removed):
        jobs.append(Job(project_id, Kind.PROJECT))
    return jobs


def drop_removed_evidence(findings: QuerySet[Finding]) -> None:
    """A finding whose rule no longer fires keeps its last evidence: the figures stay, the dead links go.

    It is for the jobs that a removal causes. During the removal itself, an analysis that had already read
    the events could still write them back.
    """
    for finding in findings:
        project_id, evidence = finding.project_id, finding.data["evidence"].copy()
        if "traces" in evidence:
            evidence["traces"] = [trace for trace in evidence["traces"] if has_trace(project_id, trace)]
        if "events" in evidence:
            left = existing_ids(project_id, evidence["events"])
            evidence["events"] = [event for event in evidence["events"] if event in left]
        if evidence != finding.data["evidence"]:
            # An earlier release named a tool loop's trace in its summary.
            for gone in set(finding.data["evidence"].get("traces", ())) - set(evidence.get("traces", ())):
                summary = finding.data["summary"]
                finding.data["summary"] = summary.replace(f" {gone}, at call ", " a removed trace, at call ")
            finding.data["evidence"], finding.changed_at = evidence, timezone.now()
            finding.save(update_fields=["data", "changed_at"])


def delete_events(project: Project, events: QuerySet[StoredEvent], *, withdrawn: bool = False) -> int:
    """In short transactions, so that ingest can go on between them."""
    deleted = 0
    for rows in pages_by_id(events, "point", "kind"):
        jobs = jobs_after_removal(project.id, {(point, kind) for _, point, kind in rows})
        with transaction.atomic():
            deleted += delete_rows(project.id, [row[0] for row in rows])
            enqueue(jobs, dict.fromkeys(jobs, REMOVED))
            if withdrawn:
                enqueue(jobs, dict.fromkeys(jobs, WITHDRAWN))
    return deleted


def _delete_spans(project: Project, spans: QuerySet[StoredSpan]) -> int:
    deleted = 0
    for rows in pages_by_id(spans, "main_trace", "response_id"):
        trace_ids = sorted({trace_id for _, trace_id, _ in rows if trace_id})
        responses = sorted({response for _, _, response in rows if response})
        with transaction.atomic():
            deleted += StoredSpan.objects.filter(id__in=[row[0] for row in rows]).delete()[0]
            derive_later(
                project.id, ToDerive(trace_ids, responses, points=delete_samples(project.id, trace_ids))
            )
    return deleted


def remove_origin(project: Project, origin: int) -> int:
    """Everything that one import brought and no other did."""
    with transaction.atomic():
        hand_over(project, origin)
    events, spans = (by_id(table, project.id).filter(origin=origin) for table in (StoredEvent, StoredSpan))
    removed_events = delete_events(project, events, withdrawn=True)
    removed_spans = _delete_spans(project, spans)
    if removed_spans:
        # Older traces must give their samples again, in the place of those that went.
        derive_everything_later(project.id)
    return removed_events + removed_spans


def _echoes(project: Project, traces: dict[str, list[Span]]) -> set[str]:
    """The traces that hold nothing but another report of calls in these, and so the same text."""
    calls = defaultdict(list)
    for span in (span for own in traces.values() for span in own if span.response_id and not span.is_log):
        calls[span.response_id].append(span)

    def is_echo(span: Span) -> bool:
        return any(
            span.name != call.name and span.start <= call.end and call.start <= span.end
            for call in calls.get(span.response_id, ())
        )

    others = {span.main_trace for spans in spans_elsewhere(project.id, traces).values() for span in spans}
    return {
        trace_id
        for batch in batches(others, 50)
        for trace_id, spans in spans_by_trace(project.id, batch).items()
        if all(span.is_log or is_echo(span) for span in spans)
    }


def purge_trace(project: Project, trace: str, author: str) -> Purge:
    events = StoredEvent.objects.filter(project=project, trace=trace)
    derived = derived_events(project.id).filter(trace=trace).values_list("event_id", flat=True)
    trace_ids = {trace, *map(main_trace_of, derived)}
    spans = StoredSpan.objects.filter(project=project)
    found = spans_by_trace(project.id, trace_ids)
    traceless = [one.response_id for own in found.values() for one in own if not one.main_trace]
    echoes = _echoes(project, found)
    labels = labels_left_by(project.id, {trace, *echoes})
    with transaction.atomic():
        forget_steps(project, trace_ids | echoes)
        erased = _delete_spans(project, spans.filter(main_trace__in=trace_ids))
        erased += _delete_spans(project, spans.filter(main_trace="", response_id__in=traceless))
        erased_events = delete_events(project, events)
        for ids in batches(labels):
            erased_events += delete_events(project, StoredEvent.objects.filter(id__in=ids))
        for batch in batches(echoes):
            erased += _delete_spans(project, spans.filter(main_trace__in=batch))
            erased_events += delete_events(
                project, StoredEvent.objects.filter(project=project, trace__in=batch)
            )
        purge = project.purges.create(trace=trace, author=author, spans=erased, events=erased_events)
        Trace.objects.filter(project=project, name=trace).delete()
        project.explorations.all().delete()
        compact_later(project.id)
        scrub_later(project.id)
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return purge
