"""Stores spans as they arrive, and reads them back trace by trace."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import msgspec
from django.utils import timezone

from auditor.core.spans import Span
from auditor.store.bulk import batches, insert_new
from auditor.store.jobs import DEBOUNCE, Job, Kind, enqueue
from auditor.store.models import Project, StoredSpan

# The origin of an event that is derived from spans.
DERIVED = 0

_COLUMNS = {"home": "text", "key": "text", "is_log": "boolean", "response_id": "text", "body": "text"}
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Span).decode


class ToDerive(msgspec.Struct, omit_defaults=True):
    """The payload of a derivation job."""

    homes: list[str] = []
    # Of evaluations that name no trace.
    responses: list[str] = []
    # Every trace from this one on, in order of name.
    everything_after: str | None = None


def derive_later(project_id: int, work: ToDerive, *, at_once: bool = False) -> None:
    job = Job(project_id, Kind.DERIVE)
    since = timezone.now() - DEBOUNCE[Kind.DERIVE][1] if at_once else None
    enqueue([job], {job: _encode(work).decode()}, since)


def derive_everything_later(project_id: int) -> None:
    if StoredSpan.objects.filter(project_id=project_id).exists():
        derive_later(project_id, ToDerive(everything_after=""))


class SpanBatch:
    """Spans, encoded beforehand, so that their transaction is short."""

    def __init__(self, project: Project, spans: list[Span]) -> None:
        self._project = project
        firsts: dict[tuple[str, str], Span] = {}
        for span in spans:
            firsts.setdefault((span.home, f"{span.trace}-{span.id}"), span)
        self._rows = [
            (*key, span.is_log, span.response_id, _encode(span).decode()) for key, span in firsts.items()
        ]
        self._responses = [span.response_id for span in spans if not span.home and span.response_id]

    def insert(self, origin: int | None) -> int:
        """Returns how many were new. Call it in a transaction."""
        homes = insert_new(
            "store_span", {"project_id": self._project.id, "origin": origin}, _COLUMNS, self._rows
        )
        if homes:
            named = [home for home in dict.fromkeys(homes) if home]
            derive_later(self._project.id, ToDerive(named, self._responses))
        return len(homes)


def homes_of_responses(project_id: int, responses: Iterable[str]) -> list[str]:
    stored = StoredSpan.objects.filter(project_id=project_id).exclude(home="")
    return [
        home
        for batch in batches(responses)
        for home in stored.filter(response_id__in=batch).values_list("home", flat=True)
    ]


def spans_by_home(project_id: int, homes: Collection[str]) -> dict[str, list[Span]]:
    """Each trace's spans, with the evaluations that name only one of its responses."""
    stored = StoredSpan.objects.filter(project_id=project_id)
    found: dict[str, list[Span]] = defaultdict(list)
    for body in stored.filter(home__in=homes).values_list("body", flat=True):
        span = _decode(body)
        found[span.home].append(span)
    makers = {span.response_id: home for home, spans in found.items() for span in spans if span.response_id}
    for batch in batches(makers) if stored.filter(home="").exists() else ():
        for span in map(
            _decode, stored.filter(home="", response_id__in=batch).values_list("body", flat=True)
        ):
            found[makers[span.response_id or ""]].append(span)
    return dict(found)


def count_spans(project_id: int) -> int:
    return StoredSpan.objects.filter(project_id=project_id, is_log=False).count()


def home_of(event_id: str) -> str:
    """The trace whose spans a derived event came from."""
    return event_id.removeprefix("otel-").rpartition("-")[0]
