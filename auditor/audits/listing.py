"""Lists a large point's new traces while its analysis rests. That analysis then adds findings and labels."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Min
from django.utils import timezone

from auditor.audits.pacing import end_rest_if_quiet
from auditor.core.analysis import Analysis
from auditor.core.events import Event
from auditor.core.history import History
from auditor.core.sampling import ITEMS
from auditor.core.trace_summaries import TraceList, summarise_traces
from auditor.core.vocabulary import Usage, Vocabulary
from auditor.store.bulk import Among
from auditor.store.codec import decode_body
from auditor.store.configs import current_config
from auditor.store.jobs import Claim, Job, Kind, enqueue, hold_off, outstanding
from auditor.store.models import Lane, Project, StoredEvent
from auditor.store.results import now
from auditor.store.trace_list import add_to_trace_list

EVENTS_A_RUN = 2000
LOOK_EVERY = timedelta(seconds=1)


def list_later(project_id: int, point: str, after: int) -> None:
    """The traces that begin after this row."""
    job = Job(project_id, Kind.LISTING, point)
    enqueue([job], {job: str(after)}, timezone.now() + LOOK_EVERY)


def list_new_traces(project: Project, claim: Claim) -> None:
    point, after = claim.job.subject, max(map(int, claim.payloads))
    stored = StoredEvent.objects.filter(project=project)
    newer = stored.filter(point=point, id__gt=after).order_by("id")
    rows = list(newer.values_list("id", "trace", "body")[:EVENTS_A_RUN])
    # Given the point, or one trace by itself, SQLite would take the index of points and read every event.
    touched = stored.filter(Among("trace", {trace for _, trace, _ in rows}))
    firsts = touched.values_list("trace", "point").annotate(Min("id")) if rows else ()
    begun = {trace for trace, at_point, first in firsts if at_point == point and first > after}
    events: list[Event] = [decode_body(body) for _, trace, body in rows if trace in begun]
    listed = _summaries(project, point, events) if events else None
    analysis = claim.job._replace(kind=Kind.ANALYSIS)
    with claim.finishing():
        if rows and hold_off(analysis):
            if listed:
                add_to_trace_list(project.id, point, listed)
            after = rows[-1][0]
        if not rows:
            end_rest_if_quiet(analysis)
        if analysis.is_resting or outstanding(project.id).filter(kind=Kind.ANALYSIS, subject=point).exists():
            list_later(project.id, point, after)


def _summaries(project: Project, point: str, events: Iterable[Event]) -> TraceList:
    config = current_config(project.id)
    queues = project.results.filter(point=point, lane=Lane.ANALYSIS).values_list("queues", flat=True).first()
    words = (queues or {}).get(ITEMS, {}).get("words")
    vocabulary = Vocabulary(Usage(words["said"], words["labelled"]), config.point(point)) if words else None
    listed = summarise_traces(Analysis(History(point, events, config, now(), vocabulary=vocabulary)), {})
    # Now, and not within the transaction that saves them.
    return listed._replace(outlines=list(listed.outlines))
