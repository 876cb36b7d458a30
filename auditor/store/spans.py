"""Stores spans as they arrive, and reads them back trace by trace."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import msgspec
from django.db.models import Count, F, QuerySet, Sum
from django.utils import timezone

from auditor.core.spans import Span
from auditor.readers.otlp.calls import MOST_REPORTS, maker, unclaimed_trace
from auditor.store.bulk import Among, Bytes, batches, insert_new
from auditor.store.jobs import JOBS, Job, Kind, enqueue
from auditor.store.models import Project, StoredEvent, StoredSpan

# The origin of an event that is derived from spans.
DERIVED = 0

_COLUMNS = {"home": "text", "key": "text", "is_log": "boolean", "response_id": "text", "body": "text"}
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Span).decode


class ToDerive(msgspec.Struct, omit_defaults=True):
    """The payload of a derivation job."""

    trace_ids: list[str] = msgspec.field(default_factory=list, name="homes")
    # Every trace that holds one of these responses: an evaluation, or another report of it, has come or gone.
    responses: list[str] = []
    # Every trace from this one on, in order of name.
    everything_after: str | None = None
    # And then from the first again, since something changed on the way.
    once_more: bool = False
    # Whose samples have changed since their readings were learned.
    points: list[str] = []


def derive_later(project_id: int, work: ToDerive, *, at_once: bool = False) -> None:
    job = Job(project_id, Kind.DERIVE)
    since = timezone.now() - JOBS[Kind.DERIVE].longest_wait if at_once else None
    enqueue([job], {job: _encode(work).decode()}, since)


def derive_slowly(project_id: int, work: ToDerive) -> None:
    job = Job(project_id, Kind.DERIVE_SLOWLY)
    enqueue([job], {job: _encode(work).decode()})


def derive_everything_later(project_id: int) -> None:
    if StoredSpan.objects.filter(project_id=project_id).exists():
        derive_later(project_id, ToDerive(everything_after=""))


class SpanBatch:
    """Spans, encoded beforehand, so that their transaction is short."""

    def __init__(self, project: Project, spans: list[Span]) -> None:
        self._project = project
        firsts: dict[tuple[str, str], Span] = {}
        for span in spans:
            firsts.setdefault((span.main_trace, f"{span.trace}-{span.id}"), span)
        self._rows = [
            (*key, span.is_log, span.response_id, _encode(span).decode()) for key, span in firsts.items()
        ]
        self._responses = list(dict.fromkeys(span.response_id for span in spans if span.response_id))

    def insert(self, origin: int | None) -> int:
        """Returns how many were new. Call it in a transaction."""
        trace_ids = insert_new(
            "store_span", {"project_id": self._project.id, "origin": origin}, _COLUMNS, self._rows
        )
        if trace_ids:
            named = [trace_id for trace_id in dict.fromkeys(trace_ids) if trace_id]
            derive_later(self._project.id, ToDerive(named, self._responses))
        return len(trace_ids)


class Report(NamedTuple):
    """A stored span that reports a response."""

    id: int
    main_trace: str


def reports_of(project_id: int, responses: Iterable[str]) -> dict[str, list[Report]]:
    """Of a response with more than `MOST_REPORTS`, only one more than that: the first to arrive."""
    stored = StoredSpan.objects.filter(project_id=project_id, is_log=False)
    rows = stored.order_by("response_id", "id").values_list("response_id", "id", "main_trace")
    found: dict[str, list[Report]] = {}
    for batch in batches(set(responses)):
        while batch:
            most, page = len(batch) * MOST_REPORTS + 1, defaultdict(list)
            for response, row_id, trace_id in rows.filter(Among("response_id", batch))[:most]:
                page[response or ""].append(Report(row_id, trace_id))
            # A full page has room for nothing but a repeated id, and may have cut off the others.
            is_full = sum(map(len, page.values())) == most
            cut = {one: own[: MOST_REPORTS + 1] for one, own in page.items() if len(own) > MOST_REPORTS}
            found |= cut if is_full else page | cut
            batch = [one for one in batch if one not in cut] if is_full else []
    return found


def shared_reports(project_id: int, responses: Iterable[str]) -> dict[str, list[Report]]:
    """Those of the responses that a few traces report."""
    return {
        response: reports
        for response, reports in reports_of(project_id, responses).items()
        if 1 < len(reports) <= MOST_REPORTS and len({one.main_trace for one in reports}) > 1
    }


def spans_elsewhere(project_id: int, traces: dict[str, list[Span]]) -> dict[str, list[Span]]:
    """For each trace, the spans of other traces that name one of its responses."""
    responses = (span.response_id for spans in traces.values() for span in spans if span.response_id)
    shared = shared_reports(project_id, responses)
    if not shared:
        return {}
    naming = defaultdict(list)
    for span in (span for spans in traces.values() for span in spans if not span.is_log):
        naming[span.response_id].append(span)
    unread = (one.id for reports in shared.values() for one in reports if one.main_trace not in traces)
    for ids in batches(unread):
        for span in map(_decode, StoredSpan.objects.filter(id__in=ids).values_list("body", flat=True)):
            naming[span.response_id].append(span)
    found: dict[str, list[Span]] = defaultdict(list)
    for response in sorted(shared):
        for trace_id in {one.main_trace for one in shared[response]} & traces.keys():
            found[trace_id] += [span for span in naming[response] if span.main_trace != trace_id]
    return dict(found)


def note_responses(project_id: int, spans: Iterable[Span]) -> None:
    """Saves the response that was found in each of these stored spans."""
    for span in spans:
        row = StoredSpan.objects.filter(
            project_id=project_id, main_trace=span.main_trace, key=f"{span.trace}-{span.id}"
        )
        row.update(response_id=span.response_id, body=_encode(span).decode())


class Size(NamedTuple):
    spans: int = 0
    bytes: int = 0


def sizes_of(project_id: int, trace_ids: Iterable[str]) -> Iterator[tuple[str, Size]]:
    """In the order given. SQLite reads the spans to measure them, so it goes only a little further than the caller."""
    stored = StoredSpan.objects.filter(project_id=project_id).values_list("main_trace")
    measured = stored.annotate(Count("id"), size=Sum(Bytes("body")))
    for batch in batches(trace_ids, 40):
        rows = measured.filter(Among("main_trace", batch))
        found = {trace_id: Size(spans, size) for trace_id, spans, size in rows}
        yield from ((trace_id, found.get(trace_id, Size())) for trace_id in batch)


def spans_by_trace(project_id: int, trace_ids: Collection[str]) -> dict[str, list[Span]]:
    """Each trace's spans, with the evaluations that name only one of its responses."""
    stored = StoredSpan.objects.filter(project_id=project_id)
    found: dict[str, list[Span]] = defaultdict(list)
    for body in stored.filter(Among("main_trace", trace_ids)).values_list("body", flat=True):
        span = _decode(body)
        found[span.main_trace].append(span)
    if stored.filter(main_trace="").exists():
        responses = {span.response_id for spans in found.values() for span in spans if span.response_id}
        wanted = set(trace_ids)
        for batch in batches(responses | _unclaimed_responses(project_id, wanted - found.keys())):
            bodies = stored.filter(Among("response_id", batch), main_trace="").values_list("body", flat=True)
            evaluations = list(map(_decode, bodies))
            counted_in = _evaluation_traces(project_id, {span.response_id or "" for span in evaluations})
            for span in evaluations:
                if (trace_id := counted_in[span.response_id or ""]) in wanted:
                    found[trace_id].append(span)
    return dict(found)


def _evaluated(project_id: int) -> QuerySet[StoredSpan, Any]:
    """The response of each evaluation that names no trace."""
    return StoredSpan.objects.filter(project_id=project_id, main_trace="").values_list(
        "response_id", flat=True
    )


def _evaluation_traces(project_id: int, responses: Collection[str]) -> dict[str, str]:
    reports = reports_of(project_id, responses)
    return {
        response: maker([one.main_trace for one in reports.get(response, ())]) or unclaimed_trace(response)
        for response in responses
    }


def _unclaimed_responses(project_id: int, trace_ids: set[str]) -> set[str]:
    """The responses behind these traces. Newest first, since it is mostly new ones that are wanted."""
    found = set()
    for response in _evaluated(project_id).order_by("-id").iterator() if trace_ids else ():
        if unclaimed_trace(response) in trace_ids:
            found.add(response)
            if len(found) == len(trace_ids):
                break
    return found


def unclaimed_traces(project_id: int, responses: Collection[str] | None = None) -> list[str]:
    """The traces that evaluations of these responses, or of any, make up alone, or did until now."""
    evaluated, trace_ids = _evaluated(project_id), set[str]()
    derived = derived_events(project_id).values_list("trace", flat=True)
    is_any_evaluated = evaluated.exists()
    for batch in batches(set(evaluated) if responses is None else responses):
        names = set(map(unclaimed_trace, batch))
        trace_ids.update(derived.filter(Among("trace", names)))
        if is_any_evaluated:
            counted_in = _evaluation_traces(project_id, set(evaluated.filter(Among("response_id", batch))))
            trace_ids.update(names.intersection(counted_in.values()))
    return sorted(trace_ids)


def derived_events(project_id: int) -> QuerySet[StoredEvent]:
    """To be narrowed by trace. SQLite would use the index on the origin instead, and read all of them."""
    rows = StoredEvent.objects.alias(unindexed=F("origin") + 0)
    return rows.filter(project_id=project_id, unindexed=DERIVED)


def count_spans(project_id: int) -> int:
    return StoredSpan.objects.filter(project_id=project_id, is_log=False).count()


def main_trace_of(event_id: str) -> str:
    """The trace whose spans a derived event came from."""
    return event_id.removeprefix("otel-").rpartition("-")[0]
